#include "admin/routes/classpath.h"

#include "admin/routes/classes.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/support/location.h"

#include <string.h>

typedef struct {
    json_t *items;
    json_t *by_path; /* The items, by their real paths and by every name that leads to them. */
    int64_t row_count;
    int64_t record_count;
} ClasspathListing;

/* Rows whose names lead to the same file make one item. */
static bool add_entry(ClasspathListing *listing, const ClassPathRow *row)
{
    json_t *item = json_object_get(listing->by_path, row->path);
    if (!item) {
        item = json_pack("{so sb si so so}", "path", json_text(row->path), "exists", !!row->existed,
                         "classes", 0, "origin", json_text(row->origin), "parent",
                         json_text(row->parent));
        if (json_array_append_new(listing->items, item) != 0)
            return false;
    }
    return json_object_set_nocheck(listing->by_path, row->path, item) == 0 &&
           json_object_set_nocheck(listing->by_path, row->name, item) == 0;
}

static bool read_entries(ClasspathListing *listing, sqlite3 *db, long long id)
{
    sqlite3_stmt *rows =
        sql_prepare(db, "SELECT * FROM class_path WHERE isolate_id = %lld ORDER BY position", id);
    bool ok = true;
    for (; ok && sql_next(rows); listing->row_count++) {
        ClassPathRow row;
        table_read_row(TABLE_CLASS_PATH, rows, &row);
        ok = add_entry(listing, &row);
    }
    return sql_finish(rows) && ok;
}

/* A part of a jar that is no entry itself, such as BOOT-INF/classes, counts for the jar. */
static json_t *entry_of(const ClasspathListing *listing, const char *source)
{
    Path path;
    if (!source || !location_resolve(source, NULL, &path))
        return NULL;
    json_t *item = json_object_get(listing->by_path, path.text);
    const char *inside = strstr(path.text, INSIDE_JAR);
    return item || !inside
               ? item
               : json_object_getn(listing->by_path, path.text, (size_t)(inside - path.text));
}

static bool count_classes(ClasspathListing *listing, sqlite3 *db, long long id)
{
    sqlite3_stmt *rows = sql_prepare(
        db, "SELECT source, count(*) FROM classes WHERE owner_id = %lld GROUP BY 1", id);
    while (sql_next(rows)) {
        int64_t count = sqlite3_column_int64(rows, 1);
        json_t *sum = json_object_get(entry_of(listing, sql_text(rows, 0)), "classes");
        json_integer_set(sum, json_integer_value(sum) + count);
        listing->record_count += count;
    }
    return sql_finish(rows);
}

static void list_classpath(ApiCall *call)
{
    const RunRow *run = &call->row;
    ReadScope scopes[] = {{TABLE_CLASS_PATH, run->id}, {TABLE_CLASSES, run->id}};
    StoreReader *reader = call_read(call, scopes, sizeof scopes / sizeof *scopes);
    if (!reader)
        return;
    ClasspathListing listing = {.items = json_array(), .by_path = json_object()};
    sqlite3 *db = reader_db(reader);
    call_end_read(call, reader,
                  read_entries(&listing, db, run->id) && count_classes(&listing, db, run->id));
    bool is_known = listing.row_count == run->class_path_rows;
    bool is_complete =
        !run->records_dropped && !run->restored && (listing.record_count || !run->classes_loaded);
    if (!call->status)
        reply_page(call, is_known ? json_incref(listing.items) : json_array(),
                   json_pack("{sb sb}", "known", is_known, "complete", is_complete));
    json_decref(listing.by_path);
    json_decref(listing.items);
}

void route_classpath(ApiCall *call)
{
    query_history(call, LANE_EXPORT, list_classpath);
}
