/* shortage.h: asking for memory to be freed when the process is near its budget.
 *
 * Any thread may ask. The relief thread answers, a round at a time; see host/relief.h. */
#ifndef VM_RUNTIME_RESOURCES_SHORTAGE_H
#define VM_RUNTIME_RESOURCES_SHORTAGE_H

#include "runtime/types.h"

/* Asks for a round, without waiting. */
void shortage_ask(void);

/* For a thread of the host: asks for an urgent round, which starts at once and also collects
 * isolates that have not grown, and waits for it. */
void shortage_await_round(void);

/* For a thread that the budget has refused: waits until all that can be freed elsewhere has been.
 * May collect. False means death is pending. */
bool shortage_await_relief(Thread *t);

/* For the relief thread: calls relieve each time that a round is due, and never returns. */
_Noreturn void shortage_serve(void (*relieve)(bool is_urgent));

#endif
