/* types.h: what passes between the store (store.h, reader.h) and its users.
 *
 * Store and StoreReader are opaque outside admin/store/. */
#ifndef ADMIN_STORE_TYPES_H
#define ADMIN_STORE_TYPES_H

#include "admin/support/data_dir.h"
#include "admin/support/task.h"
#include "config/settings.h"

typedef struct Store Store;
typedef struct StoreReader StoreReader;

typedef struct {
    const DataDir *dir;
    Workers *workers;
    Tunables tunables;
    /* Called on the writer's thread for each run that retention has removed. */
    void (*forgotten)(void *context, int64_t isolate_id);
    void *context;
} StoreOptions;

typedef struct StoreSync StoreSync;
struct StoreSync {
    WorkerTask task; /* Set task.done, which runs on the loop. */
    bool durable;    /* Whether the rows must also survive a power cut. */
    bool ok;         /* The result. After a failure the rows stay queued. */
    StoreSync *next;
};

typedef struct {
    char problem[256];     /* Why the last write failed; empty if it did not. */
    int64_t pending_bytes; /* Includes the next two. */
    int64_t queued_output_bytes;
    int64_t held_output_bytes;
    int64_t size_bytes;
    int64_t dropped_records;
    int64_t dropped_log_chunks;
    bool has_dropped_output; /* Since the current problem began. */
    bool overflowing;        /* So much is queued that no more isolates should be admitted. */
} StoreStatus;

#endif
