#include "runtime/resources/stdio.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/resources/caller.h"
#include "runtime/resources/descriptors.h"
#include "runtime/resources/journal.h"
#include "runtime/resources/output.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

enum {
    MAX_CAPTURED = 16, /* 1 and 2, and the copies made by opening /dev/stdout and the like. */
    STREAM_COUNT = 2,
    PIECE_BYTES = 64 * 1024, /* What a pipe holds. */
    NOT_CAPTURED = 0,
    MOST_HOST_DESCRIPTORS = 20,
    FIRST_INPUT_MS = 500, /* How long to wait for the host to fetch input that is ready. */
};

struct Stdio {
    const AtollSpec *spec;
    Output output;
    _Atomic bool wants_input;
    _Atomic bool has_awaited_input;

    /* Each is a descriptor shifted left by two, with its stream in the low bits; or zero. */
    _Atomic uint32_t captured[MAX_CAPTURED];

    pthread_mutex_t pipe_lock;
    _Atomic bool has_pipes;
    int pipes[STREAM_COUNT][2];
};

static uint32_t capture_entry(int fd, AtollStream stream)
{
    return (uint32_t)fd << 2 | stream;
}

static int captured_stream(const Stdio *stdio, int fd)
{
    for (size_t i = 0; i < MAX_CAPTURED; i++) {
        uint32_t entry = stdio->captured[i];
        if (entry && (int)(entry >> 2) == fd)
            return (int)(entry & 3);
    }
    return NOT_CAPTURED;
}

static bool replace_entry(Stdio *stdio, uint32_t old, uint32_t entry)
{
    for (size_t i = 0; i < MAX_CAPTURED; i++) {
        uint32_t expected = old;
        if (atomic_compare_exchange_strong(&stdio->captured[i], &expected, entry))
            return true;
    }
    return false;
}

static void stop_capturing(Stdio *stdio, int fd)
{
    int stream = captured_stream(stdio, fd);
    if (stream != NOT_CAPTURED)
        replace_entry(stdio, capture_entry(fd, stream), 0);
}

Stdio *stdio_new(const Options *options)
{
    Stdio *stdio = calloc(1, sizeof *stdio);
    if (!stdio)
        return NULL;
    stdio->spec = &options->spec;
    output_init(&stdio->output, options->spec.output_ring);
    pthread_mutex_init(&stdio->pipe_lock, NULL);
    if (!options_have_launcher(options)) { /* A template's output is captured and dropped. */
        stdio->captured[0] = capture_entry(STDOUT_FILENO, ATOLL_STDOUT);
        stdio->captured[1] = capture_entry(STDERR_FILENO, ATOLL_STDERR);
    }
    return stdio;
}

void stdio_destroy(Stdio *stdio)
{
    if (!stdio)
        return;
    output_destroy(&stdio->output);
    pthread_mutex_destroy(&stdio->pipe_lock);
    free(stdio);
}

/* Makes descriptor 0 a file in memory, which children can inherit as it is. */
static bool open_input(const AtollSpec *spec)
{
    int made = memfd_create("stdin", MFD_ALLOW_SEALING);
    int fd = made <= STDIN_FILENO ? made : dup2(made, STDIN_FILENO);
    if (made > STDIN_FILENO)
        close(made);
    if (fd < 0)
        return false;
    for (size_t done = 0; done < spec->stdin_size;) {
        ssize_t count = pwrite(fd, spec->stdin_data + done, spec->stdin_size - done, (off_t)done);
        if (count < 0)
            return false;
        done += count;
    }
    return fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0;
}

/* Gives the calling thread a descriptor table of its own, which holds only the input, as descriptor
 * 0, and the host's descriptor 2. */
static bool keep_input(const AtollSpec *spec)
{
    int source = spec->stdin_fd;
    if (close_range(MAX(source, STDERR_FILENO) + 1, ~0U, CLOSE_RANGE_UNSHARE) < 0 ||
        close_range(STDIN_FILENO, STDOUT_FILENO, 0) < 0)
        return false;
    if (!source)
        return open_input(spec);
    return dup(source) == STDIN_FILENO && close_range(STDERR_FILENO + 1, ~0U, 0) == 0;
}

/* Native code writes to descriptors 1 and 2 itself. The program may replace those, so the pipes are
 * kept under other numbers too. */
static bool adopt_streams(Resources *resources)
{
    Stdio *stdio = resources->stdio;
    const AtollSpec *spec = stdio->spec;
    for (int i = 0; i < STREAM_COUNT; i++) {
        stdio->pipes[i][0] = spec->output_pipes[i];
        stdio->pipes[i][1] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 0);
        if (stdio->pipes[i][1] < 0)
            return false;
    }
    for (int fd = STDERR_FILENO + 1; fd < MOST_HOST_DESCRIPTORS; fd++)
        resources->host_descriptors += fcntl(fd, F_GETFD) >= 0;
    return spec->stdin_fd ? dup2(spec->stdin_fd, STDIN_FILENO) == STDIN_FILENO : open_input(spec);
}

int stdio_enter(Isolate *isolate)
{
    if (isolate_is_foreground(isolate))
        return 0;
    if (options_have_caller(isolate->options))
        return caller_enter(isolate);
    if (isolate_owns_process(isolate))
        return adopt_streams(&isolate->resources) ? 0 : errno;
    if (!keep_input(&isolate->options->spec))
        return errno;

    /* Descriptor 1 is what stdio_stand_in returns for a captured stream. An unconnected socket
     * refuses what a pipe would, and does not count against the user's share of pipe buffers.
     * Descriptor 2 stays the host's, so that a failed assertion on this thread is seen, unless the
     * host has none. */
    if (socket(AF_UNIX, SOCK_STREAM, 0) < 0)
        return errno;
    if (fcntl(STDERR_FILENO, F_GETFD) < 0 && dup(STDOUT_FILENO) < 0)
        return errno;
    isolate->resources.has_own_descriptors = true;
    return 0;
}

int stdio_stream_of(const Thread *t, int fd)
{
    return captured_stream(t->isolate->resources.stdio, fd);
}

bool stdio_is_captured(const Thread *t, int fd)
{
    return captured_stream(t->isolate->resources.stdio, fd) != NOT_CAPTURED;
}

/* ---- Input that the host fetches only for a program that uses it ---- */

static bool is_fetched_input(const Thread *t, int fd)
{
    return fd == STDIN_FILENO && t->isolate->resources.stdio->spec->stdin_fd;
}

static void note_use(const Thread *t, int fd)
{
    if (is_fetched_input(t, fd) &&
        !atomic_exchange(&t->isolate->resources.stdio->wants_input, true))
        reaper_notify(t->isolate);
}

bool stdio_wants_input(const Stdio *stdio)
{
    return stdio->wants_input;
}

void stdio_await_first_input(Thread *t, int fd)
{
    if (!is_fetched_input(t, fd) ||
        atomic_exchange(&t->isolate->resources.stdio->has_awaited_input, true))
        return;
    note_use(t, fd);
    int ready;
    BLOCKING_CALL(t, ready, poll(&(struct pollfd){fd, POLLIN, 0}, 1, FIRST_INPUT_MS));
}

int stdio_stand_in(const Thread *t, int fd)
{
    note_use(t, fd);
    return stdio_is_captured(t, fd) ? STDOUT_FILENO : fd;
}

/* ---- Pipes, for writers that are not Java code ---- */

/* Returns how many bytes it has moved, or -1 if the pipe is empty. What has no room is left in the
 * pipe, where the host can find it after a crash. */
static ssize_t move_piece(Thread *t, Stdio *stdio, int index, bool needs_room)
{
    char buffer[4096];
    lock_acquire(&stdio->pipe_lock);
    size_t room = needs_room ? output_room(&stdio->output) : sizeof buffer;
    ssize_t count = room ? read(stdio->pipes[index][0], buffer, MIN(room, sizeof buffer)) : 0;
    if (count > 0)
        output_enqueue(t, &stdio->output, ATOLL_STDOUT + index, buffer, count);
    lock_release(&stdio->pipe_lock);
    return room && count <= 0 ? -1 : count;
}

/* May collect. Bounded, in case a writer fills a pipe as fast as this empties it. */
static void empty_pipes(Thread *t, Stdio *stdio, bool is_alive)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        for (ssize_t moved = 0, count = 0; moved < PIECE_BYTES && count >= 0; moved += count) {
            count = move_piece(t, stdio, i, is_alive);
            if (!count)
                is_alive = output_await_room(t, &stdio->output);
        }
    }
}

static void pump(Thread *t, intptr_t argument)
{
    Stdio *stdio = (Stdio *)argument;
    struct pollfd ends[] = {{stdio->pipes[0][0], POLLIN, 0}, {stdio->pipes[1][0], POLLIN, 0}};
    bool is_alive = true;
    while (is_alive) {
        blocking_begin_shallow(t);
        int ready = poll(ends, COUNT_OF(ends), -1);
        is_alive = blocking_end_shallow(t, ready) && output_await_room(t, &stdio->output);
        empty_pipes(t, stdio, is_alive); /* Even when dying: a child's last output may be there. */
    }
}

static int start_pump(Thread *t, Stdio *stdio)
{
    ThreadPlan plan = {.body = pump, .argument = (intptr_t)stdio, .is_daemon = true};
    if (isolate_owns_process(t->isolate))
        return threads_start(t->isolate, plan);
    int made = 0;
    while (made < STREAM_COUNT && pipe2(stdio->pipes[made], O_CLOEXEC) == 0)
        fcntl(stdio->pipes[made++][0], F_SETFL, O_NONBLOCK);
    int error = made == STREAM_COUNT ? threads_start(t->isolate, plan) : errno;
    for (int i = 0; error && i < made; i++) {
        close(stdio->pipes[i][0]);
        close(stdio->pipes[i][1]);
    }
    return error;
}

int stdio_pipe_to(Thread *t, int fd)
{
    Stdio *stdio = t->isolate->resources.stdio;
    note_use(t, fd);
    int stream = captured_stream(stdio, fd);
    if (stream == NOT_CAPTURED)
        return fd;

    lock_acquire(&stdio->pipe_lock);
    int error = stdio->has_pipes ? 0 : start_pump(t, stdio);
    stdio->has_pipes = !error;
    lock_release(&stdio->pipe_lock);
    errno = error;
    return error ? -1 : stdio->pipes[stream - ATOLL_STDOUT][1];
}

bool stdio_capture_native_output(Thread *t)
{
    note_use(t, STDIN_FILENO); /* Native code may read stdin without the VM seeing it. */
    return stdio_pipe_to(t, STDOUT_FILENO) >= 0 && stdio_pipe_to(t, STDERR_FILENO) >= 0;
}

/* ---- System calls ---- */

ssize_t stdio_read(Thread *t, int fd, void *data, size_t size)
{
    if (stdio_is_captured(t, fd)) {
        errno = EBADF;
        return -1;
    }
    note_use(t, fd);
    if (fd == STDIN_FILENO && (t->isolate->options->spec.caller.terminals & 1 << STDIN_FILENO) &&
        !caller_await_terminal(t))
        return -1;
    ssize_t count;
    BLOCKING_WAIT(t, count, read(fd, data, size));
    return stdio_note_read(t, fd, count);
}

ssize_t stdio_note_read(Thread *t, int fd, ssize_t count)
{
    if (count > 0 && is_fetched_input(t, fd))
        journal_obstruct(t->isolate->snapshot.journal, "it has read input that was sent to it");
    if (count > 0 && fd == STDIN_FILENO)
        rest_note_input(t);
    return count;
}

static ssize_t write_captured(Thread *t, AtollStream stream, const char *data, size_t size)
{
    Stdio *stdio = t->isolate->resources.stdio;
    for (size_t done = 0; done < size; done += PIECE_BYTES) {
        if (!output_await_room(t, &stdio->output)) {
            errno = EINTR;
            return -1;
        }
        if (stdio->has_pipes)
            empty_pipes(t, stdio, true); /* What a child has written already comes first. */
        if (!output_enqueue(t, &stdio->output, stream, data + done,
                            MIN(size - done, PIECE_BYTES))) {
            errno = ENOMEM;
            return done ? (ssize_t)done : -1;
        }
    }
    errno = EINTR;
    return output_await_delivery(t, &stdio->output) ? (ssize_t)size : -1;
}

ssize_t stdio_write(Thread *t, int fd, const void *data, size_t size)
{
    int stream = captured_stream(t->isolate->resources.stdio, fd);
    if (stream != NOT_CAPTURED)
        return write_captured(t, stream, data, size);
    ssize_t count;
    BLOCKING_CALL(t, count, write(fd, data, size));
    return count;
}

static int share_stream(Stdio *stdio, int fd, int copy)
{
    int stream = captured_stream(stdio, fd);
    if (stream == NOT_CAPTURED || replace_entry(stdio, 0, capture_entry(copy, stream)))
        return copy;
    close(copy);
    errno = EMFILE;
    return -1;
}

int stdio_dup(Thread *t, int fd)
{
    int copy = descriptors_admit(t, dup(stdio_stand_in(t, fd)));
    return copy < 0 ? -1 : share_stream(t->isolate->resources.stdio, fd, copy);
}

int stdio_dup2(Thread *t, int fd, int target)
{
    if (fd == target)
        return target;
    if (dup2(stdio_stand_in(t, fd), target) < 0)
        return -1;
    stop_capturing(t->isolate->resources.stdio, target);
    listeners_note_close(t->isolate, target);
    /* Otherwise whoever is at the stream's other end would not see it close. */
    if (target <= STDERR_FILENO && options_have_caller(t->isolate->options))
        caller_release_stream(t->isolate, target);
    return share_stream(t->isolate->resources.stdio, fd, target);
}

int stdio_close(Thread *t, int fd)
{
    if (fd >= STDIN_FILENO && fd <= STDERR_FILENO) {
        int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
        if (null < 0)
            return -1;
        int result = stdio_dup2(t, null, fd);
        close(null);
        return result < 0 ? -1 : 0;
    }

    /* A socket may linger. If that is interrupted, the descriptor is gone all the same. */
    stop_capturing(t->isolate->resources.stdio, fd);
    kernel_buffers_refund(t->isolate, fd);
    listeners_note_close(t->isolate, fd);
    blocking_begin(t);
    int result = close(fd);
    blocking_end(t);
    return result < 0 && errno != EINTR ? -1 : 0;
}

void stdio_announce(Isolate *isolate, const char *line)
{
    output_announce(&isolate->resources.stdio->output, line);
    reaper_notify(isolate);
}

void stdio_defer_announcements(Isolate *isolate, bool defers)
{
    output_defer_announcements(&isolate->resources.stdio->output, defers);
    reaper_notify(isolate);
}

void stdio_resume(Isolate *isolate)
{
    output_resume(&isolate->resources.stdio->output);
    reaper_notify(isolate);
}

void stdio_drain(Stdio *stdio, AtollOutputVisitor *visit, void *context)
{
    output_drain(&stdio->output, visit, context);
}

void stdio_first_error(Stdio *stdio, char *buffer, size_t capacity)
{
    output_first_error(&stdio->output, buffer, capacity);
}
