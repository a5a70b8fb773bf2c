#include "host/snapshot/restore.h"

#include "host/lifecycle.h"
#include "host/snapshot/descriptors.h"
#include "host/snapshot/loaded.h"
#include "host/snapshot/memory.h"
#include "host/snapshot/moment.h"
#include "host/snapshot/renewal.h"
#include "host/snapshot/stacks.h"
#include "host/start.h"
#include "host/template.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/threads/blocking.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Locks and ports can be taken only in the isolate's own descriptor table, and if that fails, a
 * template can be mapped only from the host's. So a second thread, the *aide*, stays in the host's
 * table until the outcome is known. Meanwhile it checks the files, while the first thread loads the
 * snapshot. */
typedef struct {
    Thread *t;
    Archive archive;
    LoadedSnapshot *loaded;
    Heap *heap;
    Obstacle obstacle;

    pthread_t aide;
    sem_t checked;
    sem_t decided;
    int64_t checked_at;
    bool are_files_true;
    bool *is_due;
    OutBytes contents;
    Obstacle about_files;
    bool needs_template;
    bool has_template;
} Restoration;

static void await(sem_t *event)
{
    while (sem_wait(event) != 0)
        continue;
}

/* A pool does not test a connection that it has just used: HikariCP, for half a second. It would
 * hand out a closed one, and under load go on doing so. */
static void outwait_trust_in_connections(const Restoration *r)
{
    const SavedState *saved = &r->loaded->state.saved;
    int64_t left = saved->wall_ns + NS_PER_SECOND - clock_read(CLOCK_REALTIME);
    if (saved->was_client && left > 0 && left < NS_PER_SECOND &&
        !r->t->isolate->options->stress_snapshots)
        nanosleep(&(struct timespec){.tv_nsec = left}, NULL);
}

static bool check_files(Restoration *r)
{
    const FileList *files = &r->loaded->files;
    outwait_trust_in_connections(r);
    r->checked_at = clock_read(CLOCK_REALTIME);
    if (r->checked_at < r->loaded->state.saved.wall_ns)
        return obstruct(&r->about_files,
                        "the clock is behind the time at which the snapshot was taken");
    if (!files_check(r->t->isolate, files, r->is_due, &r->about_files))
        return false;
    return !memchr(r->is_due, true, files->count) ||
           archive_take(&r->archive, PART_CONTENTS, &r->contents, &r->about_files);
}

static void *assist(void *context)
{
    Restoration *r = context;
    r->are_files_true = check_files(r);
    sem_post(&r->checked);
    await(&r->decided);
    if (r->needs_template) {
        heap_destroy(r->heap);
        r->has_template = start_open_heap(r->t);
    }
    return NULL;
}

static void dismiss_aide(Restoration *r, bool needs_template)
{
    r->needs_template = needs_template;
    sem_post(&r->decided);
    pthread_join(r->aide, NULL);
}

static bool map_heap(Restoration *r)
{
    const LoadedSnapshot *loaded = r->loaded;
    if (!loaded_complete(r->loaded, &r->archive, &r->obstacle))
        return false;
    r->heap = heap_create(r->t->isolate, &loaded->image, &loaded->classes);
    return r->heap ||
           obstruct(&r->obstacle, "cannot reserve a heap: %s", allowance_cause(errno).text);
}

/* All that is done with the host's descriptors. If it succeeds, the aide is waiting. */
static bool prepare(Restoration *r)
{
    Isolate *isolate = r->t->isolate;
    if (!archive_open(&r->archive, isolate->snapshot.fd, &r->obstacle) ||
        !(r->loaded = loaded_open(&r->archive, &r->obstacle)))
        return false;
    isolate->snapshot.origin = r->loaded;
    r->is_due = calloc(r->loaded->files.count + 1UL, sizeof *r->is_due);
    bool has_aide = r->is_due && files_make_aliases(isolate, &r->loaded->files) &&
                    atoll_thread_create(&r->aide, assist, r) == 0;
    bool ok = has_aide ? map_heap(r) : obstruct(&r->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    loaded_end_mapping(r->loaded);
    if (!has_aide)
        return false;
    await(&r->checked);
    if (ok && r->are_files_true)
        return true;
    if (!r->are_files_true)
        r->obstacle = r->about_files;
    dismiss_aide(r, false);
    if (r->heap)
        heap_destroy(r->heap);
    return false;
}

static bool rebuild_outside(Restoration *r)
{
    const LoadedSnapshot *loaded = r->loaded;
    bool ok = files_replay(r->t, &loaded->files, r->is_due, r->contents.data, &r->obstacle) &&
              descriptors_rebuild(r->t, snapshot_part(&loaded->kept, PART_DESCRIPTORS),
                                  &loaded->files, r->checked_at, &r->obstacle);
    if (!ok)
        files_undo(r->t, &loaded->files, r->is_due);
    return ok;
}

static void refuse(Restoration *r)
{
    IsolateSnapshot *own = &r->t->isolate->snapshot;
    aliases_clear(&own->aliases);
    lock_acquire(&own->lock);
    memcpy(own->status.refusal, r->obstacle.text, sizeof own->status.refusal);
    lock_release(&own->lock);
    reaper_notify(r->t->isolate);
}

static void commit(Restoration *r)
{
    Isolate *isolate = r->t->isolate;
    const LoadedSnapshot *loaded = r->loaded;
    IsolateSnapshot *own = &isolate->snapshot;
    lock_acquire(&own->lock);
    own->status.is_restored = true;
    own->is_ready = own->status.was_ready = loaded->state.saved.was_ready;
    lock_release(&own->lock);
    own->has_chosen = true;
    own->gate.is_closed = false;
    template_retain(loaded->template);
    lifecycle_adopt_heap(r->t, loaded->template, r->heap);
    isolate->classes.saved_constraints = &loaded->constraints;
    isolate->tiering.seeds = loaded->seeds;
    for (uint32_t i = 0; i < loaded->shelf_count; i++)
        shelves_use(isolate, loaded->shelves[i].shelf, loaded->shelves[i].bytes);
    rest_read_shelves(isolate);
}

/* From here on there is no way back, but only a lack of memory or threads can fail. */
static bool rebuild_inside(Restoration *r, RestoredThreads *threads)
{
    Thread *t = r->t;
    const LoadedSnapshot *loaded = r->loaded;
    const Snapshot *kept = &loaded->kept;
    AddressRanges ranges = {0};
    int error = descriptors_listen(t, snapshot_part(kept, PART_DESCRIPTORS));
    obstruct(&r->obstacle, "%s", strerror(error ? error : ENOMEM));
    bool ok = !error && state_restore(t->isolate, &loaded->state, &loaded->classes) &&
              memory_restore(t, snapshot_part(kept, PART_MEMORY), &loaded->files, &ranges,
                             &r->obstacle) &&
              renewal_apply(t, snapshot_part(kept, PART_RENEWALS), &ranges) &&
              stacks_restore(t, snapshot_part(kept, PART_THREADS), loaded->numbered, &ranges,
                             threads, &r->obstacle);
    free(ranges.items);
    return ok;
}

static RestoreOutcome restore(Restoration *r, RestoredThreads *threads)
{
    Thread *t = r->t;
    IsolateSnapshot *own = &t->isolate->snapshot;
    bool is_prepared = prepare(r);
    close(own->fd);
    own->fd = 0;
    if (!is_prepared) {
        refuse(r);
        return RESTORE_REFUSED;
    }
    bool has_entered = start_enter(t);
    if (!has_entered || !rebuild_outside(r)) {
        refuse(r);
        dismiss_aide(r, true);
        return has_entered && r->has_template ? RESTORE_WITHDRAWN : RESTORE_OVER;
    }
    sem_post(&r->decided);
    commit(r);
    if (!rebuild_inside(r, threads))
        isolate_fail(t->isolate, "it cannot be restored: %s", r->obstacle.text);
    pthread_join(r->aide, NULL);
    return RESTORE_OVER;
}

RestoreOutcome restore_run(Thread *t)
{
    Isolate *isolate = t->isolate;
    Restoration r = {.t = t};
    RestoredThreads threads = {0};
    Journal *journal = isolate->snapshot.journal;
    sem_init(&r.checked, false, 0);
    sem_init(&r.decided, false, 0);
    isolate->snapshot.journal = NULL; /* What is done here is none of the program's doing. */
    RestoreOutcome outcome = restore(&r, &threads);
    isolate->snapshot.journal = journal;
    free(r.is_due);
    out_bytes_free(&r.contents);
    if (outcome != RESTORE_OVER) {
        if (r.loaded)
            loaded_release(r.loaded);
        isolate->snapshot.origin = NULL;
        return outcome;
    }
    if (!isolate->life.is_dying) {
        isolate_mark_booted(isolate);
        library_resume_isolate(t);
        exception_catch(t);
        isolate_mark_running(isolate);
    }
    stacks_launch(t, &threads);
    moment_note_boot(isolate);
    if (thread_poll(t))
        library_resume_thread(t, threads.own_stand);
    return RESTORE_OVER;
}
