#include "admin/supervisor/captures.h"

#include "admin/store/reader.h"
#include "admin/store/sql.h"
#include "admin/supervisor/code_store.h"
#include "admin/supervisor/registry.h"
#include "admin/support/error.h"

#include <errno.h>
#include <sys/param.h>

/* How long a launch waits for a snapshot of another run. */
#define LONGEST_DELAY_NS (10 * NS_PER_SECOND)

/* A snapshot is dropped once so many runs in a row have crashed within this time. */
#define AT_ONCE_NS NS_PER_SECOND
enum { CRASHES_OF_A_BAD_SNAPSHOT = 2 };

static SnapshotCatalog *catalog_of(const Run *run)
{
    return &run->supervisor->captures.catalog;
}

/* ---- The note ---- */

/* text may be empty, for none. Returns whether that is a change. */
static bool set_cause(char **cause, const char *text)
{
    if (!strcmp(*cause ? *cause : "", text))
        return false;
    free(*cause);
    *cause = *text ? strdup(text) : NULL;
    return true;
}

static void save_note(Run *run)
{
    const char *cold = run->capture.why_not_restored;
    const char *unsaved = run->capture.why_not_saved;
    free(run->row.snapshot_note);
    if ((!cold && !unsaved) ||
        asprintf(&run->row.snapshot_note, "%s%s%s%s", cold ? cold : "", cold && unsaved ? "; " : "",
                 unsaved ? "no snapshot could be taken: " : "", unsaved ? unsaved : "") < 0)
        run->row.snapshot_note = NULL;
    registry_save(run->supervisor, run);
}

static void note_cold_start(Run *run, const char *cause)
{
    if (set_cause(&run->capture.why_not_restored, cause))
        save_note(run);
}

static void note_failure(Run *run, const char *cause)
{
    catalog_of(run)->figures.failures++;
    if (set_cause(&run->capture.why_not_saved, cause))
        save_note(run);
}

static void set_snapshot_id(Run *run, SnapshotId id)
{
    free(run->row.snapshot_id);
    run->row.snapshot_id = strdup(id.text);
}

/* ---- Launches that wait ---- */

/* A program that has a snapshot of its own waits only for a newer one of its own. */
static bool has_one_coming(const Run *run)
{
    const char *name = run->row.name;
    const Captures *captures = &run->supervisor->captures;
    for (const Run *other = LIST_FIRST(&captures->busy); other;
         other = LIST_NEXT(other, capture.link)) {
        if (!strcmp(other->capture.key, run->capture.key) &&
            (!name || (other->row.name && !strcmp(other->row.name, name)) ||
             !catalog_find_own(&captures->catalog, run->capture.key, name)))
            return true;
    }
    return false;
}

static void release_launches(Supervisor *supervisor, bool is_overdue)
{
    Captures *captures = &supervisor->captures;
    for (Run *run = TAILQ_FIRST(&captures->delayed), *next; run; run = next) {
        next = TAILQ_NEXT(run, capture.delay_link);
        if (!is_overdue && has_one_coming(run))
            continue;
        TAILQ_REMOVE(&captures->delayed, run, capture.delay_link);
        workers_post(supervisor->workers, &run->launch);
    }
    if (TAILQ_EMPTY(&captures->delayed))
        evtimer_del(captures->patience);
}

static void on_overdue(evutil_socket_t fd, short what, void *supervisor)
{
    (void)fd;
    (void)what;
    release_launches(supervisor, true);
}

bool captures_delay_launch(Run *run, void (*then)(WorkerTask *task))
{
    Captures *captures = &run->supervisor->captures;
    struct timeval patience = timeval_from_ns(LONGEST_DELAY_NS);
    if (!run->capture.key || run->capture.was_delayed || !has_one_coming(run) ||
        (TAILQ_EMPTY(&captures->delayed) && evtimer_add(captures->patience, &patience) != 0))
        return false;
    run->capture.was_delayed = true;
    run->launch = (WorkerTask){.done = then};
    TAILQ_INSERT_TAIL(&captures->delayed, run, capture.delay_link);
    return true;
}

static void update_busy(Run *run)
{
    RunCapture *capture = &run->capture;
    bool was_busy = capture->is_busy;
    capture->is_busy = capture->is_awaited || capture->is_saving;
    if (capture->is_busy && !was_busy) {
        LIST_INSERT_HEAD(&run->supervisor->captures.busy, run, capture.link);
    } else if (was_busy && !capture->is_busy) {
        LIST_REMOVE(run, capture.link);
        release_launches(run->supervisor, false);
    }
}

/* ---- Restoring ---- */

void captures_offer(Run *run)
{
    RunCapture *capture = &run->capture;
    if (!capture->key)
        return;
    const KeptSnapshot *snapshot = catalog_choose(catalog_of(run), capture->key, run->row.name);
    if (snapshot) {
        capture->offer = snapshot->label.id;
        capture->offer_run_id = snapshot->label.run_id;
    } else {
        note_cold_start(run, catalog_explain_lack(catalog_of(run), capture->key, run->row.name));
    }
}

static void withdraw_offer(Run *run, const char *cause)
{
    run->capture.offer = (SnapshotId){""};
    catalog_of(run)->figures.refusals++;
    note_cold_start(run, cause);
}

void captures_note_opening(Run *run, int error)
{
    static const char gone[] = "the file of its snapshot has gone";
    if (!error)
        return;
    KeptSnapshot *snapshot = catalog_find(catalog_of(run), run->capture.offer.text);
    if (snapshot && error == ENOENT)
        catalog_drop(catalog_of(run), snapshot, gone);
    AtollError cause;
    error_set(&cause, "its snapshot cannot be read: %s", strerror(error));
    withdraw_offer(run, error == ENOENT ? gone : cause.message);
}

static void note_restore(Run *run)
{
    SnapshotCatalog *catalog = catalog_of(run);
    KeptSnapshot *snapshot = catalog_find(catalog, run->capture.offer.text);
    if (snapshot)
        catalog_note_use(catalog, snapshot);
    catalog->figures.restores++;
    run->row.restored = true;
    run->row.restored_from = run->capture.offer_run_id;
    set_snapshot_id(run, run->capture.offer);
    registry_save(run->supervisor, run);
}

/* A run that takes its cell down may not have said that it was restored. */
void captures_note_end(Run *run)
{
    RunCapture *capture = &run->capture;
    const RunRow *row = &run->row;
    capture->is_awaited = false;
    update_busy(run);
    KeptSnapshot *snapshot = *capture->offer.text && !run->refused
                                 ? catalog_find(catalog_of(run), capture->offer.text)
                                 : NULL;
    if (!snapshot)
        return;
    bool is_unready = row->startup_ns == ATOLL_NEVER ||
                      (row->ready_ns == ATOLL_NEVER && (capture->was_ready || run->expects_ready));
    bool has_crashed_at_once = row->crashes && run->lasted_ns - run->queued_ns < AT_ONCE_NS;
    snapshot->crashes = has_crashed_at_once ? snapshot->crashes + 1 : 0;
    const char *loss = NULL;
    if (is_unready && (row->crashes || run->has_timed_out))
        loss = "its snapshot was dropped, since a run that resumed it failed before it was ready";
    else if (snapshot->crashes >= CRASHES_OF_A_BAD_SNAPSHOT)
        loss = "its snapshot was dropped, since the runs that resumed it kept crashing at once";
    if (!loss)
        return;
    log_line("%s: %s", run_label(run), loss);
    catalog_drop(catalog_of(run), snapshot, loss);
}

/* ---- Saving ---- */

/* On the worker. With no room, the VM only forgets the snapshot. */
static int fill(void *context, int fd)
{
    Run *run = context;
    SnapshotSave *save = &run->capture.save;
    int64_t room = fd < 0 ? 0 : snapshot_folder_room(run->supervisor->dir);
    int64_t allowance = MAX(save->budget - save->label.code_bytes, 0);
    int error = guest_save_snapshot(run->guest, fd, (uint64_t)MIN(room, allowance));
    save->is_over_budget = fd >= 0 && error == ENOSPC && allowance <= room;
    return error;
}

static void save_on_worker(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, capture.save.task);
    SnapshotSave *save = &run->capture.save;
    const DataDir *dir = run->supervisor->dir;
    Path code = code_store_folder(&(CodeStore){dir, run->row.program_id});
    if (save->is_kept)
        save->error = snapshot_folder_add(dir, &save->label, code.text, fill, run);
    else
        fill(run, -1);
}

static void note_unsaved(Run *run)
{
    const SnapshotSave *save = &run->capture.save;
    AtollError cause;
    if (save->is_over_budget)
        error_set(&cause, "it does not fit in max_snapshot_bytes, or on the disk");
    else if (save->error == ENOSPC)
        error_set(&cause, "the data directory's disk is too full");
    else if (save->error == ESRCH)
        error_set(&cause, "its cell has not handed it over");
    else
        error_set(&cause, "it cannot be written: %s", strerror(save->error));
    log_line("no snapshot of %s could be kept: %s", run_label(run), cause.message);
    note_failure(run, cause.message);
}

static void on_saved(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, capture.save.task);
    RunCapture *capture = &run->capture;
    SnapshotSave *save = &capture->save;
    if (save->is_kept && !save->error) {
        catalog_of(run)->figures.saves++;
        if (!run->row.restored)
            set_snapshot_id(run, save->label.id);
        catalog_add(catalog_of(run), &save->label);
        set_cause(&capture->why_not_saved, "");
        save_note(run);
    } else {
        snapshot_label_free(&save->label);
        if (save->is_kept)
            note_unsaved(run);
    }
    capture->is_saving = false;
    supervisor_notify(run);
}

static void begin_save(Run *run)
{
    RunCapture *capture = &run->capture;
    const RunRow *row = &run->row;
    SnapshotLabel label = {
        .key = strdup(capture->key),
        .name = row->name ? strdup(row->name) : NULL,
        .run_id = row->id,
        .run_created_at = strdup(row->created_at),
        .java_version = row->java_version ? strdup(row->java_version) : NULL,
    };
    bool is_labelled = label.key && label.run_created_at && (label.name || !row->name);
    if (!is_labelled)
        note_failure(run, "the server is out of memory");
    capture->save = (SnapshotSave){
        .task = {.work = save_on_worker, .done = on_saved},
        .label = label,
        .is_kept = is_labelled && !capture->is_forgone,
        .budget = catalog_of(run)->figures.budget,
    };
    capture->is_saving = true;
    workers_submit(run->supervisor->workers, LANE_SNAPSHOTS, &capture->save.task);
}

/* ---- Capturing ---- */

void captures_update(Run *run, const AtollSnapshotStatus *status)
{
    RunCapture *capture = &run->capture;
    if (!capture->key)
        return;
    if (*capture->offer.text && status->is_restored && !run->row.restored) {
        capture->was_ready = status->was_ready;
        note_restore(run);
    } else if (*capture->offer.text && *status->refusal) {
        withdraw_offer(run, status->refusal);
    }
    if (status->attempts != capture->attempts && *status->failure && !capture->is_forgone)
        note_failure(run, status->failure);
    capture->attempts = status->attempts;
    /* Each is tried once, so a save that cannot reach the VM is not repeated for ever. */
    if (status->has_unsaved && !capture->is_saving && capture->next_to_save <= status->attempts) {
        capture->next_to_save = status->attempts + 1;
        begin_save(run);
    }
    if (run->row.restored || (capture->attempts && !capture->is_saving))
        capture->is_awaited = false;
    update_busy(run);
}

void captures_begin(Run *run)
{
    RunCapture *capture = &run->capture;
    if (!capture->key || capture->was_ready || capture->is_forgone || run_is_leaving(run))
        return;
    guest_capture(run->guest);
    capture->is_awaited = !run->row.restored && (!capture->attempts || capture->is_saving);
    update_busy(run);
}

/* The VM takes what is captured from now on for a program that is ready, so none of it is kept. */
void captures_forgo(Run *run)
{
    RunCapture *capture = &run->capture;
    if (!capture->key || run->row.restored || capture->attempts || capture->is_forgone)
        return;
    capture->is_forgone = true;
    guest_capture(run->guest);
    note_failure(run, "it was not ready within ready.timeout_seconds");
}

/* ---- Life ---- */

bool captures_prepare(Run *run, const json_t *spec)
{
    return !spec_wants_snapshot(spec) || (run->capture.key = catalog_key(spec));
}

/* A database that has been lost or restored gives the ids of captured runs to others. */
static void check_run_ids(const SnapshotCatalog *catalog, sqlite3 *db)
{
    for (KeptSnapshot *each = TAILQ_FIRST(&catalog->kept); each; each = TAILQ_NEXT(each, link)) {
        int64_t is_known;
        if (!sql_integer(db, &is_known,
                         "SELECT 1 FROM main.isolates WHERE id = %lld AND created_at = %Q",
                         (long long)each->label.run_id, each->label.run_created_at) ||
            !is_known)
            each->label.run_id = ATOLL_NEVER;
    }
}

bool captures_open(Supervisor *supervisor)
{
    Captures *captures = &supervisor->captures;
    TAILQ_INIT(&captures->delayed);
    catalog_open(&captures->catalog, supervisor->dir, supervisor->workers, supervisor->tunables);
    captures->patience = evtimer_new(supervisor->base, on_overdue, supervisor);
    StoreReader *reader = reader_begin(supervisor->store, NULL, 0, NULL);
    if (!reader)
        return false;
    check_run_ids(&captures->catalog, reader_db(reader));
    reader_end(reader);
    return captures->patience != NULL;
}

void captures_free(Supervisor *supervisor)
{
    if (supervisor->captures.patience)
        event_free(supervisor->captures.patience);
    catalog_free(&supervisor->captures.catalog);
}
