/* faults.h: the handler of the signals that say that the process has gone wrong.
 *
 * A fault in a mapped file is the program's; see mappings.h. Any other is a crash, which is
 * reported (see crash.h) and then ends the process as it would have without a handler. */
#ifndef VM_HOST_FAULTS_H
#define VM_HOST_FAULTS_H

#include <signal.h>

#include "runtime/types.h"

/* Installs the handler, and gives the calling thread a signal stack. Returns 0 or an errno value.
 */
int faults_init(void);

/* Takes those signals out of a mask. The kernel kills a thread that faults with them blocked. */
void faults_exempt(sigset_t *blocked);

#endif
