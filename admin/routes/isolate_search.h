/* isolate_search.h: the parameters `q`, `sort` and `order` of the list of isolates, as SQL.
 *
 * A live run's row in the store lags behind its figures, so the SQL carries those with it. */
#ifndef ADMIN_ROUTES_ISOLATE_SEARCH_H
#define ADMIN_ROUTES_ISOLATE_SEARCH_H

#include "admin/routes/call.h"
#include "admin/supervisor/census.h"

typedef struct {
    const char *text;          /* NULL to match all. */
    const StoreColumn *column; /* NULL unless `sort` is given. */
    bool is_ascending;
    Census *census; /* NULL unless the store alone cannot answer. */
} IsolateSearch;

/* For the event loop. False if it has answered the call. Close the search either way. */
bool isolate_search_open(ApiCall *call, IsolateSearch *search);
void isolate_search_close(IsolateSearch *search);

/* The rest are for a worker. This appends nothing, or AND and a condition. */
void isolate_search_append_filter(const IsolateSearch *search, sqlite3_str *sql);

/* Appends a SELECT of the ids of the rows that meet filter, in the order of search->column. */
void isolate_search_append_sorted(const IsolateSearch *search, const char *filter,
                                  sqlite3_str *sql);

#endif
