#include "host/lifecycle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/process_tree.h"
#include "classes/constraints.h"
#include "classes/divergence.h"
#include "classes/unload.h"
#include "gc/heap.h"
#include "host/confinement.h"
#include "host/hibernation.h"
#include "host/hibernator.h"
#include "host/options/parse.h"
#include "host/relief.h"
#include "host/snapshot/capture.h"
#include "host/snapshot/loaded.h"
#include "host/stuck.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "os/allowance.h"
#include "os/futex.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/library_agents.h"
#include "runtime/resources/caller.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/mappings.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/stdio.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/reaper.h"
#include "runtime/threads/scheduler.h"
#include "runtime/threads/threads.h"
#include "runtime/timing/recording.h"
#include "runtime/timing/records.h"
#include "runtime/timing/stacks.h"

/* What java exits with when it is asked to terminate. */
enum { TERMINATED_STATUS = 128 + SIGTERM };

enum { QUICK_RELEASE_BYTES = 8 << 20 };

/* Frees what an isolate needs only while it runs. */
static void free_resources(Isolate *isolate, Heap *heap, Ledger *ledger)
{
    hibernator_forget(isolate);
    rest_read_shelves(isolate);
    scheduler_share_release(isolate->resources.cpu_share);
    if (isolate->resources.child_group) /* The ledger reaps its leader. */
        process_kill_group(isolate->resources.child_group);
    ledger_destroy(ledger);
    mappings_destroy(isolate->resources.mappings);
    native_memory_destroy(&isolate->resources.native_memory);
    if (heap)
        heap_destroy(heap);
    stacks_settle(isolate);
    constraints_destroy(isolate);
    unload_all(&isolate->classes.list);
    divergence_destroy(isolate);
    compiled_isolate_ended(isolate);
    if (isolate->snapshot.origin)
        loaded_release(isolate->snapshot.origin);
    shelves_close(&isolate->resources.shelves);
    hibernator_note_end();
    intern_table_destroy(&isolate->strings);
    kernel_buffers_destroy(&isolate->resources.kernel_buffers);
    pid_close(&isolate->resources.pid);
    budget_close(isolate);
}

static void free_isolate(Isolate *isolate)
{
    if (isolate->template)
        template_release(isolate->template);
    stdio_destroy(isolate->resources.stdio);
    listeners_destroy(&isolate->resources.listeners);
    confinement_free(isolate->resources.confinement);
    records_destroy(isolate->records);
    recording_free_all(isolate);
    capture_dispose(isolate);
    options_free(isolate->options);
    free(isolate);
}

/* Frees an isolate that never had a thread. */
static void discard(Isolate *isolate)
{
    free_resources(isolate, NULL, isolate->resources.ledger);
    free_isolate(isolate);
}

/* False when out of memory. discard can free whatever has been made by then. */
static bool make_resources(Isolate *isolate)
{
    Resources *resources = &isolate->resources;
    const Options *options = isolate->options;
    const AtollLimits *limits = &options->spec.limits;
    bool is_hosted = isolate_is_hosted(isolate);
    bool keeps_records = is_hosted && !options->no_records;
    pid_open(&resources->pid, options);
    kernel_buffers_init(&resources->kernel_buffers);
    listeners_init(&resources->listeners);
    resources->cpu_share = is_hosted ? scheduler_share_new(limits->cpu_percent) : NULL;
    native_memory_init(&resources->native_memory, options);
    resources->ledger = ledger_new(isolate);
    resources->stdio = stdio_new(options);
    isolate->records = keeps_records ? records_new(isolate) : NULL;
    isolate->sampling.last_id = keeps_records ? 0 : ATOLL_PROFILE_OF_START;
    return capture_prepare(isolate) && resources->ledger && resources->stdio &&
           (!keeps_records || (isolate->records && recording_hold(isolate))) &&
           (resources->cpu_share || !is_hosted);
}

Isolate *lifecycle_new(const AtollSpec *spec, IsolateKind kind, AtollError *error)
{
    int64_t started_at = clock_now();
    const Options *options = options_parse(spec, kind, error);
    if (!options)
        return NULL;
    Isolate *isolate = malloc(sizeof *isolate);
    if (isolate) {
        *isolate = (Isolate){
            .options = options,
            .started_at = started_at,
            .life = {.lock = PTHREAD_MUTEX_INITIALIZER,
                     .status.main_at_ns = ATOLL_NEVER,
                     .kill_at = NO_DEADLINE,
                     .owners = 1},
            .threads.lock = PTHREAD_MUTEX_INITIALIZER,
            .monitors.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
            .classes = {.lock = PTHREAD_MUTEX_INITIALIZER, .is_verbose = options->verbose_class},
            .resources.shelves.lock = PTHREAD_MUTEX_INITIALIZER,
            .rest.lock = PTHREAD_MUTEX_INITIALIZER,
            .strings.lock = PTHREAD_MUTEX_INITIALIZER,
            .sampling.lock = PTHREAD_MUTEX_INITIALIZER,
            .library = {.lock = PTHREAD_MUTEX_INITIALIZER, .verbose_gc = options->verbose_gc},
        };
        AtollStatus *status = &isolate->life.status;
        strncpy(status->java_version, library_version(), sizeof status->java_version - 1);
        if (make_resources(isolate))
            return isolate;
        discard(isolate);
    } else {
        options_free(options);
    }
    snprintf(error->message, sizeof error->message, "out of memory");
    return NULL;
}

bool lifecycle_start(Isolate *isolate, ThreadBody *body, intptr_t argument, AtollError *error)
{
    int failure = isolate->resources.cpu_share ? scheduler_start() : 0;
    if (!failure)
        failure = threads_start(isolate, (ThreadPlan){.body = body, .argument = argument});
    if (failure) {
        snprintf(error->message, sizeof error->message, "cannot start a thread: %s",
                 allowance_cause(failure).text);
        discard(isolate);
    }
    return !failure;
}

static int64_t wall_deadline(const Isolate *isolate)
{
    uint32_t seconds = isolate->options->spec.limits.wall_seconds;
    return seconds ? isolate->started_at + seconds * NS_PER_SECOND : NO_DEADLINE;
}

void lifecycle_adopt_heap(Thread *t, const Template *template, Heap *heap)
{
    Isolate *isolate = t->isolate;
    heap_attach(heap, t);
    isolate->strings.inherited = template ? &template->strings : NULL;
    lock_acquire(&isolate->life.lock);
    isolate->template = template;
    isolate->heap = heap;
    lock_release(&isolate->life.lock);
    if (isolate_is_hosted(isolate))
        hibernator_watch(isolate);
    if (wall_deadline(isolate) != NO_DEADLINE)
        reaper_schedule(isolate, wall_deadline(isolate));
}

bool lifecycle_open_heap(Thread *t, const Template *template)
{
    Isolate *isolate = t->isolate;
    Heap *heap = template ? heap_create(isolate, &template->image, &template->classes)
                          : heap_create(isolate, NULL, NULL);
    if (!heap) {
        isolate_fail(isolate, "cannot reserve a heap: %s", allowance_cause(errno).text);
        if (template)
            template_release(template);
        return false;
    }
    if (template) {
        memcpy(isolate->roots, template->roots, sizeof isolate->roots);
        isolate->classes.loader_counts = template->loader_counts;
    }
    lifecycle_adopt_heap(t, template, heap);
    return true;
}

void atoll_isolate_stop(AtollIsolate *isolate, int64_t grace_ns)
{
    lock_acquire(&isolate->life.lock);
    bool runs_hooks = grace_ns > 0 && isolate->life.is_booted && !isolate->life.stop_requested;
    if (runs_hooks && !isolate->life.is_dying)
        isolate->life.has_run_short = false;
    isolate->life.stop_requested = true;
    int64_t deadline = isolate->life.is_booted ? clock_after(grace_ns, 1) : 0;
    if (!isolate->life.is_dying && deadline < isolate->life.kill_at) {
        isolate->life.kill_at = deadline;
        reaper_schedule(isolate, deadline);
    }
    lock_release(&isolate->life.lock);
    ThreadPlan hooks = {
        .body = library_request_exit, .argument = TERMINATED_STATUS, .is_daemon = true};
    if (runs_hooks && threads_request(isolate, hooks) == ENOMEM) {
        isolate->life.has_run_short = true;
        isolate_fail(isolate, "out of memory for the thread that runs its shutdown hooks");
    }
}

/* Fills in the figures that change while the isolate runs. The caller holds life.lock. */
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
    lock_acquire(&isolate->snapshot.lock);
    status->snapshot = isolate->snapshot.status;
    lock_release(&isolate->snapshot.lock);
    status->template_id =
        isolate->template && !status->snapshot.is_restored ? isolate->template->key_hash : 0;
    status->started_at_ns = isolate->started_at;
    status->heap_max_bytes = isolate->options->heap_bytes;
    status->metaspace_bytes = isolate->heap ? isolate->classes.metaspace_bytes : 0;
    status->native_bytes =
        isolate->resources.ledger ? ledger_allocated_bytes(isolate->resources.ledger) : 0;
    status->is_hibernated = isolate->heap && isolate->rest.is_hibernated;
    status->resident_bytes = isolate->heap ? hibernation_resident_bytes(isolate) : 0;
    status->hibernations = isolate->rest.hibernations;
    status->wakes = isolate->rest.wakes;
    threads_report(isolate, status);
    status->deadlocked_threads = isolate->deadlocks.threads;
    notice_list(isolate, status->limits_met, sizeof status->limits_met);
    status->classes_loaded = isolate->classes.loaded;
    status->classes_unloaded = isolate->classes.unloaded;
    status->wants_input = stdio_wants_input(isolate->resources.stdio);
    status->records_dropped = isolate->records ? records_dropped(isolate->records) : 0;
}

void atoll_isolate_status(AtollIsolate *isolate, AtollStatus *status)
{
    lock_acquire(&isolate->life.lock);
    *status = isolate->life.status;
    fill_status(isolate, status);
    lock_release(&isolate->life.lock);
}

/* Kills the isolate if its grace period or its wall-clock limit has passed. Returns when to check
 * again. The caller holds life.lock. */
static int64_t enforce(Isolate *isolate)
{
    int64_t now = clock_now();
    int64_t wall = wall_deadline(isolate);
    int64_t reminder = threads_remind(isolate);
    if (now >= isolate->life.kill_at) {
        isolate_begin_dying(isolate, ATOLL_STOPPED);
    } else if (now >= wall && isolate_begin_dying(isolate, ATOLL_FAILED)) {
        notice_met(isolate, MET_WALL, NULL);
        snprintf(isolate->life.status.reason, sizeof isolate->life.status.reason,
                 "it ran for longer than its limit of %u s (limits.wall_seconds)",
                 isolate->options->spec.limits.wall_seconds);
    }
    return isolate->life.is_dying ? reminder : MIN(reminder, MIN(wall, isolate->life.kill_at));
}

/* The isolate has no threads left. But a library's own threads may still use its buffers and
 * mappings, so what an isolate with native code holds is left to go with its process. */
static void dismantle(Isolate *isolate)
{
    lock_acquire(&isolate->life.lock);
    Heap *heap = isolate->heap;
    Ledger *ledger = isolate->resources.ledger;
    isolate->heap = NULL;
    isolate->resources.ledger = NULL;
    isolate->life.status.heap_used_bytes = isolate->life.status.heap_committed_bytes = 0;
    lock_release(&isolate->life.lock);
    library_stop_listening_for_tools(isolate);
    if (!isolate_has_native_code(isolate) || isolate->library.has_erased_libraries) {
        free_resources(isolate, heap, ledger);
        if (atoll_spec_borrows_process(&isolate->options->spec))
            caller_leave(isolate);
        return;
    }
    hibernator_forget(isolate);
    stacks_settle(isolate);
}

static bool is_large(const AtollStatus *status)
{
    return status->heap_committed_bytes + status->metaspace_bytes + status->native_bytes >=
           QUICK_RELEASE_BYTES;
}

static void *name_stacks(void *isolate)
{
    stacks_settle(isolate);
    return NULL;
}

/* Naming a large isolate's stacks takes about as long as freeing its heap, so they go side by side.
 */
static void *dismantle_aside(void *argument)
{
    Isolate *isolate = argument;
    bool needs_trim = is_large(&isolate->life.status);
    pthread_t namer;
    bool has_namer = needs_trim && atoll_thread_create(&namer, name_stacks, isolate) == 0;
    dismantle(isolate);
    if (has_namer)
        pthread_join(namer, NULL);
    if (needs_trim)
        relief_trim();
    threads_drop_user(isolate);
    return NULL;
}

/* Hands dismantling that may take long, or block, to a new thread, which counts in threads.users.
 * False if the reaper must do the dismantling itself. The caller holds life.lock. */
static bool delegate_dismantling(Isolate *isolate)
{
    /* Any isolate's end may push another program's classes or profiles out of their caches. */
    bool may_read_disk = page_files_bytes() != 0;
    if (!is_large(&isolate->life.status) && !isolate->resources.child_group && !may_read_disk &&
        !isolate_has_native_code(isolate) && !isolate->resources.mappings)
        return false;
    pthread_t thread;
    threads_add_user(isolate);
    bool is_started = atoll_thread_create(&thread, dismantle_aside, isolate) == 0;
    if (is_started)
        pthread_detach(thread);
    else
        threads_drop_user(isolate);
    return is_started;
}

/* Enforces the deadlines of an isolate that still has users, and gives it up if it is stuck. The
 * caller holds life.lock. */
static Fate watch(Isolate *isolate)
{
    int64_t next = enforce(isolate);
    if (next != NO_DEADLINE)
        reaper_schedule(isolate, next);
    if (!isolate->life.is_dying || isolate->life.has_ended || !stuck_give_up(isolate))
        return FATE_OPEN;
    isolate->life.owners++;
    return FATE_STUCK;
}

static Fate tend(Isolate *isolate)
{
    lock_acquire(&isolate->life.lock);
    bool has_users = threads_has_users(isolate);
    bool must_dismantle = !has_users && !isolate->life.is_dismantled;
    if (must_dismantle) {
        assert(isolate->life.is_dying);
        isolate->life.is_dismantled = true;
        fill_status(isolate, &isolate->life.status);
        threads_discard(isolate);
        has_users = delegate_dismantling(isolate);
        must_dismantle = !has_users;
    }
    Fate fate = has_users ? watch(isolate) : FATE_GONE;
    lock_release(&isolate->life.lock);
    if (must_dismantle)
        dismantle(isolate);
    return fate;
}

static void find_reason(const Isolate *isolate, AtollStatus *status)
{
    char said[sizeof status->reason];
    stdio_first_error(isolate->resources.stdio, said, sizeof said);
    for (char *end = strchr(said, '\0'); end > said && end[-1] == '\n';)
        *--end = '\0';
    bool has_failed = status->state == ATOLL_FAILED;
    bool is_unexplained = isolate->life.has_run_short && !*said;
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
    AtollStatus *status = &isolate->life.status;
    lock_acquire(&isolate->life.lock);
    status->state = isolate->life.outcome;
    status->has_freed_process = !threads_has_users(isolate) && isolate->life.has_freed_process;
    if (!*status->reason)
        find_reason(isolate, status);
    lock_release(&isolate->life.lock);
    futex_advance(&isolate->life.has_ended);
}

void lifecycle_disown(Isolate *isolate)
{
    if (--isolate->life.owners == 0)
        free_isolate(isolate);
}

int lifecycle_init(void (*notify)(void *host_context))
{
    return reaper_start((ReaperDuties){tend, conclude, lifecycle_disown, notify});
}

void atoll_isolate_join(AtollIsolate *isolate)
{
    while (!isolate->life.has_ended)
        futex_wait(&isolate->life.has_ended, 0, NO_DEADLINE);
}

void atoll_isolate_release(AtollIsolate *isolate)
{
    reaper_await_notified();
    assert(isolate->life.has_ended);
    lifecycle_disown(isolate);
}
