#include "runtime/resources/output.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/output_ring.h"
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

void output_init(Output *output, OutputRing *ring)
{
    *output = (Output){
        .lock = PTHREAD_MUTEX_INITIALIZER, .drain_lock = PTHREAD_MUTEX_INITIALIZER, .ring = ring};
}

void output_destroy(Output *output)
{
    output_drain(output, NULL, NULL);
    free(output->first_error);
}

static bool is_full(const Output *output, uint32_t held_bytes)
{
    return output->ring ? held_bytes > 0 : held_bytes >= FULL_BYTES;
}

bool output_await_room(Thread *t, Output *output)
{
    for (uint32_t held = output->held_bytes; is_full(output, held); held = output->held_bytes) {
        blocking_begin(t);
        syscall(SYS_futex, &output->held_bytes, FUTEX_WAIT_PRIVATE, held, NULL);
        if (!blocking_end(t))
            return false;
    }
    return true;
}

bool output_await_delivery(Thread *t, Output *output)
{
    return !output->ring || output_await_room(t, output);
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

size_t output_room(Output *output)
{
    if (!output->ring)
        return SIZE_MAX;
    lock_acquire(&output->lock);
    size_t room = output->first ? 0 : output_ring_room(output->ring);
    if (!room && !output->first && !chunk_for(output, ATOLL_STDOUT, 0))
        room = SIZE_MAX;
    lock_release(&output->lock);
    return room;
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
    bool is_direct = output->ring && !output->first;
    size_t done = is_direct ? output_ring_put(output->ring, stream == ATOLL_STDERR, data, size) : 0;
    if (done < size) {
        OutputChunk *chunk = chunk_for(output, stream, size - done);
        if (!chunk)
            return false;
        memcpy(chunk->data + chunk->size, data + done, size - done);
        chunk->size += size - done;
    }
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

    if (output->ring ? output_ring_announce(output->ring) : was_empty)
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

static void wake_writers(Output *output)
{
    syscall(SYS_futex, &output->held_bytes, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void output_resume(Output *output)
{
    lock_acquire(&output->lock);
    for (OutputChunk *chunk; (chunk = output->first);) {
        size_t done =
            output_ring_put(output->ring, chunk->stream == ATOLL_STDERR, chunk->data, chunk->size);
        chunk->size -= done;
        memmove(chunk->data, chunk->data + done, chunk->size);
        if (chunk->size)
            break;
        output->held_bytes -= sizeof *chunk + chunk->capacity;
        output->first = chunk->next;
        free(chunk);
    }
    bool is_empty = !output->first;
    if (is_empty)
        output->last = NULL;
    lock_release(&output->lock);
    if (is_empty)
        wake_writers(output);
}

void output_drain(Output *output, AtollOutputVisitor *visit, void *context)
{
    lock_acquire(&output->drain_lock);
    lock_acquire(&output->lock);
    OutputChunk *chunk = output->first;
    output->first = output->last = NULL;
    bool was_full = is_full(output, atomic_exchange(&output->held_bytes, 0));
    lock_release(&output->lock);
    if (was_full)
        wake_writers(output);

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
