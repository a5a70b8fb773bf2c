/* faults.h: the handler of the signals that say that the process has gone wrong.
 *
 * A fault in a file that the program has mapped becomes a Java error; see
 * runtime/resources/mappings.h. For one in paged memory see os/paged.h. Any other is a crash, which
 * is reported (see crash.h) and then ends the process as it would have without a handler. */
#ifndef VM_HOST_FAULTS_H
#define VM_HOST_FAULTS_H

#include <signal.h>

#include "atoll.h"
#include "runtime/types.h"

/* Installs the handler, and gives the calling thread a signal stack. Returns 0 or an errno value.
 */
int faults_init(const AtollOptions *options);

/* What the handler does first: true if the signal was the VM's own affair, and has been dealt with.
 * For the handlers of native libraries. */
bool faults_excuse(int number, const siginfo_t *info, void *context);

/* False once a native library has put its own handler in place, which may not pass faults on, or
 * has put the VM's back by signal(2), which leaves it without the fault's address. */
bool faults_are_handled(void);

/* Takes the signals that the handler catches out of a mask. The kernel kills a thread that faults
 * with them blocked. */
void faults_exempt(sigset_t *blocked);

#endif
