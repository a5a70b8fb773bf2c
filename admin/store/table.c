#include "admin/store/table.h"

#include "admin/store/sql.h"
#include "admin/support/json.h"

#include <inttypes.h>
#include <string.h>

#define ISOLATE(field, type) #field, offsetof(RunRow, field), COLUMN_##type
#define CLASS(field, type) #field, offsetof(ClassRow, record.field), COLUMN_##type
#define LOG(field, type) #field, offsetof(LogRow, field), COLUMN_##type
#define STACKS(field, type) #field, offsetof(StacksRow, field), COLUMN_##type
#define PROFILE(field, type) #field, offsetof(ProfileRow, field), COLUMN_##type
#define ENTRY(field, type) #field, offsetof(ClassPathRow, field), COLUMN_##type
#define SHOWN false
#define HIDDEN true

static const StoreColumn isolate_columns[] = {
    {ISOLATE(id, ID), SHOWN},
    {ISOLATE(name, TEXT), SHOWN},
    {ISOLATE(state, TEXT), SHOWN},
    {ISOLATE(exit_code, INTEGER), SHOWN},
    {ISOLATE(reason, TEXT), SHOWN},
    {ISOLATE(created_at, TEXT), SHOWN},
    {ISOLATE(ended_at, TEXT), SHOWN},
    {ISOLATE(startup_ns, INTEGER), SHOWN},
    {ISOLATE(heap_used_bytes, INTEGER), SHOWN},
    {ISOLATE(heap_max_bytes, INTEGER), SHOWN},
    {ISOLATE(threads, INTEGER), SHOWN},
    {ISOLATE(classes_loaded, INTEGER), SHOWN},
    {ISOLATE(cpu_ns, INTEGER), SHOWN},
    {ISOLATE(records_dropped, INTEGER), SHOWN},
    {ISOLATE(restarts, INTEGER), SHOWN},
    {ISOLATE(current, BOOLEAN), SHOWN},
    {ISOLATE(supervised, BOOLEAN), SHOWN},
    {ISOLATE(declared, BOOLEAN), SHOWN},
    {ISOLATE(template_id, INTEGER), HIDDEN},
    {ISOLATE(spec, TEXT), HIDDEN},
    {ISOLATE(program_id, INTEGER), HIDDEN},
    {ISOLATE(limits_met, LIST), SHOWN},
    {ISOLATE(output_bytes, INTEGER), HIDDEN},
    {ISOLATE(hibernated, BOOLEAN), SHOWN},
    {ISOLATE(resident_bytes, INTEGER), SHOWN},
    {ISOLATE(hibernations, INTEGER), SHOWN},
    {ISOLATE(wakes, INTEGER), SHOWN},
    {ISOLATE(ready_ns, INTEGER), SHOWN},
    {ISOLATE(ready_thread, INTEGER), HIDDEN},
    {ISOLATE(class_path_rows, INTEGER), HIDDEN},
    {ISOLATE(first_id, ID), SHOWN},
    {ISOLATE(crashes, INTEGER), SHOWN},
    {ISOLATE(last_error, TEXT), SHOWN},
    {ISOLATE(deadlocked_threads, INTEGER), SHOWN},
    {ISOLATE(pid, INTEGER), SHOWN},
    {ISOLATE(cell, TEXT), SHOWN},
    {ISOLATE(java_version, TEXT), SHOWN},
    {ISOLATE(rolled_back, BOOLEAN), SHOWN},
    {ISOLATE(command, BOOLEAN), HIDDEN},
    {ISOLATE(proof, INTEGER), HIDDEN},
    {ISOLATE(code, TEXT), HIDDEN},
    {ISOLATE(fallback, TEXT), HIDDEN},
    {ISOLATE(known_ports, TEXT), HIDDEN},
    {ISOLATE(restored, BOOLEAN), SHOWN},
    {ISOLATE(restored_from, ID), SHOWN},
    {ISOLATE(snapshot_id, TEXT), SHOWN},
    {ISOLATE(snapshot_note, TEXT), SHOWN},
};

static const StoreColumn class_columns[] = {
    {"owner_id", offsetof(ClassRow, owner_id), COLUMN_INTEGER, HIDDEN},
    {CLASS(id, INTEGER), SHOWN},
    {CLASS(name, TEXT), SHOWN},
    {CLASS(self_ns, INTEGER), SHOWN},
    {CLASS(loader, TEXT), SHOWN},
    {CLASS(loader_parent, TEXT), HIDDEN},
    {CLASS(module, TEXT), SHOWN},
    {CLASS(source, TEXT), SHOWN},
    {CLASS(size_bytes, INTEGER), SHOWN},
    {CLASS(origin, TEXT), SHOWN},
    {CLASS(state, TEXT), SHOWN},
    {CLASS(error, TEXT), SHOWN},
    {CLASS(start_ns, INTEGER), SHOWN},
    {CLASS(thread, TEXT), SHOWN},
    {CLASS(loaded_by, TEXT), SHOWN},
    {CLASS(loaded_by_id, INTEGER), SHOWN},
    {CLASS(load_ns, INTEGER), SHOWN},
    {CLASS(load_self_ns, INTEGER), SHOWN},
    {CLASS(link_start_ns, INTEGER), SHOWN},
    {CLASS(link_thread, TEXT), SHOWN},
    {CLASS(link_ns, INTEGER), SHOWN},
    {CLASS(verify_ns, INTEGER), SHOWN},
    {CLASS(prepare_ns, INTEGER), SHOWN},
    {CLASS(resolve_ns, INTEGER), SHOWN},
    {CLASS(init_start_ns, INTEGER), SHOWN},
    {CLASS(init_thread, TEXT), SHOWN},
    {CLASS(init_ns, INTEGER), SHOWN},
    {CLASS(init_self_ns, INTEGER), SHOWN},
    {CLASS(init_cpu_ns, INTEGER), SHOWN},
    {CLASS(init_wait_ns, INTEGER), SHOWN},
    {CLASS(init_trigger, TEXT), SHOWN},
    {CLASS(triggered_by, TEXT), SHOWN},
    {CLASS(triggered_by_id, INTEGER), SHOWN},
    {CLASS(trigger_site, TEXT), SHOWN},
    {CLASS(thread_id, INTEGER), SHOWN},
    {CLASS(link_thread_id, INTEGER), SHOWN},
    {CLASS(init_thread_id, INTEGER), SHOWN},
    {CLASS(load_stack, INTEGER), HIDDEN},
    {CLASS(init_stack, INTEGER), HIDDEN},
    {CLASS(transform_ns, INTEGER), SHOWN},
};

static const StoreColumn log_columns[] = {
    {LOG(isolate_id, INTEGER), HIDDEN}, {LOG(position, INTEGER), HIDDEN},
    {LOG(stream, TEXT), HIDDEN},        {LOG(data, BYTES), HIDDEN},
    {LOG(time_ns, INTEGER), HIDDEN},    {LOG(marks, BYTES), HIDDEN},
};

static const StoreColumn stacks_columns[] = {
    {STACKS(isolate_id, INTEGER), HIDDEN},
    {STACKS(position, INTEGER), HIDDEN},
    {STACKS(data, BYTES), HIDDEN},
};

static const StoreColumn profile_columns[] = {
    {PROFILE(isolate_id, INTEGER), HIDDEN}, {PROFILE(launch_ns, INTEGER), HIDDEN},
    {PROFILE(queued_ns, INTEGER), HIDDEN},  {PROFILE(has_ended, BOOLEAN), HIDDEN},
    {PROFILE(data, BYTES), HIDDEN},
};

static const StoreColumn class_path_columns[] = {
    {ENTRY(isolate_id, INTEGER), HIDDEN}, {ENTRY(position, INTEGER), HIDDEN},
    {ENTRY(path, TEXT), HIDDEN},          {ENTRY(name, TEXT), HIDDEN},
    {ENTRY(origin, TEXT), HIDDEN},        {ENTRY(parent, TEXT), HIDDEN},
    {ENTRY(existed, BOOLEAN), HIDDEN},
};

#define COLUMNS(list) list, sizeof(list) / sizeof *(list)

const StoreTable tables[TABLE_COUNT] = {
    [TABLE_ISOLATES] = {"isolates", COLUMNS(isolate_columns), 1},
    [TABLE_CLASSES] = {"classes", COLUMNS(class_columns), 2},
    [TABLE_TEMPLATE_CLASSES] = {"template_classes", COLUMNS(class_columns), 2},
    [TABLE_LOGS] = {"logs", COLUMNS(log_columns), 2},
    [TABLE_STACKS] = {"stacks", COLUMNS(stacks_columns), 2},
    [TABLE_PROFILES] = {"profiles", COLUMNS(profile_columns), 1},
    [TABLE_CLASS_PATH] = {"class_path", COLUMNS(class_path_columns), 2},
};

const StoreColumn *table_column(TableId table, const char *name)
{
    for (int i = 0; i < tables[table].column_count; i++) {
        if (!strcmp(tables[table].columns[i].name, name))
            return &tables[table].columns[i];
    }
    return NULL;
}

int64_t column_integer(const StoreColumn *column, const void *row)
{
    return *(const int64_t *)(const void *)((const char *)row + column->offset);
}

const char *column_text(const StoreColumn *column, const void *row)
{
    const char *field = (const char *)row + column->offset;
    return column->type == COLUMN_LIST ? field : *(const char *const *)(const void *)field;
}

static sqlite3_stmt *prepare_write(sqlite3 *db, const char *schema, const StoreTable *table,
                                   bool is_change)
{
    sqlite3_str *sql = sqlite3_str_new(db);
    sqlite3_str_appendf(sql, "REPLACE INTO %s.%s %s?1", schema, table->name,
                        is_change ? "SELECT " : "VALUES (");
    for (int i = 1; i < table->column_count; i++)
        sqlite3_str_appendf(sql, is_change ? ", coalesce(?%d, %s)" : ", ?%d", i + 1,
                            table->columns[i].name);
    if (is_change)
        sqlite3_str_appendf(sql, " FROM %s WHERE owner_id = ?1 AND id = ?2", table->name);
    else
        sqlite3_str_appendall(sql, ")");
    char *text = sqlite3_str_finish(sql);
    sqlite3_stmt *statement = NULL;
    if (text)
        sqlite3_prepare_v3(db, text, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    sqlite3_free(text);
    return statement;
}

bool writes_prepare(Writes *writes, sqlite3 *db, const char *schema)
{
    for (TableId table = 0; table < TABLE_COUNT; table++) {
        writes->inserts[table] = prepare_write(db, schema, &tables[table], false);
        if (!writes->inserts[table])
            return false;
    }
    writes->change = prepare_write(db, schema, &tables[TABLE_CLASSES], true);
    return writes->change != NULL;
}

void writes_finalize(Writes *writes)
{
    for (TableId table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(writes->inserts[table]);
    sqlite3_finalize(writes->change);
}

void table_read_row(TableId table, sqlite3_stmt *statement, void *row)
{
    for (int i = 0; i < tables[table].column_count; i++) {
        const StoreColumn *column = &tables[table].columns[i];
        void *field = (char *)row + column->offset;
        if (column->type == COLUMN_TEXT) {
            *(const char **)field = sql_text(statement, i);
        } else if (column->type == COLUMN_LIST) {
            const char *list = sql_text(statement, i);
            snprintf(field, ATOLL_LIST_BYTES, "%s", list ? list : "");
        } else if (column->type == COLUMN_BYTES) {
            Slice *bytes = field;
            bytes->data = sqlite3_column_blob(statement, i);
            bytes->size = (size_t)sqlite3_column_bytes(statement, i);
        } else {
            *(int64_t *)field = sql_optional(statement, i);
        }
    }
}

static json_t *list_json(const char *list)
{
    json_t *words = json_array();
    for (const char *end; *list; list = end + (*end == ',')) {
        end = strchrnul(list, ',');
        json_array_append_new(words, json_stringn(list, (size_t)(end - list)));
    }
    return words;
}

static json_t *column_json(const StoreColumn *column, const void *row)
{
    switch (column->type) {
    case COLUMN_TEXT:
        return json_text(column_text(column, row));
    case COLUMN_LIST:
        return list_json(column_text(column, row));
    case COLUMN_ID:
        return column_integer(column, row) == ATOLL_NEVER
                   ? json_null()
                   : json_sprintf("%" PRId64, column_integer(column, row));
    case COLUMN_BOOLEAN:
        return json_boolean(column_integer(column, row));
    default:
        return json_optional(column_integer(column, row));
    }
}

json_t *table_row_json(TableId table, const void *row)
{
    json_t *object = json_object();
    for (int i = 0; i < tables[table].column_count; i++) {
        const StoreColumn *column = &tables[table].columns[i];
        if (!column->hidden &&
            json_object_set_new_nocheck(object, column->name, column_json(column, row)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
