#include "host/lifecycle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "classes/constraints.h"
#include "classes/unload.h"
#include "gc/heap.h"
#include "host/relief.h"
#include "host/stuck.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "os/allowance.h"
#include "os/futex.h"
#include "runtime/exception.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/mappings.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/stdio.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/reaper.h"
#include "runtime/threads/scheduler.h"
#include "runtime/threads/threads.h"
#include "runtime/timing/records.h"

/* What java exits with when it is asked to terminate. */
enum { TERMINATED_STATUS = 128 + SIGTERM };

enum { QUICK_RELEASE_BYTES = 8 << 20 };

/* Frees what an isolate needs only while it runs. */
static void free_resources(Isolate *isolate, Heap *heap, Ledger *ledger)
{
    scheduler_share_release(isolate->cpu_share);
    ledger_destroy(ledger);
    mappings_destroy(isolate->mappings);
    native_memory_destroy(&isolate->native_memory);
    if (heap)
        heap_destroy(heap);
    constraints_destroy(isolate);
    unload_all(&isolate->classes);
    compiled_isolate_ended(isolate);
    intern_table_destroy(&isolate->strings);
    pid_close(&isolate->pid);
    budget_close(isolate);
}

static void free_isolate(Isolate *isolate)
{
    if (isolate->template)
        template_release(isolate->template);
    stdio_destroy(isolate->stdio);
    records_destroy(isolate->records);
    options_destroy(&isolate->options);
    free(isolate);
}

Isolate *lifecycle_new(const AtollSpec *spec, bool is_template, AtollError *error)
{
    Isolate *isolate = calloc(1, sizeof *isolate);
    if (!isolate) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return NULL;
    }
    isolate->started_at = clock_now();
    if (!options_parse(&isolate->options, spec, error)) {
        free(isolate);
        return NULL;
    }
    isolate->is_template = is_template;
    isolate->owners = 1;
    isolate->kill_at = NO_DEADLINE;
    isolate->status.main_at_ns = ATOLL_NEVER;
    pthread_mutex_init(&isolate->lock, NULL);
    pthread_mutex_init(&isolate->class_lock, NULL);
    pthread_mutex_init(&isolate->strings.lock, NULL);
    pthread_mutex_init(&isolate->monitors.lock, NULL);

    bool keeps_records = !is_template && !spec->foreground && !isolate->options.no_records;
    bool is_hosted = !is_template && !spec->foreground;
    const AtollLimits *limits = &isolate->options.spec.limits;
    pid_open(&isolate->pid, is_hosted);
    isolate->cpu_share = is_hosted ? scheduler_share_new(limits->cpu_percent) : NULL;
    native_memory_init(&isolate->native_memory, is_hosted, limits->native_bytes);
    isolate->ledger = ledger_new(isolate);
    isolate->stdio = stdio_new(&isolate->options.spec);
    isolate->records = keeps_records ? records_new(isolate) : NULL;
    if (isolate->ledger && isolate->stdio && (isolate->records || !keeps_records) &&
        (isolate->cpu_share || !is_hosted))
        return isolate;
    snprintf(error->message, sizeof error->message, "out of memory");
    free_resources(isolate, NULL, isolate->ledger);
    free_isolate(isolate);
    return NULL;
}

bool lifecycle_start(Isolate *isolate, ThreadBody *body, intptr_t argument, AtollError *error)
{
    int failure = isolate->cpu_share ? scheduler_start() : 0;
    if (!failure)
        failure = threads_start(isolate, (ThreadPlan){.body = body, .argument = argument});
    if (failure) {
        snprintf(error->message, sizeof error->message, "cannot start a thread: %s",
                 allowance_cause(failure).text);
        free_resources(isolate, NULL, isolate->ledger);
        free_isolate(isolate);
    }
    return !failure;
}

static int64_t wall_deadline(const Isolate *isolate)
{
    uint32_t seconds = isolate->options.spec.limits.wall_seconds;
    return seconds ? isolate->started_at + seconds * NS_PER_SECOND : NO_DEADLINE;
}

bool lifecycle_open_heap(Thread *t, const Template *template)
{
    Isolate *isolate = t->isolate;
    pthread_mutex_lock(&isolate->lock);
    isolate->template = template;
    pthread_mutex_unlock(&isolate->lock);
    Heap *heap = heap_create(isolate);
    if (!heap) {
        isolate_fail(isolate, "cannot reserve a heap: %s", allowance_cause(errno).text);
        return false;
    }
    heap_attach(heap, t);
    if (template) {
        memcpy(isolate->roots, template->roots, sizeof isolate->roots);
        isolate->strings.inherited = &template->strings;
        isolate->loader_counts = template->loader_counts;
    }
    pthread_mutex_lock(&isolate->lock);
    isolate->heap = heap;
    pthread_mutex_unlock(&isolate->lock);
    if (wall_deadline(isolate) != NO_DEADLINE)
        reaper_schedule(isolate, wall_deadline(isolate));
    return true;
}

/* Under the isolate's lock. False if it had an outcome already. */
static bool begin_dying(Isolate *isolate, AtollState outcome)
{
    if (isolate->is_dying)
        return false;
    isolate->is_dying = true;
    isolate->outcome = outcome;
    isolate->alerted_at = clock_now();
    threads_alert(isolate, ATTENTION_DIE);
    reaper_schedule(isolate, isolate->alerted_at + REAPER_REMINDER_NS);
    return true;
}

void isolate_halt(Thread *t, int exit_code)
{
    Isolate *isolate = t->isolate;
    /* Nothing can end a thread that stays in native code, so the process does not wait for it. */
    if (isolate->options.spec.foreground && isolate->jni) {
        blocking_begin(t);
        exit(exit_code);
    }
    pthread_mutex_lock(&isolate->lock);
    bool never_started = isolate->status.state == ATOLL_STARTING && exit_code == 1;
    if (begin_dying(isolate, isolate->stop_requested ? ATOLL_STOPPED
                             : never_started         ? ATOLL_FAILED
                                                     : ATOLL_EXITED)) {
        isolate->status.has_exit_code = true;
        isolate->status.exit_code = exit_code & UINT8_MAX;
    }
    pthread_mutex_unlock(&isolate->lock);
    exception_raise_death(t);
}

void isolate_fail(Isolate *isolate, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    pthread_mutex_lock(&isolate->lock);
    if (begin_dying(isolate, ATOLL_FAILED))
        vsnprintf(isolate->status.reason, sizeof isolate->status.reason, format, args);
    pthread_mutex_unlock(&isolate->lock);
    va_end(args);
}

void isolate_mark_booted(Isolate *isolate)
{
    pthread_mutex_lock(&isolate->lock);
    isolate->is_booted = true;
    pthread_mutex_unlock(&isolate->lock);
}

void isolate_mark_running(Isolate *isolate)
{
    pthread_mutex_lock(&isolate->lock);
    isolate->status.state = ATOLL_RUNNING;
    isolate->status.main_at_ns = clock_now();
    pthread_mutex_unlock(&isolate->lock);
    reaper_notify(isolate);
}

void isolate_notify(Isolate *isolate)
{
    reaper_notify(isolate);
}

void atoll_isolate_stop(AtollIsolate *isolate, int64_t grace_ns)
{
    pthread_mutex_lock(&isolate->lock);
    bool runs_hooks = grace_ns > 0 && isolate->is_booted && !isolate->stop_requested;
    if (runs_hooks && !isolate->is_dying)
        isolate->has_run_short = false;
    isolate->stop_requested = true;
    int64_t deadline = isolate->is_booted ? clock_after(grace_ns, 1) : 0;
    if (!isolate->is_dying && deadline < isolate->kill_at) {
        isolate->kill_at = deadline;
        reaper_schedule(isolate, deadline);
    }
    pthread_mutex_unlock(&isolate->lock);
    ThreadPlan hooks = {
        .body = library_request_exit, .argument = TERMINATED_STATUS, .is_daemon = true};
    if (runs_hooks && threads_request(isolate, hooks) == ENOMEM) {
        isolate->has_run_short = true;
        isolate_fail(isolate, "out of memory for the thread that runs its shutdown hooks");
    }
}

/* Under the isolate's lock. */
static void fill_status(Isolate *isolate, AtollStatus *status)
{
    if (isolate->heap) {
        HeapUsage usage = heap_usage(isolate->heap);
        status->heap_used_bytes = usage.used_bytes;
        status->heap_committed_bytes = usage.committed_bytes;
        status->young_collections = usage.young_collections;
        status->young_pause_ns = usage.young_pause_ns;
        status->full_collections = usage.full_collections;
        status->full_pause_ns = usage.full_pause_ns;
    }
    status->template_id = isolate->template ? isolate->template->id : 0;
    status->heap_max_bytes = isolate->options.heap_bytes;
    status->metaspace_bytes = isolate->heap ? isolate->metaspace_bytes : 0;
    status->native_bytes = isolate->ledger ? ledger_allocated_bytes(isolate->ledger) : 0;
    status->threads = status->daemon_threads = 0;
    status->cpu_ns = (uint64_t)isolate->ended_cpu_ns;
    for (const Thread *thread = isolate->heap ? isolate->threads : NULL; thread;
         thread = thread->next) {
        status->threads += thread->is_launched;
        status->daemon_threads += thread->is_launched && thread->is_daemon;
        status->cpu_ns += (uint64_t)threads_cpu_ns(thread);
    }
    notice_list(isolate, status->limits_met, sizeof status->limits_met);
    status->peak_threads = isolate->peak_thread_count;
    status->threads_started = isolate->threads_started;
    status->classes_loaded = isolate->classes_loaded;
    status->classes_unloaded = isolate->classes_unloaded;
    status->wants_input = stdio_wants_input(isolate->stdio);
    status->records_dropped = isolate->records ? records_dropped(isolate->records) : 0;
}

void atoll_isolate_status(AtollIsolate *isolate, AtollStatus *status)
{
    pthread_mutex_lock(&isolate->lock);
    *status = isolate->status;
    fill_status(isolate, status);
    pthread_mutex_unlock(&isolate->lock);
}

/* Under the isolate's lock: acts on its deadlines, and says when to look again. */
static int64_t enforce(Isolate *isolate)
{
    int64_t now = clock_now();
    int64_t wall = wall_deadline(isolate);
    if (isolate->is_dying || isolate->unlaunched)
        threads_alert(isolate, isolate->is_dying ? ATTENTION_DIE : ATTENTION_LAUNCH);
    if (now >= isolate->kill_at) {
        begin_dying(isolate, ATOLL_STOPPED);
    } else if (now >= wall && begin_dying(isolate, ATOLL_FAILED)) {
        notice_met(isolate, MET_WALL, NULL);
        snprintf(isolate->status.reason, sizeof isolate->status.reason,
                 "it ran for longer than its limit of %u s (limits.wall_seconds)",
                 isolate->options.spec.limits.wall_seconds);
    }
    int64_t reminder = reaper_next_reminder(isolate->alerted_at, now);
    if (isolate->is_dying)
        return reminder;
    return MIN(MIN(wall, isolate->kill_at), isolate->unlaunched ? reminder : NO_DEADLINE);
}

/* The isolate has no threads left. */
static void dismantle(Isolate *isolate)
{
    pthread_mutex_lock(&isolate->lock);
    Heap *heap = isolate->heap;
    Ledger *ledger = isolate->ledger;
    isolate->heap = NULL;
    isolate->ledger = NULL;
    isolate->status.heap_used_bytes = isolate->status.heap_committed_bytes = 0;
    pthread_mutex_unlock(&isolate->lock);
    free_resources(isolate, heap, ledger);
}

static void *dismantle_aside(void *argument)
{
    Isolate *isolate = argument;
    dismantle(isolate);
    relief_trim();
    pthread_mutex_lock(&isolate->lock);
    isolate->users--;
    reaper_schedule(isolate, 0);
    pthread_mutex_unlock(&isolate->lock);
    return NULL;
}

/* Under the isolate's lock. What may take long, or block, is left to a thread of its own, which
 * counts as a user. False if the reaper must do it. */
static bool delegate_dismantling(Isolate *isolate)
{
    const AtollStatus *status = &isolate->status;
    uint64_t bytes = status->heap_committed_bytes + status->metaspace_bytes + status->native_bytes;
    if (bytes < QUICK_RELEASE_BYTES && !isolate->child_group && !isolate->jni && !isolate->mappings)
        return false;
    pthread_t thread;
    isolate->users = atoll_thread_create(&thread, dismantle_aside, isolate) == 0;
    if (isolate->users)
        pthread_detach(thread);
    return isolate->users;
}

/* Under the isolate's lock, while it has users. */
static Fate watch(Isolate *isolate)
{
    int64_t next = enforce(isolate);
    if (next != NO_DEADLINE)
        reaper_schedule(isolate, next);
    if (!isolate->is_dying || isolate->has_ended ||
        !stuck_give_up(isolate, clock_now() - isolate->alerted_at))
        return FATE_OPEN;
    isolate->owners++;
    return FATE_STUCK;
}

static Fate tend(Isolate *isolate)
{
    pthread_mutex_lock(&isolate->lock);
    bool must_dismantle = !isolate->users && !isolate->is_dismantled;
    if (must_dismantle) {
        assert(isolate->is_dying);
        isolate->is_dismantled = true;
        fill_status(isolate, &isolate->status);
        threads_discard(isolate);
        must_dismantle = !delegate_dismantling(isolate);
    }
    Fate fate = isolate->users ? watch(isolate) : FATE_GONE;
    pthread_mutex_unlock(&isolate->lock);
    if (must_dismantle)
        dismantle(isolate);
    return fate;
}

static void find_reason(const Isolate *isolate, AtollStatus *status)
{
    char said[sizeof status->reason];
    stdio_first_error(isolate->stdio, said, sizeof said);
    for (char *end = strchr(said, '\0'); end > said && end[-1] == '\n';)
        *--end = '\0';
    bool has_failed = status->state == ATOLL_FAILED;
    bool is_unexplained = isolate->has_run_short && !*said;
    if (is_unexplained && status->state == ATOLL_STOPPED && status->has_exit_code)
        strcpy(status->reason, "memory ran short while it shut down");
    else if (is_unexplained && (has_failed || status->exit_code))
        strcpy(status->reason, "it ran out of memory");
    else if (has_failed)
        snprintf(status->reason, sizeof status->reason, "%s",
                 *said ? said : "it ended before main; see its output");
}

static void conclude(Isolate *isolate)
{
    AtollStatus *status = &isolate->status;
    pthread_mutex_lock(&isolate->lock);
    status->state = isolate->outcome;
    if (!*status->reason)
        find_reason(isolate, status);
    pthread_mutex_unlock(&isolate->lock);
    futex_advance(&isolate->has_ended);
}

void lifecycle_disown(Isolate *isolate)
{
    if (--isolate->owners == 0)
        free_isolate(isolate);
}

int lifecycle_init(void (*notify)(void *host_context))
{
    return reaper_start((ReaperDuties){tend, conclude, lifecycle_disown, notify});
}

void atoll_isolate_join(AtollIsolate *isolate)
{
    while (!isolate->has_ended)
        futex_wait(&isolate->has_ended, 0, NO_DEADLINE);
}

void atoll_isolate_release(AtollIsolate *isolate)
{
    reaper_await_notified();
    assert(isolate->has_ended);
    lifecycle_disown(isolate);
}
