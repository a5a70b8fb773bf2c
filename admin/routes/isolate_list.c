#include "admin/routes/isolate_list.h"

#include "admin/routes/isolate_search.h"
#include "admin/routes/isolates.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/registry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Run *stored; /* A copy of the row. */
    Run *pinned; /* NULL unless the run is alive. */
    json_t *condition;
} Listed;

typedef struct {
    Page page;
    bool with_spec;
    IsolateSearch search;
    char *filter; /* SQL. */
    int64_t total;
    int64_t next;
    int64_t count;
    Listed *items;
} RunListing;

static void free_listing(void *state)
{
    RunListing *listing = state;
    for (int64_t i = 0; i < listing->count; i++) {
        run_release(listing->items[i].stored);
        json_decref(listing->items[i].condition);
        if (listing->items[i].pinned)
            run_unpin(listing->items[i].pinned);
    }
    free(listing->items);
    sqlite3_free(listing->filter);
    isolate_search_close(&listing->search);
}

/* Reads a list such as running,exited into a set of bits. */
static bool query_states(ApiCall *call, unsigned *states)
{
    const char *text = query_text(call, "state");
    const unsigned all = (1U << STATE_COUNT) - 1;
    *states = text ? 0 : all & ~(1U << STATE_UNLOADED);
    while (text && *text) {
        char name[16];
        size_t length = strcspn(text, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        RunState state = state_from_name(name);
        if (state == STATE_COUNT && strcmp(name, "all") != 0)
            return reply_problem(
                call, 400,
                "state: expected starting, running, exited, failed, unloaded or all, not '%.*s'",
                (int)length, text);
        *states |= state == STATE_COUNT ? all : 1U << state;
        text += length + (text[length] != '\0');
    }
    return true;
}

static bool build_filter(ApiCall *call, RunListing *listing)
{
    unsigned states;
    bool only_current = false;
    int64_t first_id = 0;
    if (!query_states(call, &states) || !query_flag(call, "current", &only_current) ||
        !query_number(call, "first_id", UNIT_COUNT, &first_id))
        return false;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "state IN (NULL");
    for (RunState state = 0; state < STATE_COUNT; state++) {
        if (states & 1U << state)
            sqlite3_str_appendf(sql, ", %Q", state_names[state]);
    }
    sqlite3_str_appendall(sql, ")");
    /* With both state and current constrained, the index on them gives each combination's ids in
     * order. */
    if (query_text(call, "current"))
        sqlite3_str_appendf(sql, " AND current = %d", only_current);
    else
        sqlite3_str_appendall(sql, " AND current IN (0, 1)");
    if (query_text(call, "name"))
        sqlite3_str_appendf(sql, " AND name = %Q", query_text(call, "name"));
    if (query_text(call, "first_id"))
        sqlite3_str_appendf(sql, " AND first_id = %lld", (long long)first_id);
    isolate_search_append_filter(&listing->search, sql);
    listing->filter = sqlite3_str_finish(sql);
    return listing->filter || reply_problem(call, 503, "out of memory");
}

static bool count_matches(const ApiCall *call, sqlite3 *db, RunListing *listing)
{
    const char *filter = listing->filter;
    if (query_text(call, "name") || query_text(call, "first_id") || listing->search.text)
        return sql_integer(db, &listing->total,
                           "SELECT count(*) FROM (SELECT id FROM isolates WHERE %s)", filter);
    return sql_integer(db, &listing->total,
                       "SELECT (SELECT coalesce(sum(count), 0) FROM isolate_counts WHERE %s)"
                       " + (SELECT count(*) FROM queued.isolates WHERE %s)"
                       " - (SELECT count(*) FROM main.isolates NOT INDEXED"
                       "    WHERE id IN (SELECT id FROM queued.isolates) AND %s)",
                       filter, filter, filter);
}

/* Selects one more than the page holds. Sorting only the ids keeps every row's spec out of the
 * sorter. In the usual order the cursor is an id, so that new runs shift no page. */
static sqlite3_stmt *select_ids(sqlite3 *db, const RunListing *listing)
{
    long long limit = listing->page.limit + 1;
    long long cursor = listing->page.cursor;
    if (!listing->search.column)
        return sql_prepare(
            db, "SELECT id FROM isolates WHERE %s AND id < %lld ORDER BY id DESC LIMIT %lld",
            listing->filter, cursor ? cursor : INT64_MAX, limit);
    sqlite3_str *sql = sqlite3_str_new(db);
    isolate_search_append_sorted(&listing->search, listing->filter, sql);
    char *sorted = sqlite3_str_finish(sql);
    sqlite3_stmt *ids =
        sorted ? sql_prepare(db, "%s LIMIT %lld OFFSET %lld", sorted, limit, cursor) : NULL;
    sqlite3_free(sorted);
    return ids;
}

static void read_page(ApiCall *call)
{
    RunListing *listing = call->state;
    const Page *page = &listing->page;
    if (!build_filter(call, listing))
        return;
    StoreReader *reader = call_read(call, &(ReadScope){TABLE_ISOLATES, EVERY_OWNER}, 1);
    if (!reader)
        return;
    sqlite3 *db = reader_db(reader);
    bool ok = count_matches(call, db, listing);
    sqlite3_stmt *ids = select_ids(db, listing);
    sqlite3_stmt *rows = sql_prepare(db, "SELECT * FROM isolates WHERE id = ?");
    RunRow row = {0};
    bool more;
    while ((more = ok && sql_next(ids)) && listing->count < page->limit) {
        sqlite3_reset(rows);
        sqlite3_bind_int64(rows, 1, sqlite3_column_int64(ids, 0));
        ok = sql_next(rows);
        if (ok) {
            table_read_row(TABLE_ISOLATES, rows, &row);
            row.spec = listing->with_spec || row.reason ? row.spec : NULL;
            ok = (listing->items[listing->count++].stored = run_new(&row)) != NULL;
        }
    }
    if (more)
        listing->next = listing->search.column ? page->cursor + page->limit : row.id;
    ok &= sql_finish(ids);
    ok &= sql_finish(rows);
    call_end_read(call, reader, ok);
}

static void write_page(ApiCall *call)
{
    const RunListing *listing = call->state;
    List list = list_begin(call);
    for (const Listed *item = listing->items; item < listing->items + listing->count; item++) {
        if (item->pinned) {
            AtollStatus status;
            guest_status(item->pinned->guest, &status);
            run_row_set_figures(&item->stored->row, &status);
        }
        list_separate(&list);
        list.failed |= !write_record(call, &item->stored->row, json_incref(item->condition),
                                     listing->with_spec);
    }
    list_end(&list, listing->total, listing->next, NULL);
}

static void pin_page(ApiCall *call)
{
    const RunListing *listing = call->state;
    for (Listed *item = listing->items; item < listing->items + listing->count; item++) {
        Run *run = registry_find(call->supervisor, item->stored->id_text);
        item->condition = run_condition(run ? run : item->stored);
        if (run && run->stage == STAGE_ALIVE) {
            run_pin(run);
            item->pinned = run;
            item->stored->row.records_dropped = run->row.records_dropped;
            item->stored->row.ready_ns = run->row.ready_ns;
        }
    }
    call_work(call, LANE_REPORT, write_page, NULL);
}

void route_list_isolates(ApiCall *call)
{
    RunListing *listing = call_state(call, sizeof *listing, free_listing);
    if (!listing)
        return;
    listing->with_spec = true;
    if (!query_page(call, &listing->page) || !query_flag(call, "spec", &listing->with_spec) ||
        !isolate_search_open(call, &listing->search))
        return;
    listing->items = calloc((size_t)listing->page.limit, sizeof(Listed));
    if (listing->items)
        call_work(call, LANE_REPORT, read_page, pin_page);
    else
        reply_json(call, 503, NULL);
}
