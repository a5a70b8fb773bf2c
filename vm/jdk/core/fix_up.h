/* fix_up.h: giving an isolate its own values in place of those that its template booted with. */
#ifndef VM_JDK_CORE_FIX_UP_H
#define VM_JDK_CORE_FIX_UP_H

#include "runtime/types.h"

/* Completes the boot. False with no exception pending means that the class library has already
 * printed the error. */
bool fix_up(Thread *t);

#endif
