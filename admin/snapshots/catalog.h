/* catalog.h: the snapshots that the server keeps, within max_snapshot_bytes.
 *
 * There is at most one for each key and name. They are a cache: the folder (folder.h) is all that
 * lasts of them, and the VM judges whether one may be resumed. Files are removed by a worker, a
 * moment after their entries. Event loop only. */
#ifndef ADMIN_SNAPSHOTS_CATALOG_H
#define ADMIN_SNAPSHOTS_CATALOG_H

#include "admin/snapshots/folder.h"
#include "admin/support/task.h"
#include "config/settings.h"

#include <jansson.h>

typedef struct KeptSnapshot {
    TAILQ_ENTRY(KeptSnapshot) link;
    SnapshotLabel label;
    int crashes;      /* How many runs in a row have crashed as soon as they had resumed it. */
    const char *loss; /* Why it has gone, once it has. */
} KeptSnapshot;

typedef struct {
    int64_t count;
    int64_t bytes;
    int64_t budget;
    uint64_t saves; /* These count since the server started. */
    uint64_t failures;
    uint64_t restores;
    uint64_t refusals;
    uint64_t evictions;
} SnapshotFigures;

typedef struct {
    const DataDir *dir;
    Workers *workers;
    TAILQ_HEAD(KeptSnapshots, KeptSnapshot) kept; /* The last to be used comes first. */
    struct KeptSnapshots lost;                    /* The latest few, to explain a start with. */
    int lost_count;
    bool has_met_damage;
    int64_t default_budget;
    SnapshotFigures figures;
} SnapshotCatalog;

/* Reads the folder, and so waits. A catalog that is all zero may be freed too. */
void catalog_open(SnapshotCatalog *catalog, const DataDir *dir, Workers *workers,
                  const Tunables *tunables);
void catalog_free(SnapshotCatalog *catalog);

/* Follows a change of the setting. */
void catalog_configure(SnapshotCatalog *catalog, const Tunables *tunables);

/* The key of a normal spec, for free: equal for all that can resume one another's snapshots. NULL
 * if out of memory. Any thread may call. */
char *catalog_key(const json_t *spec);

/* These return NULL if there is none. A result is valid until the catalog next changes. A name may
 * be NULL. The last gives the program's own, or else the newest with its key. */
KeptSnapshot *catalog_find(const SnapshotCatalog *catalog, const char *id);
KeptSnapshot *catalog_find_own(const SnapshotCatalog *catalog, const char *key, const char *name);
KeptSnapshot *catalog_choose(const SnapshotCatalog *catalog, const char *key, const char *name);

/* Why catalog_choose has found none. */
const char *catalog_explain_lack(const SnapshotCatalog *catalog, const char *key, const char *name);

/* Enters a new snapshot in place of the one with its key and name, and evicts what no longer fits.
 * Takes the label's text. */
void catalog_add(SnapshotCatalog *catalog, SnapshotLabel *label);

void catalog_note_use(SnapshotCatalog *catalog, KeptSnapshot *snapshot);

/* loss is a constant for catalog_explain_lack to give; or NULL. */
void catalog_drop(SnapshotCatalog *catalog, KeptSnapshot *snapshot, const char *loss);

#endif
