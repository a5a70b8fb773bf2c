/* start.h: the first steps of a program's first thread. False means that the isolate has failed. */
#ifndef VM_HOST_START_H
#define VM_HOST_START_H

#include "runtime/thread.h"

/* Maps the template for its options. That is a descriptor in the host's table, which the caller
 * must share. The caller may be another thread, for which t waits. */
bool start_open_heap(Thread *t);

/* Gives the calling thread the isolate's own descriptor table, and its confinement. */
bool start_enter(Thread *t);

#endif
