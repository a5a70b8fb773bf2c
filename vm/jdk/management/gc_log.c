#include "jdk/management/gc_log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/container.h"
#include "gc/history.h"
#include "host/options/log_option.h"
#include "jdk/core/reports.h"
#include "jdk/io/path.h"
#include "jdk/io/tracking.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/library_snapshots.h"
#include "runtime/threads/threads.h"

enum { LINE_BYTES = 512, MIB_SHIFT = 20, NEW_FILE_MODE = 0666 };

typedef struct {
    const GcLog *log;
    int fd; /* -1 if the file could not be opened. */
    uint64_t written;
    char path[PATH_MAX];
} Sink;

/* On the ledger. */
typedef struct {
    CollectionQueue queue;
    size_t sink_count;
    Sink sinks[];
} Writer;

/* ---- Files ---- */

static void format_time(char *text, size_t size, const char *format, int64_t ns)
{
    struct tm parts;
    gmtime_r(&(time_t){ns / NS_PER_SECOND}, &parts);
    strftime(text, size, format, &parts);
}

/* %p stands for the process id, and %t for the time of the start. */
static void name_file(const Thread *t, Sink *sink)
{
    size_t length = 0;
    for (const char *next = sink->log->file; *next && length < sizeof sink->path; next++) {
        char part[32] = {*next};
        if (next[0] == '%' && next[1] == 'p')
            snprintf(part, sizeof part, "%d", t->isolate->resources.pid.number);
        else if (next[0] == '%' && next[1] == 't')
            format_time(part, sizeof part, "%Y-%m-%d_%H-%M-%S", clock_read(CLOCK_REALTIME));
        next += next[0] == '%' && (next[1] == 'p' || next[1] == 't');
        length += snprintf(sink->path + length, sizeof sink->path - length, "%s", part);
    }
}

/* When a plain file was last written, or -1 for anything else. */
static int64_t modified_at(Thread *t, const char *path)
{
    struct stat status;
    path = path_resolve(t, path);
    return SYSTEM_CALL(t, lstat(path, &status)) == 0 && S_ISREG(status.st_mode)
               ? status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec
               : -1;
}

static void note_log(Thread *t, const char *path)
{
    tracking_note(t, AT_FDCWD, path_resolve(t, path), NOTED_LOG);
}

/* Rotates the log: renames the file with the first number that is free, or else over the oldest
 * numbered file. */
static void set_aside(Thread *t, const Sink *sink)
{
    int digits = snprintf(NULL, 0, "%" PRIu64, sink->log->file_count - 1);
    const char *chosen = NULL;
    int64_t oldest = INT64_MAX;
    for (uint64_t i = 0; i < sink->log->file_count && oldest >= 0; i++) {
        const char *name = scratch_printf(t, "%s.%0*" PRIu64, sink->path, digits, i);
        int64_t time = name ? modified_at(t, name) : -1;
        if (time < oldest) {
            oldest = time;
            chosen = name;
        }
    }
    if (!chosen)
        return;
    note_log(t, chosen);
    path_rename(t, AT_FDCWD, sink->path, AT_FDCWD, chosen);
}

static void begin_file(Thread *t, Sink *sink)
{
    HANDLE_SCOPE(t);
    if (sink->fd >= 0)
        stdio_close(t, sink->fd);
    note_log(t, sink->path);
    /* A link or a device may lead to a file that others write, so it is only appended to, never
     * rotated or truncated. */
    bool is_plain = modified_at(t, sink->path) >= 0;
    if (is_plain && sink->log->file_count)
        set_aside(t, sink);
    int flags = O_WRONLY | O_CREAT | O_APPEND | (is_plain && !sink->log->file_count ? O_TRUNC : 0);
    sink->written = 0;
    sink->fd = path_open(t, AT_FDCWD, sink->path, flags, NEW_FILE_MODE);
    const char *warning =
        sink->fd < 0 ? scratch_printf(t, "cannot log collections to %s: %m", sink->path) : NULL;
    if (warning)
        report_warning(t, warning);
}

/* ---- Lines ---- */

static int decorate(const Thread *t, Decorator decorator, int64_t at, char *text, size_t size)
{
    int64_t uptime = at - t->isolate->started_at;
    int64_t time = clock_read(CLOCK_REALTIME) - (clock_now() - at);
    char part[HOST_NAME_MAX + 1] = "";
    switch (decorator) {
    case DECORATOR_TIME:
    case DECORATOR_UTC_TIME:
        format_time(part, sizeof part, "%Y-%m-%dT%H:%M:%S", time);
        return snprintf(text, size, "[%s.%03d+0000]", part,
                        (int)(time % NS_PER_SECOND / NS_PER_MS));
    case DECORATOR_UPTIME:
        return snprintf(text, size, "[%.3fs]", (double)uptime / NS_PER_SECOND);
    case DECORATOR_TIME_MILLIS:
    case DECORATOR_UPTIME_MILLIS:
        return snprintf(text, size, "[%" PRId64 "ms]",
                        (decorator == DECORATOR_TIME_MILLIS ? time : uptime) / NS_PER_MS);
    case DECORATOR_TIME_NANOS:
    case DECORATOR_UPTIME_NANOS:
        return snprintf(text, size, "[%" PRId64 "ns]",
                        decorator == DECORATOR_TIME_NANOS ? at : uptime);
    case DECORATOR_HOST_NAME:
        gethostname(part, sizeof part - 1);
        return snprintf(text, size, "[%s]", part);
    case DECORATOR_PID:
    case DECORATOR_TID:
        return snprintf(text, size, "[%d]",
                        decorator == DECORATOR_PID ? t->isolate->resources.pid.number : gettid());
    default:
        return snprintf(text, size, decorator == DECORATOR_LEVEL ? "[info]" : "[gc]");
    }
}

static void write_line(Thread *t, Sink *sink, int64_t at, const char *message)
{
    char line[LINE_BYTES];
    size_t length = 0;
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++)
        if (sink->log->decorators & 1U << decorator)
            length += decorate(t, decorator, at, line + length, sizeof line - length);
    length += snprintf(line + length, sizeof line - length, "%s%s\n", length ? " " : "", message);
    if (sink->fd < 0)
        return;
    stdio_write(t, sink->fd, line, length);
    const GcLog *log = sink->log;
    sink->written += length;
    if (log->file && log->file_count && log->file_bytes && sink->written >= log->file_bytes)
        begin_file(t, sink);
}

static uint64_t in_mib(Generations used)
{
    return (used.young_bytes + used.old_bytes) >> MIB_SHIFT;
}

static void write_collection(Thread *t, Writer *writer, const QueuedCollection *entry)
{
    const CollectionRecord *record = &entry->record;
    char message[LINE_BYTES / 4];
    snprintf(message, sizeof message,
             "GC(%" PRIu64 ") Pause %s (%s) %" PRIu64 "M->%" PRIu64 "M(%" PRIu64 "M) %.3fms",
             entry->serial, entry->is_full ? "Full" : "Young", history_cause_name(record->cause),
             in_mib(record->before), in_mib(record->after), entry->committed_bytes >> MIB_SHIFT,
             (double)(record->ended_at - record->started_at) / NS_PER_MS);
    for (size_t i = 0; i < writer->sink_count; i++)
        write_line(t, &writer->sinks[i], record->ended_at, message);
}

/* ---- The thread ---- */

static void run_writer(Thread *t, intptr_t argument)
{
    Writer *writer = (Writer *)argument;
    CollectionQueue *queue = &writer->queue;
    t->library.role = ROLE_UNSEEN;
    queue->reader = t;
    while (!exception_is_death(t)) {
        uint32_t seen = thread_wakeups(t);
        for (; queue->taken != queue->added && !exception_is_death(t); queue->taken++) {
            write_collection(t, writer, &queue->entries[queue->taken % QUEUE_DEPTH]);
            exception_catch(t);
        }
        thread_sleep(t, seen, NO_DEADLINE);
    }
    queue->reader = NULL;
}

void gc_log_start(Thread *t)
{
    const Options *options = t->isolate->options;
    if (!options->gc_log_count)
        return;
    size_t size = sizeof(Writer) + options->gc_log_count * sizeof(Sink);
    Writer *writer = ledger_malloc(t->isolate->resources.ledger, size);
    if (writer) {
        writer->queue.added = writer->queue.taken = writer->queue.serial = 0;
        writer->queue.reader = NULL;
        writer->sink_count = options->gc_log_count;
    }
    for (size_t i = 0; writer && i < writer->sink_count; i++) {
        const GcLog *log = &options->gc_logs[i];
        Sink *sink = &writer->sinks[i];
        *sink = (Sink){.log = log, .fd = log->file ? -1 : log->stream};
        if (log->file) {
            name_file(t, sink);
            begin_file(t, sink);
        }
        write_line(t, sink, clock_now(), "Using Atoll");
    }
    ThreadPlan plan = {.body = run_writer, .argument = (intptr_t)writer, .is_daemon = true};
    if (writer && threads_start(t->isolate, plan) == 0)
        history_set_queue(t->isolate->heap, &writer->queue);
    else
        report_warning(t, "cannot log collections: there is no room for another thread");
}

bool library_logs_to(const Isolate *isolate, int fd)
{
    const CollectionQueue *queue = history_queue(isolate->heap);
    const Writer *writer = queue ? CONTAINER_OF(queue, const Writer, queue) : NULL;
    for (size_t i = 0; writer && i < writer->sink_count; i++)
        if (writer->sinks[i].log->file && writer->sinks[i].fd == fd)
            return true;
    return false;
}

void gc_log_flush(Thread *t)
{
    const CollectionQueue *queue = t->isolate->heap ? history_queue(t->isolate->heap) : NULL;
    if (!queue || queue->reader == t)
        return;
    for (uint64_t wanted = queue->added; queue->taken < wanted;)
        if (!thread_sleep(t, thread_wakeups(t), clock_after(1, NS_PER_MS)))
            return;
}
