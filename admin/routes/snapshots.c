#include "admin/routes/snapshots.h"

#include "admin/routes/query.h"

#include <errno.h>
#include <inttypes.h>

/* The key stays out of it, since it holds the spec's secrets. */
static json_t *snapshot_json(const SnapshotLabel *label)
{
    Timestamp created = timestamp_at(label->created_ns);
    Timestamp used = timestamp_at(label->used_ns);
    return json_pack("{ss so so so sI sI ss ss}", "id", label->id.text, "name",
                     json_text(label->name), "isolate_id",
                     label->run_id == ATOLL_NEVER ? json_null()
                                                  : json_sprintf("%" PRId64, label->run_id),
                     "java_version", json_text(label->java_version), "size_bytes",
                     (json_int_t)label->size_bytes, "code_bytes", (json_int_t)label->code_bytes,
                     "created_at", created.text, "used_at", used.text);
}

void route_list_snapshots(ApiCall *call)
{
    const SnapshotCatalog *catalog = &call->supervisor->captures.catalog;
    json_t *items = json_array();
    for (const KeptSnapshot *each = TAILQ_FIRST(&catalog->kept); each;
         each = TAILQ_NEXT(each, link))
        json_gather(&items, snapshot_json(&each->label));
    reply_page(call, items,
               json_pack("{sI sI}", "size_bytes", (json_int_t)catalog->figures.bytes, "max_bytes",
                         (json_int_t)catalog->figures.budget));
}

typedef struct {
    SnapshotId id;
    json_t *record;
} Deletion;

static void free_deletion(void *state)
{
    json_decref(((Deletion *)state)->record);
}

/* The catalog removes the files too, but the answer is to say that they have gone for good. */
static void remove_files(ApiCall *call)
{
    const Deletion *deletion = call->state;
    const DataDir *dir = call->supervisor->dir;
    if (snapshot_folder_remove(dir, deletion->id) &&
        (folder_sync(data_dir_path(dir, SNAPSHOT_FOLDER "/%s", deletion->id.text).text) ||
         errno == ENOENT))
        reply_json(call, 200, json_incref(deletion->record));
    else
        reply_problem(call, 503, "cannot delete the snapshot's files: %s", strerror(errno));
}

void route_delete_snapshot(ApiCall *call)
{
    SnapshotCatalog *catalog = &call->supervisor->captures.catalog;
    KeptSnapshot *snapshot = catalog_find(catalog, call->name);
    if (!snapshot) {
        reply_problem(call, 404, "no snapshot has the id %s", call->name);
        return;
    }
    Deletion *deletion = call_state(call, sizeof *deletion, free_deletion);
    if (!deletion)
        return;
    *deletion = (Deletion){snapshot->label.id, snapshot_json(&snapshot->label)};
    catalog_drop(catalog, snapshot, "its snapshot was deleted");
    call_work(call, LANE_FILES, remove_files, NULL);
}
