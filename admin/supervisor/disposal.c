#include "admin/supervisor/disposal.h"

#include "admin/store/sql.h"
#include "admin/supervisor/artifacts.h"
#include "admin/supervisor/folders.h"
#include "admin/supervisor/registry.h"
#include "admin/support/mark.h"
#include "admin/support/removal.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRASH_PREFIX ".trash-"

/* How long one removal runs before the next gets a turn. */
#define TURN_NS (5 * NS_PER_MS)

/* ---- Removing ---- */

typedef struct {
    WorkerTask task;
    Supervisor *supervisor;
    Run *run;   /* Optional. */
    int64_t id; /* Of the run whose folder goes. */
    Release what;
    Removal removal; /* Owns its path. */
} Disposal;

static void on_disposed(WorkerTask *task)
{
    Disposal *disposal = CONTAINER_OF(task, Disposal, task);
    Run *run = disposal->run;
    removal_abandon(&disposal->removal);
    free((char *)disposal->removal.path);
    free(disposal);
    if (!run)
        return;
    run->releases--;
    run_tell_watchers(run);
    run_release(run);
}

static void take_turn(WorkerTask *task);

static void go_on(Disposal *disposal, bool is_over)
{
    Workers *workers = disposal->supervisor->workers;
    if (is_over) {
        disposal->task = (WorkerTask){.done = on_disposed};
        workers_post(workers, &disposal->task);
    } else {
        disposal->task = (WorkerTask){.work = take_turn};
        workers_submit(workers, LANE_TRASH, &disposal->task);
    }
}

/* A server that is shutting down leaves the rest of a large tree to the next server. */
static void take_turn(WorkerTask *task)
{
    Disposal *disposal = CONTAINER_OF(task, Disposal, task);
    go_on(disposal, removal_advance(&disposal->removal, TURN_NS) ||
                        atomic_load(&disposal->supervisor->is_leaving));
}

/* Returns the folder's new path, or NULL if it is gone. */
static char *move_to_trash(const DataDir *dir, const char *path)
{
    if (rmdir(path) == 0 || errno == ENOENT)
        return NULL;
    Path trash = data_dir_path(dir, "work/" TRASH_PREFIX "%" PRId64, clock_epoch_ns());
    if (rename(path, trash.text) == 0)
        return strdup(trash.text);
    remove_tree(path);
    return NULL;
}

static void move_away(WorkerTask *task)
{
    Disposal *disposal = CONTAINER_OF(task, Disposal, task);
    const DataDir *dir = disposal->supervisor->dir;
    const char *name = NULL;
    if (disposal->what & RELEASE_PROGRAM) {
        name = disposal->run->row.name;
        remove_tree(artifacts_kept_folder(dir, disposal->run->row.program_id).text);
    }
    Path path = folder_path(dir, name, disposal->id);
    if (name || disposal->what & RELEASE_RUN)
        disposal->removal.path = move_to_trash(dir, path.text);
    else
        rmdir(path.text);
    if (name)
        folder_sync(path.text);
    go_on(disposal, !disposal->removal.path);
}

/* If memory runs out, the folder is left for the next server's disposal_sweep. */
static Disposal *new_disposal(Supervisor *supervisor, int64_t id, Release what)
{
    Disposal *disposal = malloc(sizeof *disposal);
    if (disposal)
        *disposal = (Disposal){{.work = move_away}, supervisor, .id = id, .what = what};
    return disposal;
}

void disposal_release(Supervisor *supervisor, Run *run, Release what)
{
    Disposal *disposal = new_disposal(supervisor, run->row.id, what);
    if (!disposal)
        return;
    disposal->run = run_retain(run);
    run->releases++;
    workers_submit(supervisor->workers, LANE_FOLDERS, &disposal->task);
}

void disposal_forget(Supervisor *supervisor, int64_t id)
{
    Disposal *disposal = new_disposal(supervisor, id, RELEASE_RUN);
    if (disposal)
        workers_submit(supervisor->workers, LANE_FOLDERS, &disposal->task);
}

/* ---- Sweeping ---- */

typedef void Sweeper(Supervisor *supervisor, sqlite3 *db, const char *name, const char *path);

static bool program_has_ended(sqlite3 *db, int64_t program_id)
{
    int64_t is_current;
    return sql_integer(db, &is_current,
                       "SELECT 1 FROM main.isolates WHERE current = 1 AND program_id = %lld",
                       (long long)program_id) &&
           !is_current;
}

static bool has_verdict(sqlite3 *db, int64_t id)
{
    int64_t is_on_trial;
    return sql_integer(db, &is_on_trial,
                       "SELECT fallback IS NOT NULL FROM main.isolates WHERE id = %lld",
                       (long long)id) &&
           !is_on_trial;
}

static void sweep_root(Supervisor *supervisor, sqlite3 *db, const char *name, const char *path)
{
    (void)supervisor;
    int64_t unloaded = mark_number(name, MARK_UNLOADED);
    int64_t passed = mark_number(name, MARK_PASSED);
    if (starts_with(name, DRAFT_PREFIX) || (unloaded && program_has_ended(db, unloaded)) ||
        (passed && has_verdict(db, passed)))
        remove_tree(path);
}

static void sweep_artifact(Supervisor *supervisor, sqlite3 *db, const char *name, const char *path)
{
    (void)supervisor;
    bool is_kept = *name == '.' && looks_like_id(name + 1);
    if (starts_with(name, DRAFT_PREFIX) ||
        (is_kept && program_has_ended(db, strtoll(name + 1, NULL, 10))))
        remove_tree(path);
}

/* A run that was not unloaded keeps its files for as long as it is in the history. */
static void sweep_folder(Supervisor *supervisor, sqlite3 *db, const char *name, const char *path)
{
    int64_t stays;
    if (starts_with(name, TRASH_PREFIX) || starts_with(name, DRAFT_PREFIX)) {
        Disposal *disposal = new_disposal(supervisor, 0, RELEASE_RUN);
        if (disposal)
            go_on(disposal, !(disposal->removal.path = strdup(path)));
    } else if (!looks_like_id(name)) {
        if (!registry_find(supervisor, name))
            rmdir(path);
    } else if (rmdir(path) != 0 &&
               sql_integer(db, &stays,
                           "SELECT state != 'unloaded' FROM main.isolates WHERE id = %Q", name) &&
               !stays) {
        disposal_forget(supervisor, strtoll(name, NULL, 10));
    }
}

static void sweep(Supervisor *supervisor, sqlite3 *db, const char *area, Sweeper *sweeper)
{
    const DataDir *dir = supervisor->dir;
    TreeWalk *walk = walk_begin(data_dir_path(dir, "%s", area).text);
    for (WalkEntry entry; walk && walk_next(walk, &entry);)
        sweeper(supervisor, db, entry.name, data_dir_path(dir, "%s/%s", area, entry.name).text);
    walk_end(walk);
}

void disposal_sweep(Supervisor *supervisor, sqlite3 *db)
{
    sweep(supervisor, db, ".", sweep_root);
    sweep(supervisor, db, "artifacts", sweep_artifact);
    sweep(supervisor, db, "work", sweep_folder);
}
