#include "admin/routes/isolate_search.h"

#include "admin/routes/query.h"
#include "admin/supervisor/crashes.h"

#include <string.h>

/* Whether the column changes while a run is alive, without its row being saved. */
static bool is_figure(const StoreColumn *column)
{
    static const char *const figures[] = {"heap_used_bytes", "threads",        "classes_loaded",
                                          "cpu_ns",          "resident_bytes", "hibernations",
                                          "wakes",           "hibernated"};
    for (size_t i = 0; column && i < sizeof figures / sizeof *figures; i++) {
        if (!strcmp(column->name, figures[i]))
            return true;
    }
    return false;
}

static bool asks_for(const IsolateSearch *search, const char *word)
{
    return search->text && strcasestr(word, search->text);
}

bool isolate_search_open(ApiCall *call, IsolateSearch *search)
{
    const char *sort = query_text(call, "sort");
    const StoreColumn *column = sort ? table_column(TABLE_ISOLATES, sort) : NULL;
    /* The order of reasons would tell a viewer about their secrets. */
    if (sort && (!column || column->hidden || !strcmp(sort, "reason")))
        return reply_problem(call, 400, "sort: isolates cannot be sorted by '%s'", sort);
    int order = 0;
    if (!query_choice(call, "order", "desc|asc", &order))
        return false;
    *search = (IsolateSearch){query_text(call, "q"), column, order == 1, NULL};
    if (!is_figure(column) && !asks_for(search, "hibernated"))
        return true;
    search->census = census_take(call->supervisor);
    return search->census || reply_problem(call, 503, "out of memory");
}

void isolate_search_close(IsolateSearch *search)
{
    census_free(search->census);
}

/* Appends a table of each live run's id and its value in that column. It is never empty. */
static void append_live(const Census *census, const StoreColumn *column, sqlite3_str *sql)
{
    sqlite3_str_appendall(sql, "VALUES (0, 0)");
    for (size_t i = 0; census && i < census->count; i++) {
        const CensusEntry *entry = &census->entries[i];
        if (!entry->guest)
            continue;
        AtollStatus status;
        RunRow row = {0};
        guest_status(entry->guest, &status);
        run_row_set_figures(&row, &status);
        sqlite3_str_appendf(sql, ", (%lld, %lld)", (long long)entry->run->row.id,
                            (long long)column_integer(column, &row));
    }
}

void isolate_search_append_filter(const IsolateSearch *search, sqlite3_str *sql)
{
    if (!search->text)
        return;
    sqlite3_str_appendf(
        sql,
        " AND (CAST(id AS TEXT) = %Q OR instr(lower(coalesce(name, 'isolate ' ||"
        " id) || ' ' || state || coalesce(' (' || exit_code || ')', '')), lower(%Q))",
        search->text, search->text);
    if (asks_for(search, "crash loop"))
        sqlite3_str_appendf(sql, " OR supervised AND crashes >= %d", CRASHES_OF_A_LOOP);
    if (asks_for(search, "deadlocked"))
        sqlite3_str_appendall(sql, " OR deadlocked_threads > 0");
    if (asks_for(search, "hibernated")) {
        sqlite3_str_appendall(sql, " OR id IN (SELECT column1 FROM (");
        append_live(search->census, table_column(TABLE_ISOLATES, "hibernated"), sql);
        sqlite3_str_appendall(sql, ") WHERE column2)");
    }
    sqlite3_str_appendall(sql, ")");
}

void isolate_search_append_sorted(const IsolateSearch *search, const char *filter, sqlite3_str *sql)
{
    const char *key = search->column->name;
    if (is_figure(search->column)) {
        sqlite3_str_appendall(sql, "WITH live (run, figure) AS MATERIALIZED (");
        append_live(search->census, search->column, sql);
        sqlite3_str_appendf(sql,
                            ") SELECT id FROM isolates LEFT JOIN live ON run = id WHERE %s"
                            " ORDER BY coalesce(figure, %s)",
                            filter, key);
    } else {
        sqlite3_str_appendf(sql, "SELECT id FROM isolates WHERE %s ORDER BY %s", filter,
                            strcmp(key, "ready_ns") ? key : "coalesce(ready_ns, startup_ns)");
    }
    sqlite3_str_appendf(sql, " %s NULLS LAST, id DESC", search->is_ascending ? "ASC" : "DESC");
}
