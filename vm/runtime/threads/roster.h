/* roster.h: putting threads on an isolate's list and taking them off, for threads.c and visitors.c.
 *
 * A thread joins the list as safe, with the same attention bits as the other threads, so it may do
 * so during a pause. It leaves the list only while running, which no pause can overlap. The caller
 * holds threads.lock. */
#ifndef VM_RUNTIME_THREADS_ROSTER_H
#define VM_RUNTIME_THREADS_ROSTER_H

#include "runtime/types.h"

/* Whether the isolate has booted and is not dying. */
bool roster_is_open(const Isolate *isolate);

void roster_add(Isolate *isolate, Thread *thread);
void roster_remove(Thread *thread);

#endif
