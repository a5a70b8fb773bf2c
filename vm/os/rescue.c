#include "os/rescue.h"

#include <setjmp.h>

#include "os/lock.h"

typedef struct Attempt Attempt;
struct Attempt {
    Attempt *outer;
    unsigned lock_count;
    sigjmp_buf exit;
};

_Thread_local HeldLocks held_locks;
static _Thread_local Attempt *innermost;

bool rescue_attempt(RescuedWork *work, void *context)
{
    Attempt attempt;
    attempt.outer = innermost;
    attempt.lock_count = held_locks.count;
    if (sigsetjmp(attempt.exit, false)) {
        innermost = attempt.outer;
        return false;
    }
    innermost = &attempt;
    atomic_signal_fence(memory_order_seq_cst);
    work(context);
    innermost = attempt.outer;
    return true;
}

void rescue_escape(void)
{
    while (held_locks.count > (innermost ? innermost->lock_count : 0))
        lock_release(held_locks.locks[held_locks.count - 1]);
    if (innermost)
        siglongjmp(innermost->exit, 1);
}
