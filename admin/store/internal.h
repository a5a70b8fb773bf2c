/* internal.h: what the files of the store share. Private to admin/store/. */
#ifndef ADMIN_STORE_INTERNAL_H
#define ADMIN_STORE_INTERNAL_H

#include "admin/store/queue.h"
#include "admin/store/reader.h"

#include <pthread.h>

enum { ID_BLOCK = 100000 };

typedef enum {
    WAL_FREE,
    WAL_HELD, /* By a reader, and it has grown. */
    WAL_FULL, /* So much that only what a client waits for may be written. */
} WalState;

struct Store {
    StoreOptions options; /* Its tunables change, under the lock. */
    Path path;

    /* The writer's own. */
    pthread_t writer;
    sqlite3 *db;
    Writes writes;
    sqlite3_stmt *trim_log;
    bool has_failed; /* The last write did. */
    WalState wal;
    int64_t wal_attempt_ns;

    /* Held for reading along with each reader, and for writing to renew the connections. */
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

/* connection.c: close them whether or not they could be opened. */
bool connections_open(Store *store, AtollError *error);
void connections_close(Store *store);

/* connection.c: lets other processes in again, once the disk has room and no reader is in use. */
void connections_renew(Store *store);

/* wal.c: empties the write-ahead log if it has grown, and returns its new state. */
WalState wal_tend(Store *store);

/* writer.c: the writer's thread, which ends once closing is set and it has written what it can. */
void *writer_run(void *argument);

/* retention.c: removes a few runs that are too old, or the oldest if the history is too large.
 * Sets *more if it should be called again soon. False on a database error. */
bool retention_step(Store *store, const Tunables *tunables, bool *more);

/* reader.c */
bool readers_open(Store *store, AtollError *error);
void readers_close(Store *store);

#endif
