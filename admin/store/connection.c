#include "admin/store/connection.h"

#include "admin/store/database.h"
#include "admin/store/reader.h"
#include "admin/store/sql.h"
#include "admin/support/error.h"

enum { WRITE_BUSY_MS = 250 };

/* Without recursive_triggers, a row that is replaced would stay in isolate_counts. */
static const char pragmas[] =
    "PRAGMA recursive_triggers = ON; PRAGMA temp_store = MEMORY;"
    "PRAGMA synchronous = FULL; PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 8388608";

static bool prepare_writer(Store *store)
{
    sqlite3 *db = store->db;
    if (!sql_run(db, pragmas) || !writes_prepare(&store->writes, db, "main"))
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

bool connections_open(Store *store, AtollError *error)
{
    if (!database_connect_first(store->path.text, &store->db, &store->is_exclusive) ||
        !prepare_writer(store))
        return database_fail(store->db, error);
    return readers_open(store, error);
}

void connections_close(Store *store)
{
    readers_close(store);
    writes_finalize(&store->writes);
    sqlite3_finalize(store->trim_log);
    sqlite3_close(store->db);
    store->writes = (Writes){0};
    store->trim_log = NULL;
    store->db = NULL;
}

void connections_renew(Store *store)
{
    bool is_due = !store->db || (store->is_exclusive && !store->has_failed);
    if (!is_due || pthread_rwlock_trywrlock(&store->connections_lock) != 0)
        return;
    AtollError error;
    connections_close(store);
    if (!connections_open(store, &error)) {
        log_line("cannot open %s again: %s", store->path.text, error.message);
        connections_close(store);
    }
    pthread_rwlock_unlock(&store->connections_lock);
}
