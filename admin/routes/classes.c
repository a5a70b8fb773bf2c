#include "admin/routes/classes.h"

#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/stages.h"

#include <inttypes.h>
#include <string.h>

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

static void write_json_row(List *list, const ClassRow *row)
{
    const StoreTable *table = &tables[TABLE_CLASSES];
    JsonMembers members;
    list_separate(list);
    json_members_begin(&members, list->call->body);
    for (const StoreColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (column->hidden)
            continue;
        if (column->type == COLUMN_TEXT)
            json_members_text(&members, column->name, column_text(column, row));
        else
            json_members_optional(&members, column->name, column_integer(column, row));
    }
    list->failed |= !json_members_end(&members);
}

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

/* Returns the request's filters as a condition, for sqlite3_free. */
static char *condition_of(const ApiCall *call)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "1");
    static const char *const exact[] = {"id", "origin", "loader", "state"};
    for (size_t i = 0; i < sizeof exact / sizeof *exact; i++) {
        if (query_text(call, exact[i]))
            sqlite3_str_appendf(sql, " AND %s = %Q", exact[i], query_text(call, exact[i]));
    }
    if (query_text(call, "source"))
        sqlite3_str_appendf(sql, " AND %Q IN (source, " CLASS_PLACE ")",
                            query_text(call, "source"));
    if (query_text(call, "q"))
        sqlite3_str_appendf(sql, " AND instr(lower(name), lower(%Q))", query_text(call, "q"));
    if (query_text(call, "search"))
        sqlite3_str_appendf(sql,
                            " AND instr(lower(name || ' ' || decoded(" CLASS_PLACE ")), lower(%Q))",
                            query_text(call, "search"));
    return sqlite3_str_finish(sql);
}

/* The page is chosen by its keys alone. Only its own rows are then decoded whole. */
typedef struct {
    char *matches; /* A table and a condition, to follow FROM. */
    sqlite3_stmt *ids;
    sqlite3_stmt *record;
    int64_t count; /* Of the records read so far. */
} ClassPage;

static void open_page(ClassPage *page, const ApiCall *call, StoreReader *reader,
                      const char *condition)
{
    const ClassQuery *query = call->state;
    bool of_template = query->origin == ORIGIN_TEMPLATE;
    TableId table = of_template ? TABLE_TEMPLATE_CLASSES : TABLE_CLASSES;
    long long owner = of_template ? call->row.template_id : call->row.id;
    const char *schema = reader_schema(reader, table);
    *page = (ClassPage){.matches = sqlite3_mprintf("%s.%s WHERE owner_id = %lld AND %s", schema,
                                                   tables[table].name, owner, condition)};
    page->ids = sql_prepare(
        reader_db(reader), "SELECT id FROM %s ORDER BY %s %s NULLS LAST, id LIMIT %lld OFFSET %lld",
        page->matches, query->sort, query->order == ORDER_ASCENDING ? "ASC" : "DESC",
        (long long)query->page.limit, (long long)query->page.cursor);
    page->record =
        sql_prepare(reader_db(reader), "SELECT * FROM %s.%s WHERE owner_id = %lld AND id = ?",
                    schema, tables[table].name, owner);
}

/* The row's text lives until the next call. */
static bool next_record(ClassPage *page, ClassRow *row)
{
    if (!page->record || !sql_next(page->ids))
        return false;
    sqlite3_reset(page->record);
    sqlite3_bind_int64(page->record, 1, sqlite3_column_int64(page->ids, 0));
    if (!sql_next(page->record))
        return false;
    table_read_row(TABLE_CLASSES, page->record, row);
    page->count++;
    return true;
}

/* For a page that has been read. One on which the list ends spares a second scan. */
static bool count_matches(const ClassPage *page, const Page *asked, sqlite3 *db, int64_t *total)
{
    *total = asked->cursor + page->count;
    bool has_end = page->count < asked->limit && (page->count > 0 || asked->cursor == 0);
    return has_end || sql_integer(db, total, "SELECT count(*) FROM %s", page->matches);
}

static bool write_classes(ApiCall *call, StoreReader *reader, const char *condition)
{
    const ClassQuery *query = call->state;
    ClassPage page;
    open_page(&page, call, reader, condition);
    ClassRow row;
    bool ok = true;
    if (query->format == FORMAT_CSV) {
        write_csv_row(call->body, NULL);
        while (next_record(&page, &row))
            write_csv_row(call->body, &row);
        reply_body(call, 200, "text/csv; charset=utf-8");
    } else {
        List list = list_begin(call);
        while (next_record(&page, &row))
            write_json_row(&list, &row);
        int64_t total;
        ok = count_matches(&page, &query->page, reader_db(reader), &total);
        list_end(&list, total, page_next(&query->page, total),
                 json_pack("{sI}", "dropped", (json_int_t)call->row.records_dropped));
    }
    sqlite3_free(page.matches);
    ok &= sql_finish(page.ids);
    return sql_finish(page.record) && ok;
}

static void list_classes(ApiCall *call)
{
    StoreReader *reader = read_classes(call);
    if (!reader)
        return;
    char *condition = condition_of(call);
    call_end_read(call, reader, condition && write_classes(call, reader, condition));
    sqlite3_free(condition);
}

void route_list_classes(ApiCall *call)
{
    enum { SHORT_PAGE = 1000 };
    ClassQuery *query = call_state(call, sizeof *query, NULL);
    if (query && read_class_query(call, query))
        query_history(call, query->page.limit > SHORT_PAGE ? LANE_EXPORT : LANE_QUERY,
                      list_classes);
}
