#include "host/pleas.h"

#include <stdlib.h>

#include "os/futex.h"
#include "os/lock.h"
#include "runtime/refusal.h"

#define WAIT_STEP_NS (100 * NS_PER_MS)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, Plea) queue = STAILQ_HEAD_INITIALIZER(queue);

Plea *pleas_add(Isolate *isolate, int64_t patience_ns)
{
    Plea *plea = malloc(sizeof *plea);
    if (!plea)
        return NULL;
    *plea = (Plea){isolate, patience_ns, .owners = 2};
    lock_acquire(&lock);
    STAILQ_INSERT_TAIL(&queue, plea, link);
    lock_release(&lock);
    return plea;
}

static void disown(Plea *plea)
{
    if (--plea->owners == 0)
        free(plea);
}

AtollHibernation plea_await(Plea *plea, int64_t wait_ns, AtollError *error)
{
    int64_t deadline = clock_after(1, wait_ns);
    bool is_moot = false;
    while (!plea->is_answered && !is_moot && clock_now() < deadline) {
        futex_wait(&plea->is_answered, 0, clock_after(1, WAIT_STEP_NS));
        is_moot = plea->isolate && !threads_are_open(plea->isolate);
    }
    bool is_answered = plea->is_answered;
    StepOutcome outcome = is_answered ? plea->outcome : is_moot ? STEP_PUT_OFF : STEP_FAILED;
    if (outcome == STEP_FAILED)
        (void)REFUSE(error, "%s", is_answered ? plea->after.last_failure : "the disk is too slow");
    disown(plea);
    return outcome == STEP_FAILED    ? ATOLL_NOT_WRITTEN
           : outcome == STEP_PUT_OFF ? ATOLL_NOT_PAUSED
                                     : ATOLL_HIBERNATED;
}

bool pleas_are_waiting(void)
{
    lock_acquire(&lock);
    bool are_waiting = !STAILQ_EMPTY(&queue);
    lock_release(&lock);
    return are_waiting;
}

Plea *pleas_take(void)
{
    lock_acquire(&lock);
    Plea *plea = STAILQ_FIRST(&queue);
    if (plea)
        STAILQ_REMOVE_HEAD(&queue, link);
    lock_release(&lock);
    return plea;
}

bool plea_is_awaited(const Plea *plea)
{
    return plea->owners > 1;
}

void plea_answer(Plea *plea, StepOutcome outcome)
{
    plea->outcome = outcome;
    hibernation_count(&plea->after);
    futex_advance(&plea->is_answered);
    disown(plea);
}
