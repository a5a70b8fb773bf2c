/* queue.h: the methods that wait to be compiled, and the thread that compiles them.
 *
 * The queue is bounded, and no single isolate may fill it. A request that does not fit is dropped,
 * and the method asks again at its next tick.
 *
 * The thread never waits for an isolate's pause, which may last seconds. It passes over that
 * isolate's requests until the pause ends. */
#ifndef VM_JIT_QUEUE_H
#define VM_JIT_QUEUE_H

#include "jit/code/domain.h"

/* Starts the thread. Returns 0 or an errno value. */
int queue_start(void);

/* Asks for code that starts at a back edge, or at METHOD_ENTRY. With -Xcomp, compiles it on this
 * thread. Never collects. */
void queue_request(Thread *t, MethodData *data, int32_t position);

/* Drops the requests of an isolate that has no threads left. */
void queue_forget(const Isolate *isolate);

#endif
