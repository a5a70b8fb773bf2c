#include "admin/compare/comparison.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The compiler, reflection and races among threads each load a few classes in some runs only. */
enum { MOST_STRAYS = 16, CLASSES_PER_STRAY = 200 };

static bool is_judged_by_noise(const Comparison *comparison)
{
    return comparison->min_delta_ns < 0;
}

/* A method without samples may well have run, so none is ever added or dropped. */
static bool is_in_both(const Comparison *comparison, const Pair *pair)
{
    return comparison->by_method || pair_is_in_both(pair);
}

static bool is_only_in(const Pair *pair, RunSide side)
{
    return pair->costs[side].present && !pair->costs[other_side(side)].present;
}

/* Whether the classes that only this run's start has are too few, and too far from the program, to
 * come of a change to it. */
static bool has_only_strays(const Comparison *comparison, RunSide side)
{
    int64_t count = 0;
    int64_t ns = 0;
    for (const Pair *pair = comparison->classes.first; pair; pair = pair->next) {
        if (!is_only_in(pair, side) || !pair->costs[side].in_start)
            continue;
        if (pair->maker == MAKER_PROGRAM)
            return false;
        count++;
        ns += pair->costs[side].code_ns;
    }
    return count <= MOST_STRAYS + comparison->runs[side].classes / CLASSES_PER_STRAY &&
           ns <= noise_floor_ns(&comparison->noise, side);
}

/* Whether it is a change that this run has spent more on the pair than the other. */
static bool is_change(Comparison *comparison, const Pair *pair, RunSide side, bool only_strays)
{
    const Cost *cost = &pair->costs[side];
    const Cost *other = &pair->costs[other_side(side)];
    const ComparedRun *other_run = &comparison->runs[other_side(side)];
    if (other_run->outcome == OUTCOME_STARTING || other->open)
        return false; /* It may yet spend as much. */
    if (comparison->by_method && cost->open && !compared_run_is_whole(other_run))
        return false; /* This may be where both wait for ever. */
    if (is_in_both(comparison, pair)) {
        int64_t more_ns = cost->shown_ns - other->shown_ns;
        if (!is_judged_by_noise(comparison))
            return more_ns > 0 && more_ns >= comparison->min_delta_ns;
        return more_ns > 0 &&
               noise_is_exceeded(&comparison->noise, pair, side, comparison->period_ns);
    }
    if (other_run->is_restored)
        return false; /* It may have had the class in its snapshot. */
    if (!is_judged_by_noise(comparison))
        return true;
    comparison->late_classes += !cost->in_start;
    comparison->stray_classes += cost->in_start && only_strays;
    return cost->in_start && !only_strays;
}

static void find_changes(Comparison *comparison, const Pairs *pairs, RunSide side)
{
    bool only_strays = has_only_strays(comparison, side);
    for (const Pair *pair = pairs->first; pair; pair = pair->next) {
        if (!pair->costs[side].present || !is_change(comparison, pair, side, only_strays))
            continue;
        ChangeKind kind = is_in_both(comparison, pair)
                              ? (side == RUN_B ? CHANGE_SLOWER : CHANGE_FASTER)
                              : (side == RUN_B ? CHANGE_ADDED : CHANGE_DROPPED);
        int64_t delta_ns = pair->costs[RUN_B].shown_ns - pair->costs[RUN_A].shown_ns;
        comparison->changes[comparison->change_count++] = (Change){kind, pair, delta_ns};
    }
}

static int largest_first(const void *a, const void *b)
{
    const Change *first = a;
    const Change *second = b;
    intmax_t order = imaxabs(second->delta_ns) - imaxabs(first->delta_ns);
    return order ? (order > 0) - (order < 0) : strcmp(first->pair->name, second->pair->name);
}

/* The launch is left out, since it depends on the server: on a template being built, say. */
static StartVerdict judge_start(const Comparison *comparison)
{
    const ComparedRun *a = &comparison->runs[RUN_A];
    const ComparedRun *b = &comparison->runs[RUN_B];
    if (a->outcome == OUTCOME_STARTING || b->outcome == OUTCOME_STARTING)
        return VERDICT_STARTING;
    if (a->outcome != b->outcome || !compared_run_is_whole(a))
        return VERDICT_UNKNOWN;
    Pair whole = {0};
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        const ComparedRun *run = &comparison->runs[side];
        whole.costs[side] = (Cost){.knows_stalls = true,
                                   .code_ns = run->start_ns - run->launch_ns,
                                   .busy_ns = run->busy_ns,
                                   .stalled_ns = run->stalled_ns,
                                   .disk_ns = run->disk_ns};
    }
    RunSide slower = whole.costs[RUN_B].code_ns > whole.costs[RUN_A].code_ns ? RUN_B : RUN_A;
    if (!noise_is_exceeded_by_start(&comparison->noise, &whole, slower))
        return VERDICT_SAME;
    return slower == RUN_B ? VERDICT_SLOWER : VERDICT_FASTER;
}

bool comparison_judge(Comparison *comparison)
{
    bool is_sampled = comparison->runs[RUN_A].is_sampled && comparison->runs[RUN_B].is_sampled;
    if (!pairs_match_generated(&comparison->classes) ||
        !pairs_match_generated(&comparison->methods) ||
        !noise_estimate(&comparison->noise, &comparison->classes, is_sampled))
        return false;
    const Pairs *pairs = comparison->by_method ? &comparison->methods : &comparison->classes;
    comparison->changes = calloc(pairs->by_name.table.count + 1, sizeof *comparison->changes);
    if (!comparison->changes)
        return false;
    for (RunSide side = RUN_A; side < RUN_COUNT; side++)
        find_changes(comparison, pairs, side);
    qsort(comparison->changes, comparison->change_count, sizeof(Change), largest_first);
    comparison->verdict = judge_start(comparison);
    return true;
}

void comparison_free(Comparison *comparison)
{
    for (RunSide side = RUN_A; side < RUN_COUNT; side++)
        free(comparison->runs[side].name);
    pairs_free(&comparison->classes);
    pairs_free(&comparison->methods);
    free(comparison->changes);
}
