#include "admin/routes/classes.h"

#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/stages.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CHAIN_LENGTH = 10000 };

enum { FORMAT_JSON, FORMAT_CSV };
enum { ORDER_DESCENDING, ORDER_ASCENDING };
enum { ORIGIN_PARSED, ORIGIN_SHARED, ORIGIN_TEMPLATE, ORIGIN_OWN };

void query_history(ApiCall *call, Lane lane, CallStep *work)
{
    stages_collect(call->supervisor, call->run);
    call_work(call, lane, work, NULL);
}

StoreReader *read_classes(ApiCall *call)
{
    ReadScope scopes[] = {{TABLE_CLASSES, call->row.id},
                          {TABLE_TEMPLATE_CLASSES, call->row.template_id}};
    return call_read(call, scopes, sizeof scopes / sizeof *scopes);
}

/* ---- CSV (RFC 4180) ---- */

static void write_csv_text(struct evbuffer *out, const char *text)
{
    /* A spreadsheet would run a cell that starts like a formula. */
    bool guard = *text && strchr("=+-@\t\r\n", text[strspn(text, " ")]);
    bool quote = guard || strpbrk(text, "\",;\t\r\n");
    evbuffer_add_printf(out, "%s%s", quote ? "\"" : "", guard ? "'" : "");
    for (const char *mark; (mark = strchr(text, '"')); text = mark + 1)
        evbuffer_add_printf(out, "%.*s\"\"", (int)(mark - text), text);
    evbuffer_add_printf(out, "%s%s", text, quote ? "\"" : "");
}

/* Writes the heading if row is NULL. */
static void write_csv_row(struct evbuffer *out, const ClassRow *row)
{
    const StoreTable *table = &tables[TABLE_CLASSES];
    size_t cells = 0;
    for (const StoreColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (column->hidden)
            continue;
        if (cells++ > 0)
            evbuffer_add(out, ",", 1);
        if (!row)
            write_csv_text(out, column->name);
        else if (column->type == COLUMN_TEXT && column_text(column, row))
            write_csv_text(out, column_text(column, row));
        else if (column->type != COLUMN_TEXT && column_integer(column, row) != ATOLL_NEVER)
            evbuffer_add_printf(out, "%" PRId64, column_integer(column, row));
    }
    evbuffer_add(out, "\r\n", 2);
}

/* ---- Lists ---- */

typedef struct {
    Page page;
    int format;
    int origin;
    int order;
    const char *sort; /* A column. */
} ClassQuery;

static bool read_class_query(ApiCall *call, ClassQuery *query)
{
    const char *sort = query_text(call, "sort");
    const StoreColumn *column = table_column(TABLE_CLASSES, sort ? sort : "id");
    if (!column || column->hidden)
        return reply_problem(call, 400, "sort: a class record has no field '%s'", sort);
    *query = (ClassQuery){.origin = ORIGIN_OWN,
                          .order = sort ? ORDER_DESCENDING : ORDER_ASCENDING,
                          .sort = column->name};
    if (!query_page(call, &query->page) ||
        !query_choice(call, "format", "json|csv", &query->format) ||
        !query_choice(call, "origin", "parsed|shared|template", &query->origin) ||
        !query_choice(call, "order", "desc|asc", &query->order))
        return false;
    /* CSV has nowhere to say that there is a next page. */
    if (query->format == FORMAT_CSV && !query_text(call, "limit"))
        query->page.limit = INT32_MAX;
    return true;
}

/* Returns the FROM and WHERE clauses, for sqlite3_free. */
static char *selection(const ApiCall *call, const ClassQuery *query)
{
    bool template = query->origin == ORIGIN_TEMPLATE;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "FROM %s WHERE owner_id = %lld",
                        tables[template ? TABLE_TEMPLATE_CLASSES : TABLE_CLASSES].name,
                        (long long)(template ? call->row.template_id : call->row.id));
    static const char *const exact[] = {"origin", "loader", "source", "state"};
    for (size_t i = 0; i < sizeof exact / sizeof *exact; i++) {
        if (query_text(call, exact[i]))
            sqlite3_str_appendf(sql, " AND %s = %Q", exact[i], query_text(call, exact[i]));
    }
    if (query_text(call, "q"))
        sqlite3_str_appendf(sql, " AND instr(lower(name), lower(%Q))", query_text(call, "q"));
    return sqlite3_str_finish(sql);
}

/* Chooses the page by its keys alone, so that only the page's rows are decoded whole. */
static sqlite3_stmt *select_page(sqlite3 *db, const ClassQuery *query, const char *selected)
{
    const char *order = query->order == ORDER_ASCENDING ? "ASC" : "DESC";
    return sql_prepare(db,
                       "WITH page AS MATERIALIZED (SELECT id, %s AS sort_key %s"
                       "  ORDER BY sort_key %s NULLS LAST, id LIMIT %lld OFFSET %lld)"
                       " SELECT * %s AND id IN (SELECT id FROM page) ORDER BY %s %s NULLS LAST, id",
                       query->sort, selected, order, (long long)query->page.limit,
                       (long long)query->page.cursor, selected, query->sort, order);
}

static bool write_classes(ApiCall *call, sqlite3 *db, const ClassQuery *query, const char *selected)
{
    int64_t total;
    /* Without the LIMIT, sqlite counts over the whole view, and decodes every column for it. */
    if (!selected ||
        !sql_integer(db, &total, "SELECT count(*) FROM (SELECT id %s LIMIT -1)", selected))
        return false;
    sqlite3_stmt *rows = select_page(db, query, selected);
    ClassRow row;
    if (query->format == FORMAT_CSV) {
        write_csv_row(call->body, NULL);
        while (sql_next(rows)) {
            table_read_row(TABLE_CLASSES, rows, &row);
            write_csv_row(call->body, &row);
        }
        reply_body(call, 200, "text/csv; charset=utf-8");
    } else {
        List list = list_begin(call);
        while (sql_next(rows)) {
            table_read_row(TABLE_CLASSES, rows, &row);
            list_add(&list, table_row_json(TABLE_CLASSES, &row));
        }
        list_end(&list, total, page_next(&query->page, total),
                 json_pack("{sI}", "dropped", (json_int_t)call->row.records_dropped));
    }
    return sql_finish(rows);
}

static void list_classes(ApiCall *call)
{
    const ClassQuery *query = call->state;
    StoreReader *reader = read_classes(call);
    if (!reader)
        return;
    char *selected = selection(call, query);
    call_end_read(call, reader, write_classes(call, reader_db(reader), query, selected));
    sqlite3_free(selected);
}

void route_list_classes(ApiCall *call)
{
    enum { SHORT_PAGE = 1000 };
    ClassQuery *query = call_state(call, sizeof *query, NULL);
    if (query && read_class_query(call, query))
        query_history(call, query->page.limit > SHORT_PAGE ? LANE_EXPORT : LANE_QUERY,
                      list_classes);
}

/* ---- One class ---- */

/* In the chain, a class leads to the class that initialised it or, if none did, to the class that
 * it was loaded for. Adds the link for record, and returns the next class's id, or ATOLL_NEVER. */
static int64_t add_link(json_t *chain, const AtollClassRecord *record)
{
    bool initialised = record->init_trigger != NULL;
    json_array_append_new(
        chain,
        json_pack("{so so so ss so so so}", "id", json_optional(record->id), "name",
                  json_text(record->name), "loader", json_text(record->loader), "phase",
                  initialised ? "init" : "load", "init_trigger", json_text(record->init_trigger),
                  "triggered_by", json_text(initialised ? record->triggered_by : record->loaded_by),
                  "trigger_site", json_text(record->trigger_site)));
    return initialised ? record->triggered_by_id : record->loaded_by_id;
}

static bool in_chain(const json_t *chain, int64_t id)
{
    for (size_t i = 0; i < json_array_size(chain); i++) {
        if (json_integer_value(json_object_get(json_array_get(chain, i), "id")) == id)
            return true;
    }
    return false;
}

static bool follow_chain(const ApiCall *call, sqlite3 *db, json_t *chain, int64_t id)
{
    sqlite3_stmt *rows = sql_prepare(db, "SELECT * FROM classes WHERE owner_id = %lld AND id = ?",
                                     (long long)call->row.id);
    while (rows && id != ATOLL_NEVER && json_array_size(chain) < MAX_CHAIN_LENGTH &&
           !in_chain(chain, id)) {
        sqlite3_reset(rows);
        sqlite3_bind_int64(rows, 1, id);
        if (!sql_next(rows))
            break;
        ClassRow row;
        table_read_row(TABLE_CLASSES, rows, &row);
        id = add_link(chain, &row.record);
    }
    return sql_finish(rows);
}

typedef struct {
    json_t *record;
    json_t *chain;
    int64_t next_id;
    json_t *loaders; /* A set of the loaders that have a class of this name. */
} Found;

/* A loader may have tried a name more than once. Prefers the latest record that did not fail. */
static bool find_class(const ApiCall *call, sqlite3 *db, TableId table, int64_t owner_id,
                       Found *found)
{
    const char *loader = query_text(call, "loader");
    sqlite3_stmt *rows =
        sql_prepare(db,
                    "SELECT * FROM %s WHERE owner_id = %lld AND name = %Q AND (%Q IS NULL OR "
                    "loader = %Q) ORDER BY state = 'failed', id DESC",
                    tables[table].name, (long long)owner_id, call->name, loader, loader);
    while (sql_next(rows)) {
        ClassRow row;
        table_read_row(table, rows, &row);
        json_object_set_new_nocheck(found->loaders, row.record.loader ? row.record.loader : "",
                                    json_true());
        if (!found->record) {
            found->record = table_row_json(table, &row);
            found->next_id = add_link(found->chain, &row.record);
        }
    }
    return sql_finish(rows);
}

static void reply_ambiguous(ApiCall *call, json_t *loaders)
{
    char labels[512] = "";
    for (void *at = json_object_iter(loaders); at; at = json_object_iter_next(loaders, at)) {
        size_t used = strlen(labels);
        snprintf(labels + used, sizeof labels - used, "%s%s", used ? ", " : "",
                 json_object_iter_key(at));
    }
    reply_problem(call, 409, "%zu loaders have a class %s; choose one with ?loader= from: %s",
                  json_object_size(loaders), call->name, labels);
}

static void show_class(ApiCall *call)
{
    StoreReader *reader = read_classes(call);
    if (!reader)
        return;
    sqlite3 *db = reader_db(reader);
    Found found = {.chain = json_array(), .next_id = ATOLL_NEVER, .loaders = json_object()};
    bool ok = find_class(call, db, TABLE_CLASSES, call->row.id, &found) &&
              follow_chain(call, db, found.chain, found.next_id) &&
              find_class(call, db, TABLE_TEMPLATE_CLASSES, call->row.template_id, &found);
    if (ok && !found.record)
        reply_problem(call, 404, "isolate %s has no record of a class %s", call->run->id_text,
                      call->name);
    else if (ok && json_object_size(found.loaders) > 1)
        reply_ambiguous(call, found.loaders);
    else if (ok)
        reply_json(call, 200,
                   json_object_set(found.record, "chain", found.chain) == 0
                       ? json_incref(found.record)
                       : NULL);
    json_decref(found.record);
    json_decref(found.chain);
    json_decref(found.loaders);
    call_end_read(call, reader, ok);
}

void route_show_class(ApiCall *call)
{
    query_history(call, LANE_QUERY, show_class);
}
