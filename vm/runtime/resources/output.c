#include "runtime/resources/output.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"

enum {
    FULL_BYTES = 256 * 1024,
    SMALLEST_CHUNK = 128,
    LARGEST_SPARE_CHUNK = 16 * 1024,
    FIRST_ERROR_BYTES = 1024,
};

struct OutputChunk {
    OutputChunk *next;
    AtollStream stream;
    size_t size;
    size_t capacity;
    char data[];
};

void output_init(Output *output)
{
    *output = (Output){.lock = PTHREAD_MUTEX_INITIALIZER, .drain_lock = PTHREAD_MUTEX_INITIALIZER};
}

void output_destroy(Output *output)
{
    output_drain(output, NULL, NULL);
    free(output->first_error);
}

bool output_await_room(Thread *t, Output *output)
{
    for (uint32_t held = output->held_bytes; held >= FULL_BYTES; held = output->held_bytes) {
        blocking_begin(t);
        syscall(SYS_futex, &output->held_bytes, FUTEX_WAIT_PRIVATE, held, NULL);
        if (!blocking_end(t))
            return false;
    }
    return true;
}

/* A chunk with room for size more bytes. Chunks grow while one stream keeps writing. */
static OutputChunk *chunk_for(Output *output, AtollStream stream, size_t size)
{
    OutputChunk *last = output->last;
    size_t capacity = SMALLEST_CHUNK;
    if (last && last->stream == stream) {
        if (size <= last->capacity - last->size)
            return last;
        capacity = MIN(2 * last->capacity, LARGEST_SPARE_CHUNK);
    }
    capacity = MAX(capacity, size);

    OutputChunk *chunk = malloc(sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    *chunk = (OutputChunk){.stream = stream, .capacity = capacity};
    *(last ? &last->next : &output->first) = chunk;
    output->last = chunk;
    output->held_bytes += sizeof *chunk + capacity;
    return chunk;
}

static void remember_error(Output *output, const char *data, size_t size)
{
    if (!output->first_error)
        output->first_error = malloc(FIRST_ERROR_BYTES);
    if (!output->first_error)
        return;
    size = MIN(size, FIRST_ERROR_BYTES - output->first_error_size);
    memcpy(output->first_error + output->first_error_size, data, size);
    output->first_error_size += size;
}

static bool append(Output *output, AtollStream stream, const char *data, size_t size)
{
    OutputChunk *chunk = chunk_for(output, stream, size);
    if (!chunk)
        return false;
    memcpy(chunk->data + chunk->size, data, size);
    chunk->size += size;
    if (stream == ATOLL_STDERR && size)
        output->is_amid_error_line = data[size - 1] != '\n';
    return true;
}

bool output_enqueue(Thread *t, Output *output, AtollStream stream, const char *data, size_t size)
{
    lock_acquire(&output->lock);
    bool was_empty = !output->first;
    bool is_appended = append(output, stream, data, size);
    if (is_appended && stream == ATOLL_STDERR)
        remember_error(output, data, size);
    if (!is_appended || (stream == ATOLL_STDERR && !output->first_error))
        t->isolate->life.has_run_short = true;
    lock_release(&output->lock);

    if (was_empty)
        reaper_notify(t->isolate);
    return is_appended;
}

static void append_lines(Output *output, const char *lines)
{
    if (!output->is_amid_error_line || append(output, ATOLL_STDERR, "\n", 1))
        append(output, ATOLL_STDERR, lines, strlen(lines));
}

void output_announce(Output *output, const char *line)
{
    lock_acquire(&output->lock);
    char *lines = NULL;
    if (!output->defers) {
        append_lines(output, line);
    } else if (asprintf(&lines, "%s%s", output->deferred ? output->deferred : "", line) >= 0) {
        free(output->deferred);
        output->deferred = lines;
    }
    lock_release(&output->lock);
}

void output_defer_announcements(Output *output, bool defers)
{
    lock_acquire(&output->lock);
    output->defers = defers;
    if (output->deferred)
        append_lines(output, output->deferred);
    free(output->deferred);
    output->deferred = NULL;
    lock_release(&output->lock);
}

void output_drain(Output *output, AtollOutputVisitor *visit, void *context)
{
    lock_acquire(&output->drain_lock);
    lock_acquire(&output->lock);
    OutputChunk *chunk = output->first;
    output->first = output->last = NULL;
    bool was_full = atomic_exchange(&output->held_bytes, 0) >= FULL_BYTES;
    lock_release(&output->lock);
    if (was_full)
        syscall(SYS_futex, &output->held_bytes, FUTEX_WAKE_PRIVATE, INT_MAX);

    while (chunk) {
        OutputChunk *next = chunk->next;
        if (visit)
            visit(context, chunk->stream, chunk->data, chunk->size);
        free(chunk);
        chunk = next;
    }
    lock_release(&output->drain_lock);
}

void output_first_error(Output *output, char *buffer, size_t capacity)
{
    lock_acquire(&output->lock);
    snprintf(buffer, capacity, "%.*s", (int)output->first_error_size,
             output->first_error ? output->first_error : "");
    lock_release(&output->lock);
}
