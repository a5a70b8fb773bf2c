/* thread_text.h: a thread dump in the layout of jstack's, which tools parse.
 *
 * Objects move, so an identity hash stands where HotSpot has an address. */
#ifndef VM_HOST_THREAD_TEXT_H
#define VM_HOST_THREAD_TEXT_H

#include <stdio.h>

#include "host/thread_dump.h"

/* Prints what follows the line "Full thread dump". */
void thread_text_print(FILE *out, const ThreadDump *dump);

#endif
