/* Finding, showing and listing isolates. */
#include "admin/routes/routes.h"

#include "admin/store/sql.h"
#include "admin/supervisor/census.h"

#include <stdlib.h>
#include <string.h>

static json_t *isolate_json(const IsolateRow *row, Role role)
{
    json_t *object = table_row_json(TABLE_ISOLATES, row);
    json_t *spec = json_loads(row->spec, 0, NULL);
    bool hidden = spec && (role == ROLE_ADMIN || spec_redact(spec));
    if (json_object_set_new(object, "spec", spec) == 0 && hidden)
        return object;
    json_decref(object);
    return NULL;
}

void reply_isolate(Call *call, int status)
{
    isolate_refresh(call->isolate);
    reply_json(call, status, isolate_json(&call->isolate->row, call->role));
}

static void reply_not_found(Call *call)
{
    reply_problem(call, 404,
                  looks_like_id(call->subject) ? "no isolate has the id %s"
                                               : "no isolate is named '%s'",
                  call->subject);
}

static void read_isolate(Call *call)
{
    int64_t id = 0;
    if (*call->subject == '0' || !unit_parse(UNIT_COUNT, call->subject, &id)) {
        reply_not_found(call);
        return;
    }
    Reader *reader = call_read(call, &(ReadScope){TABLE_ISOLATES, id}, 1);
    if (!reader)
        return;
    sqlite3_stmt *rows =
        sql_prepare(reader_db(reader), "SELECT * FROM isolates WHERE id = %lld", (long long)id);
    bool found = sql_next(rows);
    if (found) {
        IsolateRow row;
        table_read_row(TABLE_ISOLATES, rows, &row);
        call->isolate = isolate_new(&row);
    }
    call_end_read(call, reader, sql_finish(rows) && (call->isolate || !found));
    if (!found && !call->status)
        reply_not_found(call);
}

/* Memory is asked again after the store, in case the id was given out in between. */
void find_isolate(Call *call)
{
    Isolate *isolate = supervisor_find(call->supervisor, call->subject);
    if (isolate)
        call_set_isolate(call, isolate);
    if (call->isolate)
        call->handler(call);
    else if (looks_like_id(call->subject))
        call_work(call, LANE_QUERY, read_isolate, find_isolate);
    else
        reply_not_found(call);
}

void route_show_isolate(Call *call)
{
    reply_isolate(call, 200);
}

void route_wait(Call *call)
{
    int64_t timeout_ns = FOREVER;
    if (!query_number(call, "timeout", UNIT_DURATION, &timeout_ns))
        return;
    call_notice_hangup(call);
    call_wait(call, UNTIL_ENDED, timeout_ns, route_show_isolate);
}

typedef struct {
    Page page;
    bool with_spec;
    char *filter; /* SQL. */
    Census *census;
} Listing;

static void free_listing(void *state)
{
    Listing *listing = state;
    sqlite3_free(listing->filter);
    census_free(listing->census);
}

/* Reads a list such as running,exited into a set of bits. */
static bool query_states(Call *call, unsigned *states)
{
    const char *text = query_text(call, "state");
    const unsigned all = (1U << STATE_COUNT) - 1;
    *states = text ? 0 : all & ~(1U << STATE_UNLOADED);
    while (text && *text) {
        char name[16];
        size_t length = strcspn(text, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        IsolateState state = state_from_name(name);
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

static bool build_filter(Call *call, Listing *listing)
{
    unsigned states;
    bool only_current = false;
    if (!query_states(call, &states) || !query_flag(call, "current", &only_current))
        return false;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "state IN (NULL");
    for (IsolateState state = 0; state < STATE_COUNT; state++) {
        if (states & 1U << state)
            sqlite3_str_appendf(sql, ", %Q", state_names[state]);
    }
    sqlite3_str_appendall(sql, ")");
    if (query_text(call, "current"))
        sqlite3_str_appendf(sql, " AND current = %d", only_current);
    if (query_text(call, "name"))
        sqlite3_str_appendf(sql, " AND name = %Q", query_text(call, "name"));
    listing->filter = sqlite3_str_finish(sql);
    return true;
}

/* The store has every isolate's state, but only the VM has the figures of one that is alive. */
static json_t *listed_json(const Call *call, const Listing *listing, IsolateRow *row)
{
    const CensusEntry *entry = row->ended_at ? NULL : census_find(listing->census, row->id);
    if (entry && entry->vm) {
        AtollStatus status;
        atoll_isolate_status(entry->vm, &status);
        isolate_row_set_figures(row, &status);
    }
    return listing->with_spec ? isolate_json(row, call->role) : table_row_json(TABLE_ISOLATES, row);
}

static void read_list(Call *call)
{
    const Listing *listing = call->state;
    const Page *page = &listing->page;
    Reader *reader = call_read(call, &(ReadScope){TABLE_ISOLATES, EVERY_OWNER}, 1);
    if (!reader)
        return;
    sqlite3 *db = reader_db(reader);
    int64_t total;
    bool ok = sql_integer(db, &total, "SELECT count(*) FROM (SELECT id FROM isolates WHERE %s)",
                          listing->filter);
    /* Sorting the ids alone spares the sorter every row's spec. */
    sqlite3_stmt *ids = sql_prepare(
        db, "SELECT id FROM isolates WHERE %s AND id < %lld ORDER BY id DESC LIMIT %lld",
        listing->filter, (long long)(page->cursor ? page->cursor : INT64_MAX),
        (long long)page->limit + 1);
    sqlite3_stmt *rows = sql_prepare(db, "SELECT * FROM isolates WHERE id = ?");
    List list = list_begin(call);
    IsolateRow row = {0};
    bool more;
    while ((more = ok && sql_next(ids)) && list.count < page->limit) {
        sqlite3_reset(rows);
        sqlite3_bind_int64(rows, 1, sqlite3_column_int64(ids, 0));
        ok = sql_next(rows);
        if (ok) {
            table_read_row(TABLE_ISOLATES, rows, &row);
            list_add(&list, listed_json(call, listing, &row));
        }
    }
    list_end(&list, total, more ? row.id : 0, NULL);
    ok &= sql_finish(ids);
    ok &= sql_finish(rows);
    call_end_read(call, reader, ok);
}

void route_list_isolates(Call *call)
{
    Listing *listing = call_state(call, sizeof *listing, free_listing);
    if (!listing)
        return;
    listing->with_spec = true;
    if (!query_page(call, &listing->page) || !query_flag(call, "spec", &listing->with_spec) ||
        !build_filter(call, listing))
        return;
    listing->census = census_take(call->supervisor);
    if (listing->filter && listing->census)
        call_work(call, LANE_REPORT, read_list, NULL);
    else
        reply_json(call, 503, NULL);
}
