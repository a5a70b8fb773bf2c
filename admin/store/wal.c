#include "admin/store/wal.h"

#include "admin/store/database.h"
#include "admin/support/error.h"

#include <sys/stat.h>

/* Twice the log's usual size. */
#define NOTICE_BYTES (INT64_C(16) << 20)

/* The log may grow this much larger than the database, which gives a backup the time to read the
 * database. */
#define SPARE_BYTES (INT64_C(48) << 20)

/* The time between attempts to empty the log, since each attempt waits for readers. */
#define PAUSE_NS NS_PER_SECOND

static int64_t file_size(const Store *store, const char *suffix)
{
    struct stat status;
    Path path = data_dir_path(store->options.dir, DATABASE_FILE "%s", suffix);
    return stat(path.text, &status) == 0 ? status.st_size : 0;
}

WalState wal_tend(Store *store)
{
    int64_t size = file_size(store, "-wal");
    if (size <= NOTICE_BYTES || !store->db)
        return WAL_FREE;
    WalState state = size > file_size(store, "") + SPARE_BYTES ? WAL_FULL : WAL_HELD;
    if (state == store->wal && clock_now_ns() < store->wal_attempt_ns + PAUSE_NS)
        return state;
    int result =
        sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    store->wal_attempt_ns = clock_now_ns();
    if (result != SQLITE_BUSY)
        return WAL_FREE;
    if (store->wal == WAL_FREE)
        log_line("a reader keeps a transaction open on %s, so its WAL has grown to %lld MiB",
                 store->path.text, (long long)size >> 20);
    return state;
}
