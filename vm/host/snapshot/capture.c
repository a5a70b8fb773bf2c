#include "host/snapshot/capture.h"

#include "classes/constraints.h"
#include "gc/heap.h"
#include "gc/survey.h"
#include "host/relief.h"
#include "host/snapshot/descriptors.h"
#include "host/snapshot/heap_image.h"
#include "host/snapshot/loaded.h"
#include "host/snapshot/memory.h"
#include "host/snapshot/stacks.h"
#include "host/snapshot/state.h"
#include "interp/compiled.h"
#include "os/lock.h"
#include "runtime/resources/ledger.h"
#include "runtime/threads/blocking.h"
#include "runtime/variants.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define PATIENCE_NS (5 * NS_PER_SECOND)
#define LONGEST_INTERVAL_NS (50 * NS_PER_MS)

/* ---- What lasts ---- */

static const char *lasting_obstacle(const Isolate *isolate)
{
    const Options *options = isolate->options;
    if (options_allow_foreign_code(options))
        return "it may load native code (allow.jni), whose state Atoll does not know";
    if (options_have_caller(options))
        return "it is a command";
    if (isolate_has_diverged(isolate))
        return "an agent changes its classes";
    if (options->stress_collector)
        return "it runs with -Xgc:stress";
    if (isolate->library.changed_flags)
        return "it has changed a flag of the VM";
    if (isolate->classes.has_lost_constraints)
        return NO_MEMORY_FOR_SNAPSHOT;
    return journal_obstacle(isolate->snapshot.journal);
}

bool capture_prepare(Isolate *isolate)
{
    const Options *options = isolate->options;
    const AtollSnapshotPlan *plan = &options->spec.snapshot;
    IsolateSnapshot *own = &isolate->snapshot;
    pthread_mutex_init(&own->lock, NULL);
    pthread_mutex_init(&own->gate.lock, NULL);
    if (!plan->is_wanted || !isolate_is_hosted(isolate) || lasting_obstacle(isolate))
        return true;
    own->gate.is_closed = !options->stress_snapshots;
    own->fd = plan->fd ? fcntl(plan->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : 0;
    own->journal = journal_new();
    return own->fd >= 0 && own->journal;
}

static void free_snapshot(Snapshot *snapshot)
{
    if (snapshot)
        snapshot_empty(snapshot);
    free(snapshot);
}

void capture_dispose(Isolate *isolate)
{
    IsolateSnapshot *own = &isolate->snapshot;
    if (own->fd > 0)
        close(own->fd);
    journal_destroy(own->journal);
    aliases_clear(&own->aliases);
    gate_destroy(&own->gate);
    free_snapshot(own->unsaved);
}

/* ---- One attempt ---- */

typedef struct {
    SnapshotDraft draft;
    bool is_done;
} Attempt;

static void conclude(Isolate *isolate, Snapshot *snapshot, const char *failure)
{
    IsolateSnapshot *own = &isolate->snapshot;
    lock_acquire(&own->lock);
    Snapshot *older = snapshot ? own->unsaved : NULL;
    own->unsaved = snapshot ? snapshot : own->unsaved;
    own->status.has_unsaved = own->unsaved != NULL;
    own->status.attempts++;
    snprintf(own->status.failure, sizeof own->status.failure, "%s", failure);
    lock_release(&own->lock);
    free_snapshot(older);
    reaper_notify(isolate);
}

void capture_give_up(Isolate *isolate, const char *reason)
{
    conclude(isolate, NULL, reason);
}

static bool is_whole(const SnapshotDraft *draft)
{
    for (SnapshotPart part = 0; part < PART_COUNT; part++)
        if (draft_part(draft, part)->has_failed)
            return obstruct(draft->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    return true;
}

/* The heap has just been collected. */
static void copy_isolate(Thread *t, void *context)
{
    Attempt *attempt = context;
    SnapshotDraft *draft = &attempt->draft;
    Isolate *isolate = t->isolate;
    manifest_open(&draft->manifest, draft_part(draft, PART_CLASSES),
                  draft_part(draft, PART_CLASS_FILES));
    heap_copy_begin(draft);
    if (!is_whole(draft) || !stacks_save(draft) || !heap_copy_finish(draft))
        return;
    constraints_save(isolate, &draft->manifest, draft_part(draft, PART_CONSTRAINTS));
    compiled_save_profiles(isolate, &draft->manifest, draft_part(draft, PART_PROFILES));
    state_save(draft);
    attempt->is_done = is_whole(draft);
    if (attempt->is_done)
        conclude(isolate, draft->snapshot, "");
    if (attempt->is_done && isolate->options->stress_snapshots)
        isolate_end_with(isolate, CAPTURED_EXIT_CODE);
}

static bool is_allowed(Isolate *isolate, Obstacle *obstacle)
{
    const IsolateSnapshot *own = &isolate->snapshot;
    const char *lasting = lasting_obstacle(isolate);
    if (lasting)
        return obstruct(obstacle, "%s", lasting);
    if (!own->gate.is_closed && !own->has_chosen && !isolate->options->stress_snapshots)
        return obstruct(obstacle, "clients could not be kept waiting until it was ready");
    size_t bytes = heap_usage(isolate->heap).used_bytes + isolate->classes.metaspace_bytes +
                   ledger_allocated_bytes(isolate->resources.ledger);
    return budget_permits(isolate, bytes) || obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
}

static bool attempt_once(Thread *t, Obstacle *obstacle)
{
    Attempt attempt = {.draft = {t, calloc(1, sizeof(Snapshot)), .obstacle = obstacle}};
    SnapshotDraft *draft = &attempt.draft;
    if (!draft->snapshot)
        return obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
    safepoint_begin(t);
    if (is_allowed(t->isolate, obstacle) && stacks_are_ready(draft) && descriptors_survey(draft) &&
        memory_survey(draft) && files_survey(draft))
        survey_and_resume(t, true, copy_isolate, &attempt);
    else
        safepoint_end(t);
    draft_dispose(draft);
    if (!attempt.is_done)
        free_snapshot(draft->snapshot);
    return attempt.is_done;
}

bool capture_now(Thread *t, Obstacle *obstacle)
{
    int64_t began_at = clock_now();
    while (!attempt_once(t, obstacle)) {
        int64_t spent_ns = clock_now() - began_at;
        if (!obstacle->is_passing || spent_ns > PATIENCE_NS) {
            capture_give_up(t->isolate, obstacle->text);
            return false;
        }
        if (!thread_sleep(t, thread_wakeups(t),
                          clock_after(1, MIN(NS_PER_MS + spent_ns / 8, LONGEST_INTERVAL_NS))))
            return false;
    }
    return thread_poll(t);
}

/* ---- Saving ---- */

/* So that the first restore is as quick as any later one. */
static void preload(int fd)
{
    Archive archive;
    Obstacle unused;
    LoadedSnapshot *loaded = budget_is_near() || !archive_open(&archive, fd, &unused)
                                 ? NULL
                                 : loaded_open(&archive, &unused);
    if (!loaded)
        return;
    loaded_complete(loaded, &archive, &unused);
    loaded_end_mapping(loaded);
    loaded_release(loaded);
}

int atoll_isolate_save_snapshot(AtollIsolate *isolate, int fd, uint64_t max_bytes)
{
    IsolateSnapshot *own = &isolate->snapshot;
    lock_acquire(&own->lock);
    Snapshot *snapshot = own->unsaved;
    own->unsaved = NULL;
    own->status.has_unsaved = false;
    lock_release(&own->lock);
    int error = snapshot ? archive_write(snapshot, fd, max_bytes) : ENOENT;
    free_snapshot(snapshot);
    if (!error)
        preload(fd);
    relief_trim();
    return error;
}
