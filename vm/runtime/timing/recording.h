/* recording.h: an isolate's profiles, while threads add samples to them and until the host has read
 * them. Profiles that overlap in time share one recording, unless that is full.
 *
 * Any thread may call these, and each may wait for a page. */
#ifndef VM_RUNTIME_TIMING_RECORDING_H
#define VM_RUNTIME_TIMING_RECORDING_H

#include "runtime/timing/sampling.h"
#include "runtime/timing/stack_table.h"

/* Under the isolate's sampling.lock. */
struct Recording {
    Recording *older;
    uint32_t id;
    uint32_t holders;
    int64_t began_at;
    int64_t cut_at; /* When it was full; or 0. */
    StackTable table;
    OutBytes samples;     /* The entries for threads and samples, which follow the table's. */
    size_t whole_size;    /* How much of those is whole entries. */
    size_t counted_bytes; /* About the size of both logs. */
};

/* Returns the id of a recording that is under way from now on, or 0 when out of memory. */
uint32_t recording_hold(Isolate *isolate);
void recording_release(Isolate *isolate, uint32_t id);

/* Copies the log so far, with an end. False if there is no such recording, or when out of memory.
 */
bool recording_read(Isolate *isolate, uint32_t id, OutBytes *log);

/* See stack_table_settle. */
void recording_settle_stacks(Isolate *isolate);

/* Frees those that are left, once the isolate has no threads. */
void recording_free_all(Isolate *isolate);

/* For the sampler. The first returns the recording that is under way with the lock held, or NULL
 * without it. The second cuts the recording if it is full; each thread may then add the one
 * sample that reaches past cut_at. */
Recording *recording_open(Isolate *isolate);
void recording_close(Isolate *isolate, Recording *recording);

/* The time between samples. It grows with the recording's age, so that a long one stays small. */
int64_t recording_period_ns(const Recording *recording, int64_t now);

#endif
