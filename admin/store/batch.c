/* A row is a byte that says whether it updates an earlier row, and then its values. Each value is
 * an int64_t: the number itself, or the length of the bytes that follow it. Either way, ATOLL_NEVER
 * stands for NULL. */
#include "admin/store/batch.h"

#include <stdlib.h>
#include <string.h>

static bool is_text(const StoreColumn *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_LIST;
}

static bool has_bytes(const StoreColumn *column)
{
    return is_text(column) || column->type == COLUMN_BYTES;
}

static Slice bytes_of(const StoreColumn *column, const void *row)
{
    if (column->type == COLUMN_BYTES)
        return *(const Slice *)(const void *)((const char *)row + column->offset);
    const char *text = is_text(column) ? column_text(column, row) : NULL;
    return (Slice){text, text ? strlen(text) : 0};
}

static bool reserve(Batch *batch, size_t size)
{
    if (batch->bytes && batch->capacity - batch->size >= size)
        return true;
    size_t capacity = batch->size + batch->size / 2 + size;
    char *bytes = realloc(batch->bytes, capacity);
    if (!bytes)
        return false;
    batch->bytes = bytes;
    batch->capacity = capacity;
    return true;
}

bool batch_add(Batch **slot, TableId table, const void *row)
{
    const StoreColumn *first = tables[table].columns;
    const StoreColumn *last = first + tables[table].column_count - 1;
    if (!*slot) {
        *slot = malloc(sizeof **slot);
        if (!*slot)
            return false;
        **slot = (Batch){.references = 1, .table = table, .owner_id = column_integer(first, row)};
    }
    Batch *batch = *slot;
    size_t size = 1 + sizeof(int64_t); /* The update flag, and the owner. */
    for (const StoreColumn *column = first + 1; column <= last; column++)
        size += sizeof(int64_t) + bytes_of(column, row).size;
    if (!reserve(batch, size))
        return false;

    char *out = batch->bytes + batch->size;
    *out++ = (char)(table == TABLE_CLASSES && !((const ClassRow *)row)->record.name);
    for (const StoreColumn *column = first; column <= last; column++) {
        Slice bytes = bytes_of(column, row);
        int64_t value = bytes.data ? (int64_t)bytes.size : ATOLL_NEVER;
        if (!has_bytes(column))
            value = column_integer(column, row);
        out = mempcpy(out, &value, sizeof value);
        if (bytes.data)
            out = mempcpy(out, bytes.data, bytes.size);
    }
    batch->size += size;
    batch->row_count++;
    return true;
}

/* Binds the value at in, and returns where the next one is. */
static const char *bind_value(sqlite3_stmt *insert, int index, const StoreColumn *column,
                              const char *in)
{
    int64_t value;
    memcpy(&value, in, sizeof value);
    in += sizeof value;
    if (value == ATOLL_NEVER) {
        sqlite3_bind_null(insert, index);
        return in;
    }
    if (is_text(column))
        sqlite3_bind_text(insert, index, in, (int)value, SQLITE_STATIC);
    else if (column->type == COLUMN_BYTES)
        sqlite3_bind_blob(insert, index, in, (int)value, SQLITE_STATIC);
    else
        sqlite3_bind_int64(insert, index, value);
    return has_bytes(column) ? in + value : in;
}

bool batch_write(const Batch *batch, const Writes *writes)
{
    const StoreTable *table = &tables[batch->table];
    const char *in = batch->bytes;
    for (size_t row = 0; row < batch->row_count; row++) {
        sqlite3_stmt *insert = *in++ ? writes->change : writes->inserts[batch->table];
        for (int i = 0; i < table->column_count; i++)
            in = bind_value(insert, i + 1, &table->columns[i], in);
        sqlite3_step(insert);
        if (sqlite3_reset(insert) != SQLITE_OK)
            return false;
    }
    return true;
}

void batch_retain(Batch *batch)
{
    atomic_fetch_add(&batch->references, 1);
}

void batch_release(Batch *batch)
{
    if (batch && atomic_fetch_sub(&batch->references, 1) == 1) {
        free(batch->bytes);
        free(batch);
    }
}
