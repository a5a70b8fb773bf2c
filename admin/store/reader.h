/* reader.h: a consistent view of the history, for a worker thread.
 *
 * In a reader's SQL, the names of the tables in table.h stand for the stored
 * rows together with those that were included from the write queue. A read therefore never waits
 * for the writer, and misses nothing while the database is locked or the disk is full. */
#ifndef ADMIN_STORE_READER_H
#define ADMIN_STORE_READER_H

#include "admin/store/batch.h"
#include "admin/store/types.h"

#include <stdatomic.h>

enum { EVERY_OWNER = 0 };

/* Which queued rows a read needs: those of one table, for one isolate or template or for all. */
typedef struct {
    TableId table;
    int64_t owner_id;
} ReadScope;

/* Begins a read. Once *cancelled is set, its statements fail. NULL if out of memory. */
StoreReader *reader_begin(Store *store, const ReadScope *scopes, size_t scope_count,
                          const atomic_bool *cancelled);

/* Lets the read also see rows that have yet to be queued. False if out of memory. */
bool reader_include(StoreReader *reader, const Batch *batch);

sqlite3 *reader_db(const StoreReader *reader);

/* The schema in which to name a table for a long scan: that of the stored rows alone if the read
 * has included no others, since the view over both costs as much again. */
const char *reader_schema(const StoreReader *reader, TableId table);

/* Every statement must have been finalized. */
void reader_end(StoreReader *reader);

/* Open and close the readers that the store keeps ready. For admin/store/, while none is in use. */
bool readers_open(Store *store, AtollError *error);
void readers_close(Store *store);

/* Frees the cached pages of the readers that are not in use. */
void readers_shrink(Store *store);

#endif
