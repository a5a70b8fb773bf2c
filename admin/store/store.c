#include "admin/store/store.h"

#include "admin/store/connection.h"
#include "admin/store/database.h"
#include "admin/store/sql.h"
#include "admin/store/state.h"
#include "admin/store/writer.h"
#include "admin/support/error.h"
#include "admin/support/mark.h"

#include <stdlib.h>
#include <sys/param.h>

/* Isolate rows are never dropped, so they may exceed max_pending_bytes by this much. */
#define OVERFLOW_BYTES (INT64_C(64) << 20)

/* While writes succeed, class records may exceed max_pending_bytes by this much, so that one
 * program's start fits even if output has taken all the room. */
#define BURST_BYTES (INT64_C(16) << 20)

/* Reserves a block of ids. If the database cannot be written, a mark (support/mark.h) records the
 * reservation. If that fails too, there are no ids until the writer has reserved some. */
static bool reserve_ids(Store *store)
{
    const DataDir *dir = store->options.dir;
    if (!sql_integer(store->db, &store->next_id, "SELECT first_unused FROM id_reservation"))
        return false;
    int64_t marked = mark_highest(dir, MARK_IDS_BELOW);
    store->next_id = MAX(store->next_id, marked);
    store->id_limit = store->next_id + ID_BLOCK;
    store->has_failed = !sql_run(store->db, "UPDATE id_reservation SET first_unused = %lld",
                                 (long long)store->id_limit);
    if (store->has_failed && !mark_set(dir, MARK_IDS_BELOW, store->id_limit))
        store->id_limit = store->next_id;
    else
        mark_clear(dir, MARK_IDS_BELOW, marked);
    return true;
}

static bool open_database(Store *store, AtollError *error)
{
    if (!database_prepare(store->options.dir, error) || !connections_open(store, error))
        return false;
    if (!reserve_ids(store))
        return database_fail(store->db, error);
    /* Removes the classes of templates that no run refers to. If this fails, the next server tries
     * again. */
    sql_run(store->db, "DELETE FROM template_classes WHERE owner_id NOT IN"
                       " (SELECT template_id FROM isolates WHERE template_id IS NOT NULL)");
    return true;
}

static void free_store(Store *store)
{
    connections_close(store);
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
    store->path = data_dir_path(options->dir, DATABASE_FILE);
    pthread_rwlock_init(&store->connections_lock, NULL);
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->wake, NULL);

    AtollError cause = {"cannot start its thread"};
    if (open_database(store, &cause) &&
        atoll_thread_create(&store->writer, writer_run, store) == 0) {
        pthread_setname_np(store->writer, "atoll-store");
        return store;
    }
    error_set(error, "cannot open the database %s: %s", store->path.text, cause.message);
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
    bool may_drop = batch->table == TABLE_CLASSES || batch->table == TABLE_STACKS ||
                    batch->table == TABLE_PROFILES || batch->table == TABLE_CLASS_PATH;
    bool fits = !may_drop || pending_bytes(store) - (*status->problem ? 0 : BURST_BYTES) <
                                 store->options.tunables.max_pending_bytes;
    if (fits)
        queue_add(&store->queues[queue_for(batch->table)], batch);
    else if (batch->table == TABLE_CLASSES)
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
    store->status.has_dropped_output |= dropped_chunks > 0 && *store->status.problem;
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
    /* While writes succeed, logs and timings are limited elsewhere, so only isolate rows count. */
    int64_t backlog =
        *status.problem ? queues_bytes(store->queues) : store->queues[QUEUE_ISOLATES].bytes;
    status.overflowing = backlog - OVERFLOW_BYTES > store->options.tunables.max_pending_bytes;
    pthread_mutex_unlock(&store->lock);
    return status;
}
