#include "admin/store/internal.h"

#include "admin/store/schema.h"
#include "admin/store/sql.h"
#include "admin/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Isolate rows are never dropped, so they may exceed max_pending_bytes by this much. */
#define OVERFLOW_BYTES (INT64_C(64) << 20)

/* While writes succeed, one start's records fit even if output takes all of max_pending_bytes. */
#define BURST_BYTES (INT64_C(16) << 20)

enum { OPEN_BUSY_MS = 5000, WRITE_BUSY_MS = 250 };

/* Without recursive_triggers, a row that is replaced would stay in isolate_counts. */
static const char recovery[] =
    "PRAGMA recursive_triggers = ON; PRAGMA temp_store = MEMORY;"
    "PRAGMA synchronous = FULL; PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 8388608;"
    "BEGIN IMMEDIATE;"
    "UPDATE isolates SET state = 'failed', reason = 'the server ended while it was running',"
    "  ended_at = %Q, heap_used_bytes = 0, threads = 0,"
    "  classes_loaded = (SELECT count(*) FROM classes WHERE owner_id = isolates.id)"
    "  WHERE state IN ('starting', 'running');"
    "DELETE FROM template_classes WHERE owner_id NOT IN"
    "  (SELECT template_id FROM isolates WHERE template_id IS NOT NULL);"
    "UPDATE id_reservation SET first_unused = first_unused + %d;"
    "COMMIT";

static bool prepare_database(Store *store)
{
    sqlite3 *db = store->db;
    if (!sql_run(db, recovery, timestamp_ago(0).text, ID_BLOCK) ||
        !sql_integer(db, &store->id_limit, "SELECT first_unused FROM id_reservation"))
        return false;
    store->next_id = store->id_limit - ID_BLOCK;
    if (!writes_prepare(&store->writes, db, "main"))
        return false;
    /* Keeps the chunks that hold the last ?2 bytes. */
    store->trim_log =
        sql_prepare(db, "DELETE FROM logs WHERE isolate_id = ?1 AND position <"
                        " (SELECT max(position) FROM logs WHERE isolate_id = ?1 AND position <="
                        "  (SELECT position + length(data) - ?2 FROM logs WHERE isolate_id = ?1"
                        "   ORDER BY position DESC LIMIT 1))");
    sqlite3_busy_timeout(db, WRITE_BUSY_MS);
    return store->trim_log != NULL;
}

static bool open_database(Store *store, AtollError *error)
{
    /* Specs hold secrets, and sqlite would create the file readable by all. */
    int fd = open(store->path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(error, "%s", strerror(errno));
    close(fd);

    if (sqlite3_open_v2(store->path.text, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        return error_set(error, "%s", sqlite3_errmsg(store->db));
    sqlite3_busy_timeout(store->db, OPEN_BUSY_MS);
    if (!schema_migrate(store->db, error))
        return false;
    if (!prepare_database(store))
        return error_set(error, "%s", sqlite3_errmsg(store->db));
    return readers_open(store, error);
}

static void free_store(Store *store)
{
    readers_close(store);
    writes_finalize(&store->writes);
    sqlite3_finalize(store->trim_log);
    sqlite3_close(store->db);
    for (QueueId id = 0; id < QUEUE_COUNT; id++)
        queue_remove(&store->queues[id], store->queues[id].count);
    free(store);
}

Store *store_open(const StoreOptions *options, AtollError *error)
{
    Store *store = calloc(1, sizeof *store);
    if (!store) {
        error_set(error, "out of memory");
        return NULL;
    }
    store->options = *options;
    snprintf(store->path.text, sizeof store->path.text, "%s", options->path);
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->wake, NULL);

    AtollError cause = {"cannot start its thread"};
    if (open_database(store, &cause) &&
        pthread_create(&store->writer, NULL, writer_run, store) == 0) {
        pthread_setname_np(store->writer, "atoll-store");
        return store;
    }
    error_set(error, "cannot open the database %s: %s", options->path, cause.message);
    free_store(store);
    return NULL;
}

void store_finish(Store *store)
{
    pthread_mutex_lock(&store->lock);
    queues_flush(store->queues);
    store->closing = true;
    pthread_mutex_unlock(&store->lock);
    pthread_cond_signal(&store->wake);
    pthread_join(store->writer, NULL);

    if (queues_bytes(store->queues) > 0)
        log_line("%lld bytes of history could not be written: %s",
                 (long long)queues_bytes(store->queues), store->status.problem);
    /* Hands back the unused ids. If this fails, the next server skips them. */
    sql_run(store->db, "UPDATE id_reservation SET first_unused = %lld", (long long)store->next_id);
}

void store_close(Store *store)
{
    store_finish(store);
    free_store(store);
}

void store_configure(Store *store, const Tunables *tunables)
{
    pthread_mutex_lock(&store->lock);
    store->options.tunables = *tunables;
    pthread_mutex_unlock(&store->lock);
}

int64_t store_new_id(Store *store)
{
    pthread_mutex_lock(&store->lock);
    int64_t id = store->next_id < store->id_limit ? store->next_id++ : 0;
    pthread_mutex_unlock(&store->lock);
    return id;
}

static int64_t pending_bytes(const Store *store)
{
    return queues_bytes(store->queues) + store->status.held_output_bytes;
}

bool store_add(Store *store, Batch *batch)
{
    StoreStatus *status = &store->status;
    pthread_mutex_lock(&store->lock);
    bool fits = batch->table != TABLE_CLASSES ||
                pending_bytes(store) - (*status->problem ? 0 : BURST_BYTES) <
                    store->options.tunables.max_pending_bytes;
    if (fits)
        queue_add(&store->queues[queue_for(batch->table)], batch);
    else
        status->dropped_records += (int64_t)batch->row_count;
    pthread_mutex_unlock(&store->lock);
    if (!fits)
        batch_release(batch);
    return fits;
}

void store_count_output(Store *store, int64_t held_bytes, int64_t dropped_chunks)
{
    pthread_mutex_lock(&store->lock);
    store->status.held_output_bytes += held_bytes;
    store->status.dropped_log_chunks += dropped_chunks;
    pthread_mutex_unlock(&store->lock);
}

void store_sync(Store *store, StoreSync *sync)
{
    pthread_mutex_lock(&store->lock);
    bool news = queues_flush(store->queues) || sync;
    if (sync) {
        sync->next = store->syncs;
        store->syncs = sync;
    }
    pthread_mutex_unlock(&store->lock);
    if (news)
        pthread_cond_signal(&store->wake);
}

void store_flush(Store *store)
{
    store_sync(store, NULL);
}

StoreStatus store_status(Store *store)
{
    pthread_mutex_lock(&store->lock);
    StoreStatus status = store->status;
    status.pending_bytes = pending_bytes(store);
    status.queued_output_bytes = store->queues[QUEUE_LOGS].bytes;
    /* While writes succeed, the other queues bound themselves. */
    int64_t backlog =
        *status.problem ? queues_bytes(store->queues) : store->queues[QUEUE_ISOLATES].bytes;
    status.overflowing = backlog - OVERFLOW_BYTES > store->options.tunables.max_pending_bytes;
    pthread_mutex_unlock(&store->lock);
    return status;
}
