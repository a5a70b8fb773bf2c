#include "admin/snapshots/catalog.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "base/container.h"

#include <sys/param.h>

#define MAX_DEFAULT_BUDGET (INT64_C(16) << 30)

enum { DEFAULT_BUDGET_DIVISOR = 4, MOST_LOST = 64 };

#define EACH_SNAPSHOT(snapshot, list)                                        \
    for (KeptSnapshot *snapshot = TAILQ_FIRST(list), *snapshot##_next;       \
         (snapshot) && (snapshot##_next = TAILQ_NEXT(snapshot, link), true); \
         (snapshot) = snapshot##_next)

/* ---- Keys ---- */

char *catalog_key(const json_t *spec)
{
    static const char *const ignored[] = {"name",     "ports",  "labels",       "restart",
                                          "priority", "update", "idle_seconds", "cell"};
    static const char *const ignored_of_rule[] = {"timeout_seconds", "interval_seconds",
                                                  "failures"};
    json_t *rest = json_deep_copy(spec);
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        json_object_del(rest, ignored[i]);
    for (size_t i = 0; i < sizeof ignored_of_rule / sizeof *ignored_of_rule; i++)
        json_object_del(json_object_get(rest, "ready"), ignored_of_rule[i]);
    char *key = rest ? json_dumps(rest, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    json_decref(rest);
    return key;
}

/* ---- Finding ---- */

static bool has_name(const KeptSnapshot *snapshot, const char *name)
{
    const char *own = snapshot->label.name;
    return own && name ? !strcmp(own, name) : own == name;
}

static bool has_key(const KeptSnapshot *snapshot, const char *key)
{
    return !strcmp(snapshot->label.key, key);
}

KeptSnapshot *catalog_find(const SnapshotCatalog *catalog, const char *id)
{
    EACH_SNAPSHOT (snapshot, &catalog->kept) {
        if (!strcmp(snapshot->label.id.text, id))
            return snapshot;
    }
    return NULL;
}

KeptSnapshot *catalog_find_own(const SnapshotCatalog *catalog, const char *key, const char *name)
{
    EACH_SNAPSHOT (snapshot, &catalog->kept) {
        if (has_name(snapshot, name) && has_key(snapshot, key))
            return snapshot;
    }
    return NULL;
}

KeptSnapshot *catalog_choose(const SnapshotCatalog *catalog, const char *key, const char *name)
{
    KeptSnapshot *newest = NULL;
    EACH_SNAPSHOT (snapshot, &catalog->kept) {
        if (!has_key(snapshot, key))
            continue;
        if (name && has_name(snapshot, name))
            return snapshot;
        if (!newest || snapshot->label.created_ns > newest->label.created_ns)
            newest = snapshot;
    }
    return newest;
}

const char *catalog_explain_lack(const SnapshotCatalog *catalog, const char *key, const char *name)
{
    EACH_SNAPSHOT (snapshot, &catalog->lost) {
        if (has_key(snapshot, key))
            return snapshot->loss;
    }
    EACH_SNAPSHOT (snapshot, &catalog->kept) {
        if (name && has_name(snapshot, name))
            return "its spec has changed since its snapshot was taken";
    }
    return catalog->has_met_damage
               ? "there is no snapshot of it, or that was damaged when the server started"
               : "there is no snapshot of it yet";
}

/* ---- The files ---- */

typedef struct {
    WorkerTask task;
    const DataDir *dir;
    SnapshotId id;
    bool removes;
} SnapshotChore;

static void do_chore(WorkerTask *task)
{
    SnapshotChore *chore = CONTAINER_OF(task, SnapshotChore, task);
    if (!chore->removes)
        snapshot_folder_touch(chore->dir, chore->id);
    else if (!snapshot_folder_remove(chore->dir, chore->id))
        log_line("cannot remove the snapshot %s: %m", chore->id.text);
    free(chore);
}

/* If memory runs out, the next server finds the files as they were. */
static void order_chore(const SnapshotCatalog *catalog, SnapshotId id, bool removes)
{
    SnapshotChore *chore = malloc(sizeof *chore);
    if (!chore)
        return;
    *chore = (SnapshotChore){{.work = do_chore}, catalog->dir, id, removes};
    workers_submit(catalog->workers, LANE_FILES, &chore->task);
}

/* ---- Changing ---- */

static void free_entry(KeptSnapshot *snapshot)
{
    snapshot_label_free(&snapshot->label);
    free(snapshot);
}

static void forget_loss(SnapshotCatalog *catalog, KeptSnapshot *snapshot)
{
    TAILQ_REMOVE(&catalog->lost, snapshot, link);
    catalog->lost_count--;
    free_entry(snapshot);
}

void catalog_drop(SnapshotCatalog *catalog, KeptSnapshot *snapshot, const char *loss)
{
    TAILQ_REMOVE(&catalog->kept, snapshot, link);
    catalog->figures.count--;
    catalog->figures.bytes -= snapshot->label.size_bytes + snapshot->label.code_bytes;
    order_chore(catalog, snapshot->label.id, true);
    if (!loss) {
        free_entry(snapshot);
        return;
    }
    if (catalog->lost_count == MOST_LOST)
        forget_loss(catalog, TAILQ_LAST(&catalog->lost, KeptSnapshots));
    snapshot->loss = loss;
    TAILQ_INSERT_HEAD(&catalog->lost, snapshot, link);
    catalog->lost_count++;
}

static void evict(SnapshotCatalog *catalog)
{
    for (; catalog->figures.bytes > catalog->figures.budget; catalog->figures.evictions++)
        catalog_drop(catalog, TAILQ_LAST(&catalog->kept, KeptSnapshots),
                     "its snapshot was removed to keep within max_snapshot_bytes");
}

static void enter(SnapshotCatalog *catalog, SnapshotLabel *label)
{
    KeptSnapshot *snapshot = malloc(sizeof *snapshot);
    if (!snapshot) {
        order_chore(catalog, label->id, true);
        snapshot_label_free(label);
        return;
    }
    *snapshot = (KeptSnapshot){.label = *label};
    catalog->figures.count++;
    catalog->figures.bytes += label->size_bytes + label->code_bytes;
    EACH_SNAPSHOT (other, &catalog->kept) {
        if (other->label.used_ns <= label->used_ns) {
            TAILQ_INSERT_BEFORE(other, snapshot, link);
            return;
        }
    }
    TAILQ_INSERT_TAIL(&catalog->kept, snapshot, link);
}

void catalog_add(SnapshotCatalog *catalog, SnapshotLabel *label)
{
    KeptSnapshot *replaced = catalog_find_own(catalog, label->key, label->name);
    if (replaced)
        catalog_drop(catalog, replaced, NULL);
    EACH_SNAPSHOT (snapshot, &catalog->lost) {
        if (has_key(snapshot, label->key))
            forget_loss(catalog, snapshot);
    }
    enter(catalog, label);
    evict(catalog);
}

void catalog_note_use(SnapshotCatalog *catalog, KeptSnapshot *snapshot)
{
    snapshot->label.used_ns = clock_epoch_ns();
    TAILQ_REMOVE(&catalog->kept, snapshot, link);
    TAILQ_INSERT_HEAD(&catalog->kept, snapshot, link);
    order_chore(catalog, snapshot->label.id, false);
}

/* ---- Life ---- */

/* A server that was killed may have left both a snapshot and the one that it replaces. */
static void take_found(void *context, SnapshotLabel *label)
{
    SnapshotCatalog *catalog = context;
    const KeptSnapshot *twin = catalog_find_own(catalog, label->key, label->name);
    SnapshotId older =
        twin && twin->label.created_ns < label->created_ns ? twin->label.id : label->id;
    bool has_twin = twin != NULL;
    enter(catalog, label);
    KeptSnapshot *replaced = has_twin ? catalog_find(catalog, older.text) : NULL;
    if (replaced)
        catalog_drop(catalog, replaced, NULL);
}

void catalog_open(SnapshotCatalog *catalog, const DataDir *dir, Workers *workers,
                  const Tunables *tunables)
{
    *catalog = (SnapshotCatalog){.dir = dir, .workers = workers};
    TAILQ_INIT(&catalog->kept);
    TAILQ_INIT(&catalog->lost);
    int damaged = snapshot_folder_scan(dir, take_found, catalog);
    catalog->has_met_damage = damaged > 0;
    if (damaged)
        log_line("removed %d damaged snapshot%s", damaged, damaged == 1 ? "" : "s");
    /* A disk that is full for the moment must not cost the snapshots that are on it. */
    int64_t share = snapshot_folder_room(dir) / DEFAULT_BUDGET_DIVISOR +
                    catalog->figures.bytes / DEFAULT_BUDGET_DIVISOR;
    catalog->default_budget = MIN(MAX(share, catalog->figures.bytes), MAX_DEFAULT_BUDGET);
    catalog_configure(catalog, tunables);
}

void catalog_configure(SnapshotCatalog *catalog, const Tunables *tunables)
{
    int64_t given = tunables->max_snapshot_bytes;
    catalog->figures.budget = given == SETTING_UNSET ? catalog->default_budget : given;
    evict(catalog);
}

void catalog_free(SnapshotCatalog *catalog)
{
    EACH_SNAPSHOT (snapshot, &catalog->kept)
        free_entry(snapshot);
    EACH_SNAPSHOT (snapshot, &catalog->lost)
        free_entry(snapshot);
}
