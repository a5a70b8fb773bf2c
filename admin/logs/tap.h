/* tap.h: a queue of the output that runs write from now on, for one reader on any thread.
 *
 * The event loop only copies bytes into it. The queue is bounded: when it is full, output is
 * dropped, that of the runs with most in it first, and the reader gets a line in its place. Before
 * that, a run that writes fast waits for the reader, but only while the reader is less than two
 * seconds behind. */
#ifndef ADMIN_LOGS_TAP_H
#define ADMIN_LOGS_TAP_H

#include "admin/logs/lines.h"
#include "admin/logs/selection.h"
#include "admin/supervisor/state.h"

typedef struct Tap Tap;

typedef struct {
    LogSelection selection;
    const char *cause; /* Of a gap. */
    /* Called on the loop when the tap stops being empty, and when a selected run ends. */
    void (*wake)(void *context);
    void *context;
} TapOptions;

typedef struct {
    int64_t pending_bytes;
    int64_t dropped_bytes;
} TapStatus;

/* On the loop. NULL if out of memory. */
Tap *tap_open(Supervisor *supervisor, TapOptions options);

/* On the loop. Takes no more output, and no longer wakes. What is queued can still be poured. */
void tap_shut(Tap *tap);

/* tap is NULL, or has been shut. */
void tap_free(Tap *tap);

/* Moves output into lines, until they have gathered about size bytes or the tap is empty. */
void tap_pour(Tap *tap, Lines *lines, size_t size);

bool tap_is_empty(Tap *tap);
TapStatus tap_status(Tap *tap);

#endif
