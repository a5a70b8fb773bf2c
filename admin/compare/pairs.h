/* pairs.h: the classes or the methods of two runs, matched by name, with what each cost in each.
 *
 * Classes match by name alone, because a custom loader's label may differ from run to run. A zeroed
 * set is empty. It does no locking. */
#ifndef ADMIN_COMPARE_PAIRS_H
#define ADMIN_COMPARE_PAIRS_H

#include "admin/support/map.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { RUN_A, RUN_B, RUN_COUNT } RunSide;

static inline RunSide other_side(RunSide side)
{
    return side == RUN_A ? RUN_B : RUN_A;
}

typedef struct {
    bool present;
    bool parsed;        /* By this run, which did not find it shared. */
    bool in_start;      /* It was loaded before the run was ready. */
    bool open;          /* It had not ended, so its times might have grown. */
    bool knows_stalls;  /* stalled_ns is exact. For a class it is only an upper bound. */
    int64_t setup_ns;   /* Loading and linking, which are the same work in every run. */
    int64_t code_ns;    /* Its own code: an initialiser, or a method. */
    int64_t busy_ns;    /* The part of code_ns that was spent on the processor. */
    int64_t stalled_ns; /* The part of both times that samples show to be stalls. */
    int64_t disk_ns;    /* The part of code_ns that was short waits for files. */
    int64_t shown_ns;   /* The duration that the user has asked for. */
    int64_t stretches;  /* Of a method: how many unbroken series of samples found it running. */
} Cost;

typedef enum {
    MAKER_PROGRAM,
    MAKER_JDK,
    MAKER_GENERATOR, /* Made while the program ran. */
} Maker;

enum { EARLIER_RUNS = 4 };

typedef struct Pair Pair;
struct Pair {
    MapNode node;
    Pair *next;
    Maker maker;
    Cost costs[RUN_COUNT];
    /* Its code_ns in the runs before these two, newest first; 0 where it is not known. */
    int64_t earlier_ns[EARLIER_RUNS];
    char name[];
};

typedef struct {
    Map by_name;
    Pair *first;
} Pairs;

static inline bool pair_is_in_both(const Pair *pair)
{
    return pair->costs[RUN_A].present && pair->costs[RUN_B].present;
}

/* NULL if there is none. */
Pair *pairs_find(const Pairs *pairs, const char *name);

/* Adds cost to what that name has cost in that run. False if out of memory. */
bool pairs_add(Pairs *pairs, const char *name, Maker maker, RunSide side, Cost cost);

/* Generated classes often have a counter or a random part in their names. Where each run has some
 * that the other lacks, and that differ only in such parts, they become one pair, whose name has a
 * star for each part. False if out of memory. */
bool pairs_match_generated(Pairs *pairs);

void pairs_free(Pairs *pairs);

#endif
