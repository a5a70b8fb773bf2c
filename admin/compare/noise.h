/* noise.h: how far two runs would differ if the program had not changed.
 *
 * To load and link a class is the same work in both runs, so those times measure the machine and
 * the server. They show that one run went at another pace throughout; that single times scatter
 * around that pace; that a few were stalled for much longer, by a collection or the kernel's
 * scheduler; and what it cost one run to be the first to parse its classes. Stalls that a profile
 * has caught are known exactly, and need no estimate. */
#ifndef ADMIN_COMPARE_NOISE_H
#define ADMIN_COMPARE_NOISE_H

#include "admin/compare/pairs.h"

typedef struct {
    /* How many times as long the same work took in that run as in the other. At least 1. */
    double pace[RUN_COUNT];
    double spread; /* The usual scatter, as a fraction. */
    int64_t stall_ns[RUN_COUNT];
    /* The classes that this run parsed and the other found shared, and the time that it lost by
     * that. It will also have interpreted code that the other found compiled. */
    int64_t parsed_alone[RUN_COUNT];
    int64_t parsing_ns[RUN_COUNT];
} Noise;

/* is_sampled says that both runs have profiles. False if out of memory. */
bool noise_estimate(Noise *noise, const Pairs *classes, bool is_sampled);

/* By how much any code must take longer in that run for noise not to explain it. */
int64_t noise_floor_ns(const Noise *noise, RunSide slower);

/* Whether the pair took longer in that run by more than noise explains. period_ns is the time
 * between samples if that is how it was timed, or else 0. */
bool noise_is_exceeded(const Noise *noise, const Pair *pair, RunSide slower, int64_t period_ns);

/* The same for the two starts as a whole, whose times are the pair's code_ns. */
bool noise_is_exceeded_by_start(const Noise *noise, const Pair *start, RunSide slower);

#endif
