/* output.h: what an isolate has written to its standard streams, and the host has yet to drain.
 *
 * If the spec has a ring, output goes straight there, and the queue holds only what has not fitted.
 * All functions are thread-safe. An empty queue holds no memory. */
#ifndef VM_RUNTIME_RESOURCES_OUTPUT_H
#define VM_RUNTIME_RESOURCES_OUTPUT_H

#include <pthread.h>
#include <stdatomic.h>

#include "atoll.h"
#include "runtime/types.h"

typedef struct OutputChunk OutputChunk;

typedef struct {
    pthread_mutex_t lock;
    pthread_mutex_t drain_lock; /* Keeps two drains in order, without holding up writers. */
    struct OutputRing *ring;    /* Or NULL. */
    OutputChunk *first;
    OutputChunk *last;
    _Atomic uint32_t held_bytes; /* A futex. */
    uint32_t first_error_size;
    char *first_error;
    bool is_amid_error_line;
    bool defers;
    char *deferred; /* Lines announced while defers was set, or NULL. */
} Output;

void output_init(Output *output, struct OutputRing *ring);
void output_destroy(Output *output);

/* Waits while the queue is full, so it may collect. False means death is pending. */
bool output_await_room(Thread *t, Output *output);

/* Likewise until what has been enqueued would outlive the process, if it ever will. */
bool output_await_delivery(Thread *t, Output *output);

/* How much could be enqueued now that would outlive the process; SIZE_MAX if nothing ever does.
 * After 0, output_await_room waits until that has changed. */
size_t output_room(Output *output);

/* Appends, however full the queue is, and tells the host. False if out of memory. */
bool output_enqueue(Thread *t, Output *output, AtollStream stream, const char *data, size_t size);

/* Puts a line of the VM's own on standard error, after a newline if the program is in the middle of
 * a line. output_first_error leaves it out. The caller must notify the host. */
void output_announce(Output *output, const char *line);

/* While defers is true, lines from output_announce are held back. */
void output_defer_announcements(Output *output, bool defers);

/* Moves what fits from the queue to the ring. The caller must notify the host. */
void output_resume(Output *output);

void output_drain(Output *output, AtollOutputVisitor *visit, void *context);

/* Copies the start of what has been written to standard error, drained or not, as a C string. */
void output_first_error(Output *output, char *buffer, size_t capacity);

#endif
