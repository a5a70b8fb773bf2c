/* pleas.h: requests to the hibernator, from threads that wait for the answer. The asker and the
 * hibernator each own a plea, so that the asker need not outwait a disk that hangs. */
#ifndef VM_HOST_PLEAS_H
#define VM_HOST_PLEAS_H

#include "host/hibernation.h"

typedef struct Plea Plea;
struct Plea {
    Isolate *isolate; /* NULL for the one that has been idle longest. */
    int64_t patience_ns;

    /* The members below are private to pleas.c. */
    StepOutcome outcome;
    AtollPaging after;
    _Atomic uint32_t is_answered; /* A futex. */
    _Atomic uint32_t owners;
    STAILQ_ENTRY(Plea) link;
};

/* Queues a plea, which the caller must await. NULL when out of memory. */
Plea *pleas_add(Isolate *isolate, int64_t patience_ns);

/* Waits for the answer, until wait_ns have passed or the isolate is ending. */
AtollHibernation plea_await(Plea *plea, int64_t wait_ns, AtollError *error);

/* The rest are for the hibernator, which must answer each plea that it takes. */

bool pleas_are_waiting(void);
Plea *pleas_take(void);
bool plea_is_awaited(const Plea *plea);
void plea_answer(Plea *plea, StepOutcome outcome);

#endif
