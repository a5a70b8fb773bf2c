/* timeline.h: what a thread keeps in order to time class phases; see runtime/timing/records.h. */
#ifndef VM_RUNTIME_TIMING_TIMELINE_H
#define VM_RUNTIME_TIMING_TIMELINE_H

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
    const Phase *outer;
    const Class *cls; /* NULL while it is being defined. */
    const char *name;
    int64_t record_id;
    const Frame *frame; /* The innermost Java frame when the phase opened. */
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
    const Phase *phase;
    LoadRequests requests;
    int64_t counted;
    int64_t counted_cpu;
    uint32_t initializers; /* How many class initialisers the thread is inside. */
} Timeline;

#endif
