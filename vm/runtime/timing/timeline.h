/* timeline.h: how a thread times the class phases that it has open; phases.h records them.
 *
 * Each function is for the thread itself, and none collects or throws. */
#ifndef VM_RUNTIME_TIMING_TIMELINE_H
#define VM_RUNTIME_TIMING_TIMELINE_H

#include <stdatomic.h>

#include "os/quick_clock.h"
#include "runtime/frames.h"

/* A point in time, with how much of the thread's time had by then been counted as the self time of
 * some phase. The self time of a phase is its length less what was counted meanwhile. */
typedef struct {
    int64_t at;
    int64_t counted;
    int64_t cpu; /* These two matter only inside an initialiser. */
    int64_t counted_cpu;
} Moment;

typedef struct Phase Phase;
struct Phase {
    Phase *outer;
    const Class *cls; /* NULL while it is being defined. */
    const char *name;
    int64_t record_id;
    const Frame *frame; /* The innermost Java frame when the phase opened. */
    int64_t stack;      /* That of the code which asked for it, once that is known; else 0. */
    Moment start;
};

/* When a loader was asked for a name. */
typedef struct {
    uint32_t name_hash; /* 0 if there is no request. */
    FrameMark asker;    /* Set if Java code asked; the request lasts as long as that frame. */
    Moment start;
} LoadRequest;

/* Innermost first: a loader's code may itself ask for other names. Older ones are forgotten. */
enum { NESTED_REQUESTS = 3 };

typedef struct {
    LoadRequest items[NESTED_REQUESTS];
} LoadRequests;

typedef struct {
    Phase *phase;
    QuickClock clock;
    LoadRequests requests;
    _Atomic int64_t counted; /* The host reads it too. */
    int64_t counted_cpu;
    int64_t cpu_read_at; /* When the CPU clock was last read, and what it said. */
    int64_t cpu_read;
    Moment pause_start;    /* `at` is 0 unless it is in a pause. */
    uint32_t initializers; /* How many class initialisers the thread is inside. */
} Timeline;

typedef struct {
    int64_t total;
    int64_t self;
    int64_t self_cpu;
} PhaseLap;

Moment timeline_now(Thread *t);
void timeline_open(Thread *t, Phase *phase, const Class *cls, Moment start);
PhaseLap timeline_close(Thread *t, const Phase *phase);

/* These bracket a pause of the isolate, which is the self time of no phase. The second may come
 * without the first. */
void timeline_pause_begin(Thread *t);
void timeline_pause_end(Thread *t);

/* A class's load time runs from the request for its name. timeline_request_begin and
 * timeline_request_end bracket the VM's own requests; timeline_request_from_java notes that a
 * loader's Java code has begun to look for a name. */
LoadRequests timeline_request_begin(Thread *t, const char *name);
void timeline_request_end(Thread *t, const LoadRequests *outer);
void timeline_request_from_java(Thread *t, const char *name);

/* When the request for this name began, which is then over; or now, if there is none. */
Moment timeline_answer_request(Thread *t, const char *name);

#endif
