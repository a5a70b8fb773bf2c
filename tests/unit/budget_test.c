/* Who is refused memory near the limit. The amounts are only figures, and so large that what this
 * process really holds does not matter. */
#include <criterion/criterion.h>

#include "isolate/isolate.h"
#include "os/clock.h"

#define GIB (UINT64_C(1) << 30)
#define LIMIT (320 * GIB)

static Isolate greedy = {.options.spec.foreground = true};
static Isolate modest = {.options.spec.foreground = true};

static void free_nothing(void)
{
}

static void set_limit(void)
{
    budget_set_limit(LIMIT, free_nothing);
}

TestSuite(budget, .init = set_limit);

static void let_a_minute_pass(void)
{
    greedy.account.settled_at -= 60 * NS_PER_SECOND;
    modest.account.settled_at -= 60 * NS_PER_SECOND;
}

static void grow_until_refused(Isolate *isolate)
{
    while (budget_take(isolate, GIB))
        continue;
    budget_report_refusal(isolate);
}

Test(budget, one_that_was_refused_gets_no_more_by_waiting)
{
    cr_assert(budget_take(&modest, 10 * GIB));
    for (int i = 0; i < 5; i++) {
        let_a_minute_pass();
        grow_until_refused(&greedy);
    }
    cr_assert(!budget_measure(0).is_full);
    cr_assert(budget_take(&modest, 10 * GIB));
}

Test(budget, a_steady_one_keeps_its_standing_when_a_burst_is_refused)
{
    cr_assert(budget_take(&modest, 100 * GIB));
    grow_until_refused(&greedy);
    let_a_minute_pass();
    cr_assert(!budget_take(&modest, 100 * GIB));
    budget_report_refusal(&modest);
    let_a_minute_pass();
    cr_assert(budget_take(&modest, 12 * GIB));
    cr_assert(budget_take(&modest, GIB / 4));
}

Test(budget, a_refusal_is_forgotten_when_the_shortage_ends)
{
    cr_assert(budget_take(&modest, 100 * GIB));
    grow_until_refused(&greedy);
    budget_give_back(&modest, 100 * GIB);
    cr_assert(budget_permits(&greedy, 0));

    cr_assert(budget_take(&modest, 100 * GIB));
    let_a_minute_pass();
    cr_assert(budget_take(&greedy, 10 * GIB));
}
