/* batch.h: rows of one table and one owner, copied flat so that they can wait to be written.
 *
 * One thread fills a batch. Once queued it does not change, and the writer and readers share it. */
#ifndef ADMIN_STORE_BATCH_H
#define ADMIN_STORE_BATCH_H

#include "admin/store/table.h"

#include <stdatomic.h>

typedef struct Batch Batch;
struct Batch {
    Batch *next; /* In the store's queue. */
    int64_t queued_ns;
    atomic_int references;
    TableId table;
    int64_t owner_id; /* The first column of every row. */
    size_t row_count;
    size_t size;
    size_t capacity;
    char *bytes;
};

/* Copies row into *batch, which it creates if that is NULL. False if out of memory. */
bool batch_add(Batch **batch, TableId table, const void *row);

/* Writes every row. A class record without a name updates the earlier record with its id. False on
 * a database error. */
bool batch_write(const Batch *batch, const Writes *writes);

void batch_retain(Batch *batch);
void batch_release(Batch *batch);

#endif
