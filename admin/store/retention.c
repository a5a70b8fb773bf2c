#include "admin/store/retention.h"

#include "admin/store/sql.h"

#include <sys/param.h>

/* One step stays short, because new rows wait for it. */
enum { STEP_RUNS = 256, STEP_ROWS = 20000 };

static bool measure(Store *store, int64_t *size_bytes)
{
    return sql_integer(store->db, size_bytes,
                       "SELECT (page_count - freelist_count) * page_size"
                       " FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
}

/* Finds the run that is due next, or 0 if none is. */
static bool next_due(Store *store, const Tunables *tunables, int64_t *id)
{
    int64_t size_bytes;
    if (!measure(store, &size_bytes))
        return false;
    pthread_mutex_lock(&store->lock);
    store->status.size_bytes = size_bytes;
    /* A run that ended after the oldest batch was queued may still have rows in the queue, so it
     * must stay. */
    int64_t least_age_ns = queues_age_ns(store->queues);
    pthread_mutex_unlock(&store->lock);

    bool too_large = tunables->retention_bytes > 0 && size_bytes > tunables->retention_bytes;
    int64_t age_ns = tunables->retention_age_ns > 0 ? tunables->retention_age_ns : INT64_MAX;
    return sql_integer(store->db, id,
                       "SELECT id FROM isolates WHERE current = 0 AND ended_at < %Q"
                       " ORDER BY ended_at LIMIT 1",
                       timestamp_ago(too_large ? least_age_ns : MAX(age_ns, least_age_ns)).text);
}

static bool remove_run(sqlite3 *db, long long id)
{
    return sql_run(db,
                   "DELETE FROM classes WHERE owner_id = %lld;"
                   "DELETE FROM logs WHERE isolate_id = %lld;"
                   "DELETE FROM stacks WHERE isolate_id = %lld;"
                   "DELETE FROM profiles WHERE isolate_id = %lld;"
                   "DELETE FROM class_path WHERE isolate_id = %lld;"
                   "DELETE FROM isolates WHERE id = %lld",
                   id, id, id, id, id, id);
}

bool retention_step(Store *store, const Tunables *tunables, bool *more)
{
    sqlite3 *db = store->db;
    int64_t id;
    if (!next_due(store, tunables, &id))
        return false;
    if (!id)
        return true;

    int64_t removed[STEP_RUNS];
    size_t count = 0;
    int64_t last_change = sqlite3_total_changes64(db) + STEP_ROWS;
    if (!sql_run(db, "BEGIN IMMEDIATE"))
        return false;
    while (id && count < STEP_RUNS && sqlite3_total_changes64(db) < last_change) {
        removed[count++] = id;
        if (!remove_run(db, id) || !next_due(store, tunables, &id))
            return false;
    }
    if (!sql_run(db, "PRAGMA incremental_vacuum; COMMIT"))
        return false;
    for (size_t i = 0; i < count; i++)
        store->options.forgotten(store->options.context, removed[i]);
    *more = id != 0;
    return true;
}
