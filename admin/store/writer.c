#include "admin/store/writer.h"

#include "admin/store/connection.h"
#include "admin/store/reader.h"
#include "admin/store/retention.h"
#include "admin/store/sql.h"
#include "admin/store/wal.h"
#include "admin/support/error.h"

#include <string.h>

/* A transaction takes about this much from each queue. So a backlog drains piece by piece as disk
 * space allows, and the next isolate row does not wait behind all of it. */
static const size_t transaction_bytes[QUEUE_COUNT] = {
    [QUEUE_ISOLATES] = SIZE_MAX,
    [QUEUE_LOGS] = 2 << 20,
    [QUEUE_TIMINGS] = 1 << 20,
};

/* How often retention runs, and how often a failing database is tried again. */
#define UPKEEP_NS NS_PER_SECOND

/* How often the connections drop their cached pages. The kernel caches the same ones. */
#define SHRINK_NS (3 * NS_PER_SECOND)

/* What one pass of the writer has to do, read under the lock. */
typedef struct {
    Tunables tunables;
    StoreSync *syncs;
    size_t counts[QUEUE_COUNT]; /* Batches that it may write, from the front of each queue. */
    int64_t id_limit;           /* The reservation that a durable pass writes. */
    bool durable;
    bool closing;
} Pass;

static bool trim_log(Store *store, int64_t isolate_id, int64_t keep_bytes)
{
    sqlite3_bind_int64(store->trim_log, 1, isolate_id);
    sqlite3_bind_int64(store->trim_log, 2, keep_bytes);
    sqlite3_step(store->trim_log);
    return sqlite3_reset(store->trim_log) == SQLITE_OK;
}

/* Writes a queue's share of a transaction, and sets *count to the number of batches. It follows the
 * batches' links without the lock: they were set before the flush, and only this thread removes
 * batches. */
static bool write_share(Store *store, const Pass *pass, QueueId id, size_t *count)
{
    const Batch *batch = NULL;
    for (size_t bytes = 0; *count < pass->counts[id] && bytes < transaction_bytes[id]; ++*count) {
        batch = batch ? batch->next : store->queues[id].first;
        if (!batch_write(batch, &store->writes) ||
            (id == QUEUE_LOGS && !trim_log(store, batch->owner_id, pass->tunables.log_bytes)))
            return false;
        bytes += batch->size;
    }
    return true;
}

static bool write_transaction(Store *store, Pass *pass)
{
    if (!sql_run(store->db, "BEGIN IMMEDIATE"))
        return false;
    size_t counts[QUEUE_COUNT] = {0};
    for (QueueId id = 0; id < QUEUE_COUNT; id++) {
        if (!write_share(store, pass, id, &counts[id]))
            return false;
    }
    /* sqlite syncs its log only for a commit that writes something, so a durable pass always writes
     * this row. */
    if (pass->durable &&
        !sql_run(store->db, "REPLACE INTO id_reservation (rowid, first_unused) VALUES (1, %lld)",
                 (long long)pass->id_limit))
        return false;
    if (!sql_run(store->db, "COMMIT"))
        return false;
    pthread_mutex_lock(&store->lock);
    for (QueueId id = 0; id < QUEUE_COUNT; id++) {
        queue_remove(&store->queues[id], counts[id]);
        pass->counts[id] -= counts[id];
    }
    pthread_mutex_unlock(&store->lock);
    return true;
}

/* A pass writes one transaction, except that the last pass, at closing, goes on until all is
 * written. */
static bool write_pass(Store *store, Pass *pass)
{
    store->wal = wal_tend(store);
    if (store->wal == WAL_FULL && !pass->closing) {
        pass->counts[QUEUE_LOGS] = pass->counts[QUEUE_TIMINGS] = 0;
        if (!pass->durable)
            return true;
    }
    bool ok = sql_run(store->db, "PRAGMA synchronous = %s", pass->durable ? "FULL" : "NORMAL");
    do {
        ok = ok && write_transaction(store, pass);
    } while (ok && pass->closing && pass->counts[QUEUE_LOGS] + pass->counts[QUEUE_TIMINGS] > 0);
    return ok;
}

/* Publishes how the database is doing, and logs a change. */
static void report(Store *store, bool ok, int64_t id_limit)
{
    char problem[sizeof store->status.problem] = "";
    if (!ok) {
        int cause =
            sqlite3_errcode(store->db) == SQLITE_IOERR ? sqlite3_system_errno(store->db) : 0;
        snprintf(problem, sizeof problem, "%s%s%s", sqlite3_errmsg(store->db), cause ? ": " : "",
                 cause ? strerror(cause) : "");
        sql_run(store->db, "ROLLBACK");
    } else if (store->wal == WAL_FULL) {
        snprintf(
            problem, sizeof problem,
            "the WAL is at its limit, since a reader keeps a transaction open; end that reader");
    }
    store->has_failed = !ok;
    pthread_mutex_lock(&store->lock);
    bool changed = strcmp(problem, store->status.problem) != 0;
    memcpy(store->status.problem, problem, sizeof problem);
    store->status.has_dropped_output &= *problem != '\0';
    store->id_limit = id_limit;
    int64_t dropped = store->status.dropped_records;
    pthread_mutex_unlock(&store->lock);

    if (changed && !*problem)
        log_line("the history is being written again; %lld class records dropped in all",
                 (long long)dropped);
    else if (changed)
        log_line("cannot write the history to %s: %s; programs keep running", store->path.text,
                 problem);
}

static bool has_work(const Store *store)
{
    bool has_rows = false;
    for (QueueId id = 0; id < QUEUE_COUNT; id++)
        has_rows |= store->queues[id].flushed_count > 0;
    return store->closing || store->syncs || (has_rows && !*store->status.problem);
}

static Pass wait_for_pass(Store *store, int64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    pthread_mutex_lock(&store->lock);
    while (!has_work(store) &&
           pthread_cond_clockwait(&store->wake, &store->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool renew = store->id_limit - store->next_id < ID_BLOCK / 2;
    Pass pass = {
        .tunables = store->options.tunables,
        .syncs = store->syncs,
        .id_limit = renew ? store->next_id + ID_BLOCK : store->id_limit,
        /* After a failure, only a real write shows that the database works again. */
        .durable = renew || store->closing || store->has_failed,
        .closing = store->closing,
    };
    for (QueueId id = 0; id < QUEUE_COUNT; id++)
        pass.counts[id] = store->queues[id].flushed_count;
    store->syncs = NULL;
    pthread_mutex_unlock(&store->lock);
    for (const StoreSync *sync = pass.syncs; sync; sync = sync->next)
        pass.durable |= sync->durable;
    return pass;
}

static void answer_syncs(Store *store, StoreSync *sync, bool ok)
{
    for (StoreSync *next; sync; sync = next) {
        next = sync->next;
        sync->ok = ok;
        workers_post(store->options.workers, &sync->task);
    }
}

static void shrink_caches(Store *store)
{
    if (clock_now_ns() < store->shrink_at_ns || !store->db)
        return;
    sqlite3_db_release_memory(store->db);
    readers_shrink(store);
    store->shrink_at_ns = clock_now_ns() + SHRINK_NS;
}

void *writer_run(void *argument)
{
    Store *store = argument;
    int64_t upkeep_at = 0;
    for (;;) {
        Pass pass = wait_for_pass(store, upkeep_at);
        bool ok = write_pass(store, &pass);
        report(store, ok, ok ? pass.id_limit : store->id_limit);
        answer_syncs(store, pass.syncs, ok);
        if (pass.closing)
            return NULL;
        if (clock_now_ns() < upkeep_at)
            continue;
        /* Retention is tried even after a failed write, since it may free the space that was
         * missing. */
        bool more = false;
        if (store->wal != WAL_FULL && !retention_step(store, &pass.tunables, &more))
            report(store, false, store->id_limit);
        connections_renew(store);
        shrink_caches(store);
        upkeep_at = more ? 0 : clock_now_ns() + UPKEEP_NS;
    }
}
