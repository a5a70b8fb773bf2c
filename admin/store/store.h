/* store.h: the history, in sqlite, written by one thread from a queue.
 *
 * The event loop queues rows and never waits. They are written after the next flush, each table's
 * in order, and no isolate row waits for logs or timings. While the database cannot be written they
 * stay queued and the writer keeps trying. Past max_pending_bytes, class records are dropped. Log
 * rows never are, so the caller must limit how many it queues. Readers (reader.h) see queued rows
 * as if they were stored. */
#ifndef ADMIN_STORE_STORE_H
#define ADMIN_STORE_STORE_H

#include "admin/store/batch.h"
#include "admin/store/types.h"

/* Opens or creates the database. A database that cannot be written for the moment is accepted.
 * Waits for the disk. */
Store *store_open(const StoreOptions *options, AtollError *error);

/* Writes what it can, waiting for the disk, and ends the writer. */
void store_finish(Store *store);

/* Finishes and frees the store. No reader may be open. */
void store_close(Store *store);

void store_configure(Store *store, const Tunables *tunables);

/* Returns an id that no server on this database has used or will use. Ids are reserved on disk in
 * large blocks; 0 means that the database has failed for so long that none is left. */
int64_t store_new_id(Store *store);

/* Takes the batch. False if it was dropped, which happens only to class records, their stacks,
 * profiles and class paths. Any thread may call this.
 * Isolate rows queued one straight after another reach the disk together or not at all. */
bool store_add(Store *store, Batch *batch);

/* Adds held_bytes, which may be negative, to the count of output that waits outside the queue, and
 * dropped_chunks to the count of dropped pieces. */
void store_count_output(Store *store, int64_t held_bytes, int64_t dropped_chunks);

/* Lets the writer have everything queued so far. */
void store_flush(Store *store);

/* Flushes, and reports once the isolate rows are written or an attempt has failed. */
void store_sync(Store *store, StoreSync *sync);

StoreStatus store_status(Store *store);

#endif
