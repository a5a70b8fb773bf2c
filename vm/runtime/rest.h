/* rest.h: whether an isolate is idle or hibernated, and its waking. host/vigil.h decides when
 * it sleeps.
 *
 * A hibernated isolate runs as usual, and gets the pages that it touches back by faults. To wake is
 * only to read the others ahead, and to grow again. Input from outside wakes it, unless that is
 * routine: short, and coming at intervals, as a health check does. Any thread may call these. */
#ifndef VM_RUNTIME_REST_H
#define VM_RUNTIME_REST_H

#include <pthread.h>

#include "atoll.h"
#include "os/paged.h"
#include "runtime/types.h"

/* The isolate's input, in bouts: reads and accepted connections with no real gap between them. */
typedef struct {
    _Atomic int64_t last_at;
    _Atomic uint32_t count; /* In this bout. */
    int64_t bout_at;
    int64_t interval_ns;   /* About the longest between recent bouts. */
    uint32_t short_bouts;  /* How many have come in a row. */
    uint32_t lessons_left; /* Bouts that may bring in the routine's pages, and so more. */
    _Atomic bool counts_faults;
    _Atomic uint32_t faults;
    _Atomic uint32_t allowed_faults;
} Inputs;

/* What the hibernator knows of an isolate. Only its thread uses this, apart from the link. */
typedef struct {
    LIST_ENTRY(AtollIsolate) link;
    bool is_listed;
    bool is_in_burst; /* It has worked hard since it last gave memory back. */
    uint8_t delays;   /* How often in a row a timer has put off a collection. */
    uint8_t backoff;  /* Each step doubles the idle time that it needs. */
    uint8_t failures; /* Writes that have failed in a row. */
    uint8_t stress_turns;
    uint64_t wakes;
    int64_t due_at;
    int64_t sampled_at;
    int64_t cpu_ns;
    int64_t busy_ns;
    int64_t excess_cpu_ns;
    int64_t burst_at;
    int64_t settled_at;
    int64_t slept_at;
    int64_t moved_at; /* Its heap may be moved out again while it sleeps. */
    int64_t woke_at;
    int64_t retry_at;
    int64_t measure_at;
    int64_t measured_cpu_ns;
    size_t routine_bytes; /* What was in memory a while after it fell asleep. */
} Vigil;

typedef struct {
    Paged heap; /* The template's image, and the old region. */
    _Atomic bool is_hibernated;
    _Atomic bool was_woken_by_work; /* Or else by a request, or by the host. */
    _Atomic int64_t active_at;      /* When it was last seen not to be idle. */
    _Atomic uint64_t hibernations;
    _Atomic uint64_t wakes;
    /* Of its memory, what the hibernator has measured: the heap's file, and what no count covers.
     */
    _Atomic size_t cached_bytes;
    _Atomic size_t uncounted_bytes;

    _Atomic uint32_t hibernator_uses; /* So many of threads.users may be waiting for the disk. */

    pthread_mutex_t lock; /* Guards inputs, and changes of is_hibernated. */
    Inputs inputs;
    Vigil vigil;
} Rest;

/* Call when a running thread has got input from outside. May collect, and leave death pending. */
void rest_note_input(Thread *t);

/* The same for a thread in native code. It leaves the heap alone, and does not wait for the disk.
 */
void rest_note_native_input(Isolate *isolate);

/* Call from time to time on a running thread of a hibernated isolate. Wakes it if input that seemed
 * routine is missing many pages. May collect, and leave death pending. */
void rest_note_faults(Thread *t);

/* Wakes the isolate if it is hibernated, without waiting for the disk. */
void rest_wake(Isolate *isolate, bool is_by_work);

/* For the hibernator, once memory has been moved out. With forgets_routine the next input wakes the
 * isolate, whatever came before. */
void rest_begin(Isolate *isolate, bool forgets_routine);

/* For an isolate that is ending: takes it out of the count of those that are hibernated. */
void rest_end(Isolate *isolate);

/* The first starts to read what a wake does; the second only the warm sides of its shelves. */
void rest_read_ahead(Isolate *isolate);
void rest_read_shelves(Isolate *isolate);

/* Fills in the members that count hibernations and wakes. */
void rest_count(AtollPaging *paging);

#endif
