/* What happens when a guard fails: the profile notes it, and after enough failures the method is
 * compiled again. The old code runs until the new is ready. Each new version must fail twice as
 * often as the last before it is replaced. */
#include "gc/commit.h"
#include "jit/code/facts.h"
#include "jit/deoptimize.h"
#include "jit/queue.h"
#include "runtime/isolate.h"

enum {
    STRESS_PERIOD = 61,
    MAX_CELL_TRAPS = 127,
    /* A fact that one isolate has failed this often is not just waiting for a class. */
    STUBBORN_FAILURES = 32,
    HOPELESS_COMPILATIONS = 8,
};

RACES static void blame_site(const Compiled *code, CodeSite *site)
{
    Cell *cells = code->scopes[site->scope].data->cells;
    if (site->has_failed || !cells)
        return;
    site->has_failed = true;
    Cell *cell = &cells[site->position];
    if (site->trap == TRAP_HOISTED)
        cell->hoisting_failed = true;
    else if (cell->traps < MAX_CELL_TRAPS)
        cell->traps++;
}

RACES static bool is_stubborn(const Thread *t, Fact *fact)
{
    uint32_t isolate = (uint32_t)t->isolate->started_at;
    fact->failures = fact->failed_in == isolate ? fact->failures + 1 : 0;
    fact->failed_in = isolate;
    return fact->failures >= STUBBORN_FAILURES;
}

/* Notes what the next compilation should avoid, and returns whether that would help. */
RACES static bool blame_fact(const Thread *t, const Compiled *code, Fact *fact, FactOutcome outcome,
                             const Expectation *culprit)
{
    MethodData *data = code->data;
    if (outcome == FACT_NOT_YET && fact == code->facts && code->caution == CAUTION_NONE) {
        data->caution = data->caution == CAUTION_NONE ? CAUTION_IN_PLACE : data->caution;
        return true;
    }
    if (outcome == FACT_NOT_YET && !is_stubborn(t, fact))
        return false;
    /* The first time, it may only be that a method handle has got a new lambda form. */
    if (!expectation_is_on_class(culprit) && data->compilations > 0)
        domain_mark_unstable(t->isolate->tiering.domain, fact->expectations[culprit->parent].cls,
                             culprit->offset);
    if (data->compilations >= HOPELESS_COMPILATIONS)
        data->caution = CAUTION_NO_VALUES;
    return true;
}

RACES HelperOutcome helper_trap(Thread *t, Exit *exit)
{
    Compiled *code = frame_code(&exit->pc);
    CodeSite *site = frame_site(&exit->pc);
    bool is_avoidable = site->trap == TRAP_SPECULATION || site->trap == TRAP_HOISTED;
    if (site->trap == TRAP_STRESS) {
        t->tiering.stress_left = STRESS_PERIOD - 1;
    } else if (site->trap == TRAP_FACT &&
               commit_facts(t->isolate->heap, t->isolate->tiering.domain->fact_count)) {
        const Expectation *culprit = NULL;
        FactOutcome outcome = fact_evaluate(t, &code->facts[site->fact], &culprit);
        if (!fact_has_failed(outcome))
            return (HelperOutcome){0};
        is_avoidable = blame_fact(t, code, &code->facts[site->fact], outcome, culprit);
    } else if (is_avoidable) {
        blame_site(code, site);
    }
    code->data->calls++;
    if (is_avoidable && (code->traps_left <= 0 || --code->traps_left <= 0) &&
        domain_find_code(code->data, code->position) == code)
        queue_request(t, code->data, code->position);
    helper_begin(t, exit);
    return deoptimize(t, exit);
}
