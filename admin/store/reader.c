#include "admin/store/reader.h"

#include "admin/store/database.h"
#include "admin/store/functions.h"
#include "admin/store/sql.h"
#include "admin/store/state.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <string.h>

/* Opened at start-up, so that the server's descriptors stay level. More are opened on demand. */
enum { STANDING_READERS = 3, STEPS_BETWEEN_CHECKS = 10000, READ_BUSY_MS = 2000 };

/* Gives the table a twin in memory for queued rows, and hides both behind a view with the table's
 * name. The twin is usually empty; the view tests that once, to save a lookup for each row. */
static bool overlay_table(StoreReader *reader, TableId id)
{
    const StoreTable *table = &tables[id];
    const char *name = table->name;
    const char *first = table->columns[0].name;
    const char *last = table->columns[table->key_count - 1].name;
    return sql_run(reader->db,
                   "CREATE TABLE queued.%s AS SELECT * FROM main.%s WHERE 0;"
                   "CREATE UNIQUE INDEX queued.%s_key ON %s (%s, %s)",
                   name, name, name, name, first, last) &&
           sql_run(
               reader->db,
               "CREATE TEMP VIEW %s AS SELECT * FROM queued.%s UNION ALL"
               " SELECT * FROM main.%s m WHERE NOT EXISTS (SELECT 1 FROM queued.%s) OR NOT EXISTS"
               " (SELECT 1 FROM queued.%s q WHERE q.%s = m.%s AND q.%s = m.%s)",
               name, name, name, name, name, first, first, last, last);
}

static int is_cancelled(void *argument)
{
    const StoreReader *reader = argument;
    return reader->cancelled && atomic_load(reader->cancelled);
}

static void close_reader(StoreReader *reader)
{
    writes_finalize(&reader->writes);
    sqlite3_close(reader->db);
    free(reader);
}

static StoreReader *open_reader(Store *store, AtollError *error)
{
    StoreReader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        error_set(error, "out of memory");
        return NULL;
    }
    reader->store = store;
    bool ok =
        database_connect(store->path.text, &reader->db, store->is_exclusive) &&
        functions_register(reader->db) &&
        sqlite3_busy_timeout(reader->db, READ_BUSY_MS) == SQLITE_OK &&
        sql_run(
            reader->db,
            "PRAGMA cache_size = -256; PRAGMA temp_store = MEMORY; ATTACH ':memory:' AS queued");
    for (TableId table = 0; ok && table < TABLE_COUNT; table++)
        ok = overlay_table(reader, table);
    if (!ok || !writes_prepare(&reader->writes, reader->db, "queued")) {
        error_set(error, "%s", sqlite3_errmsg(reader->db));
        close_reader(reader);
        return NULL;
    }
    sqlite3_progress_handler(reader->db, STEPS_BETWEEN_CHECKS, is_cancelled, reader);
    return reader;
}

static void make_idle(StoreReader *reader)
{
    Store *store = reader->store;
    pthread_mutex_lock(&store->lock);
    reader->next = store->idle_readers;
    store->idle_readers = reader;
    pthread_mutex_unlock(&store->lock);
}

static StoreReader *take_idle(Store *store)
{
    pthread_mutex_lock(&store->lock);
    StoreReader *reader = store->idle_readers;
    if (reader)
        store->idle_readers = reader->next;
    pthread_mutex_unlock(&store->lock);
    return reader;
}

bool readers_open(Store *store, AtollError *error)
{
    for (int i = 0; i < STANDING_READERS; i++) {
        StoreReader *reader = open_reader(store, error);
        if (!reader)
            return false;
        reader->standing = true;
        make_idle(reader);
    }
    return true;
}

void readers_close(Store *store)
{
    for (StoreReader *reader; (reader = take_idle(store));)
        close_reader(reader);
}

/* The lock keeps the readers idle. Freeing their pages does not touch the disk. */
void readers_shrink(Store *store)
{
    pthread_mutex_lock(&store->lock);
    for (const StoreReader *reader = store->idle_readers; reader; reader = reader->next)
        sqlite3_db_release_memory(reader->db);
    pthread_mutex_unlock(&store->lock);
}

static bool in_scope(const Batch *batch, const ReadScope *scopes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (scopes[i].table == batch->table &&
            (scopes[i].owner_id == EVERY_OWNER || scopes[i].owner_id == batch->owner_id))
            return true;
    }
    return false;
}

bool reader_include(StoreReader *reader, const Batch *batch)
{
    reader->has_queued[batch->table] = true;
    return batch_write(batch, &reader->writes);
}

/* Runs before the first read of the database, so no row is missed: a row that has already left the
 * queue is committed before that read. */
static bool include_queued(StoreReader *reader, const ReadScope *scopes, size_t scope_count)
{
    Store *store = reader->store;
    size_t count = 0;
    pthread_mutex_lock(&store->lock);
    size_t capacity = 1;
    for (QueueId id = 0; id < QUEUE_COUNT; id++)
        capacity += store->queues[id].count;
    Batch **batches = reallocarray(NULL, capacity, sizeof(Batch *));
    for (QueueId id = 0; batches && id < QUEUE_COUNT; id++) {
        for (Batch *batch = store->queues[id].first; batch; batch = batch->next) {
            if (in_scope(batch, scopes, scope_count)) {
                batch_retain(batch);
                batches[count++] = batch;
            }
        }
    }
    pthread_mutex_unlock(&store->lock);

    bool ok = batches != NULL;
    memset(reader->has_queued, 0, sizeof reader->has_queued);
    for (size_t i = 0; i < count; i++) {
        ok = ok && reader_include(reader, batches[i]);
        batch_release(batches[i]);
    }
    free(batches);
    return ok;
}

StoreReader *reader_begin(Store *store, const ReadScope *scopes, size_t scope_count,
                          const atomic_bool *cancelled)
{
    AtollError unused;
    pthread_rwlock_rdlock(&store->connections_lock);
    StoreReader *reader = take_idle(store);
    if (!reader && !(reader = open_reader(store, &unused))) {
        pthread_rwlock_unlock(&store->connections_lock);
        return NULL;
    }
    if (!sql_run(reader->db, "BEGIN") || !include_queued(reader, scopes, scope_count)) {
        reader_end(reader);
        return NULL;
    }
    reader->cancelled = cancelled;
    return reader;
}

sqlite3 *reader_db(const StoreReader *reader)
{
    return reader->db;
}

const char *reader_schema(const StoreReader *reader, TableId table)
{
    return reader->has_queued[table] ? "temp" : "main";
}

void reader_end(StoreReader *reader)
{
    Store *store = reader->store;
    reader->cancelled = NULL;
    sql_run(reader->db, "ROLLBACK"); /* Also empties the tables of queued rows. */
    if (reader->standing)
        make_idle(reader);
    else
        close_reader(reader);
    pthread_rwlock_unlock(&store->connections_lock);
}
