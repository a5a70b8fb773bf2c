/* state.h: the insides of the store and its readers, and which thread may use each part.
 *
 * Private to admin/store/. */
#ifndef ADMIN_STORE_STATE_H
#define ADMIN_STORE_STATE_H

#include "admin/store/queue.h"
#include "admin/store/types.h"

#include <pthread.h>
#include <stdatomic.h>

enum { ID_BLOCK = 100000 };

typedef enum {
    WAL_FREE,
    WAL_HELD, /* A reader keeps the log from being emptied, and the log has grown. */
    WAL_FULL, /* The log is so large that only rows that a client waits for may be written. */
} WalState;

struct StoreReader {
    Store *store;
    StoreReader *next;
    sqlite3 *db;
    Writes writes;
    const atomic_bool *cancelled;
    bool has_queued[TABLE_COUNT]; /* This read has included rows of that table from the queue. */
    bool standing;
};

struct Store {
    StoreOptions options; /* Its tunables change, under the lock. */
    Path path;

    /* The writer's own. */
    pthread_t writer;
    sqlite3 *db;
    Writes writes;
    sqlite3_stmt *trim_log;
    bool has_failed; /* Whether the last write failed. */
    WalState wal;
    int64_t wal_attempt_ns;
    int64_t shrink_at_ns;

    /* Read-locked while a reader is in use, and write-locked to renew the connections. */
    pthread_rwlock_t connections_lock;
    bool is_exclusive; /* See database.h. */

    /* The lock guards the rest, and is never held while waiting for the disk. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    Queue queues[QUEUE_COUNT];
    StoreSync *syncs;
    int64_t next_id;
    int64_t id_limit; /* Ids below it are reserved on disk. */
    StoreStatus status;
    bool closing;
    StoreReader *idle_readers;
};

#endif
