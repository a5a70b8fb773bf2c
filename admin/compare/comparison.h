/* comparison.h: what has changed from run a to run b, and what only seems to have. */
#ifndef ADMIN_COMPARE_COMPARISON_H
#define ADMIN_COMPARE_COMPARISON_H

#include "admin/compare/compared_run.h"
#include "admin/compare/noise.h"

typedef enum { CHANGE_ADDED, CHANGE_DROPPED, CHANGE_SLOWER, CHANGE_FASTER, CHANGE_NONE } ChangeKind;

typedef struct {
    ChangeKind kind;
    const Pair *pair;
    int64_t delta_ns;
} Change;

/* Of the start as a whole. */
typedef enum {
    VERDICT_STARTING,
    VERDICT_UNKNOWN, /* The two did not reach the same point. */
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
} StartVerdict;

typedef struct {
    /* The caller fills these in. */
    ComparedRun runs[RUN_COUNT];
    Pairs classes;
    Pairs methods;
    bool by_method;
    bool holds_pauses;    /* The classes' times are totals. Self times leave collections out. */
    int64_t period_ns;    /* Of the samples behind the methods. */
    int64_t min_delta_ns; /* If it is not negative, every change that large counts, noise or not. */

    Noise noise;
    StartVerdict verdict;
    Change *changes; /* Largest first. */
    size_t change_count;
    /* Classes that only one run has, and that are not among the changes. */
    int64_t late_classes;  /* It loaded them after it was ready. */
    int64_t stray_classes; /* They are a few of the JDK's, or generated. */
} Comparison;

/* False if out of memory. */
bool comparison_judge(Comparison *comparison);

void comparison_free(Comparison *comparison);

#endif
