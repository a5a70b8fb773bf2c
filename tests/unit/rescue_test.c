/* Work that is given up releases its own locks, and no others. */
#include <criterion/criterion.h>

#include "os/lock.h"
#include "os/rescue.h"

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second = PTHREAD_MUTEX_INITIALIZER;

static bool is_free(pthread_mutex_t *lock)
{
    return pthread_mutex_trylock(lock) == 0 && pthread_mutex_unlock(lock) == 0;
}

static void finish(void *context)
{
    *(bool *)context = true;
}

static void escape_with_locks(void *context)
{
    lock_acquire(&first);
    lock_acquire(&second);
    rescue_escape();
    finish(context);
}

Test(rescue, finished_work_leaves_no_attempt_behind)
{
    bool is_finished = false;
    cr_assert(rescue_attempt(finish, &is_finished) && is_finished);
    is_finished = false;
    escape_with_locks(&is_finished);
    cr_assert(is_finished && is_free(&first) && is_free(&second));
}

Test(rescue, an_escape_keeps_the_locks_from_before_the_attempt)
{
    bool is_finished = false;
    lock_acquire(&outer);
    cr_assert(!rescue_attempt(escape_with_locks, &is_finished) && !is_finished);
    cr_assert(is_free(&first) && is_free(&second) && !is_free(&outer));
    lock_release(&outer);
    cr_assert_eq(held_locks.count, 0);
}

static void escape_twice(void *context)
{
    lock_acquire(&outer);
    bool is_finished = false;
    *(bool *)context = !rescue_attempt(escape_with_locks, &is_finished) && !is_free(&outer);
    rescue_escape();
}

Test(rescue, attempts_nest)
{
    bool went_on = false;
    cr_assert(!rescue_attempt(escape_twice, &went_on));
    cr_assert(went_on && is_free(&outer));
}

static void escape_after_handing_over(__attribute__((unused)) void *context)
{
    lock_acquire(&first);
    lock_acquire(&second);
    lock_release(&first);
    rescue_escape();
}

Test(rescue, locks_may_have_been_released_out_of_order)
{
    cr_assert(!rescue_attempt(escape_after_handing_over, NULL));
    cr_assert(is_free(&first) && is_free(&second) && held_locks.count == 0);
}
