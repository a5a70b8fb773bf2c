/* Who is refused memory near the limit. The amounts are only figures, and so large that what this
 * process really holds does not matter. */
#include <criterion/criterion.h>

#include "os/clock.h"
#include "runtime/isolate.h"

#define GIB (UINT64_C(1) << 30)
#define LIMIT (320 * GIB)

static const Options options = {.kind = ISOLATE_FOREGROUND};
static Isolate greedy = {.options = &options};
static Isolate modest = {.options = &options};

static void free_nothing(void)
{
}

static void set_limit(void)
{
    budget_set_limit(LIMIT, free_nothing);
}

TestSuite(budget, .init = set_limit);

static void let_pass(int64_t seconds)
{
    BudgetAccount *accounts[] = {&greedy.resources.account, &modest.resources.account};
    for (size_t i = 0; i < COUNT_OF(accounts); i++) {
        accounts[i]->listed_at -= seconds * NS_PER_SECOND;
        accounts[i]->settled_at -= seconds * NS_PER_SECOND;
    }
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
        let_pass(60);
        grow_until_refused(&greedy);
    }
    cr_assert(!budget_measure(0).is_full);
    cr_assert(budget_take(&modest, 10 * GIB));
}

Test(budget, a_steady_one_keeps_its_standing_when_a_burst_is_refused)
{
    cr_assert(budget_take(&modest, 100 * GIB));
    grow_until_refused(&greedy);
    let_pass(60);
    cr_assert(!budget_take(&modest, 100 * GIB));
    budget_report_refusal(&modest);
    let_pass(60);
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
    let_pass(60);
    cr_assert(budget_take(&greedy, 10 * GIB));
}

Test(budget, a_slow_leak_leaves_room_for_a_newcomer)
{
    while (budget_take(&greedy, GIB))
        let_pass(60);
    cr_assert(!budget_measure(0).is_full);
    cr_assert(budget_take(&modest, 10 * GIB));
}

Test(budget, the_small_are_refused_last)
{
    enum { MIB = 1 << 20 };
    budget_take_anyway(&greedy, LIMIT);
    cr_assert(budget_permits(&modest, (size_t)3 * MIB));
    budget_take_anyway(&greedy, LIMIT / 10);
    cr_assert(!budget_permits(&modest, (size_t)3 * MIB));
    cr_assert(budget_permits(&modest, MIB / 2));
}

Test(budget, one_that_grew_just_before_the_shortage_is_steady)
{
    cr_assert(budget_take(&modest, 200 * GIB));
    grow_until_refused(&greedy);
    cr_assert(budget_take(&modest, GIB));
    cr_assert(!budget_take(&modest, 10 * GIB));
}
