/* query.h: a request's parameters, and the pages of a list. Any step may call.
 *
 * A query_ function leaves its result alone if the parameter is absent or empty. If the value is
 * bad, it answers 400 and returns false. */
#ifndef ADMIN_ROUTES_QUERY_H
#define ADMIN_ROUTES_QUERY_H

#include "admin/routes/call.h"

/* NULL if absent or empty. */
const char *query_text(const ApiCall *call, const char *name);

bool query_number(ApiCall *call, const char *name, Unit unit, int64_t *result);
bool query_flag(ApiCall *call, const char *name, bool *result);

/* choices is a list such as "json|csv", and result an index into it. */
bool query_choice(ApiCall *call, const char *name, const char *choices, int *result);

/* Reads `since`, an RFC 3339 time or a duration, as a time since 1970. On a worker. */
bool query_since(ApiCall *call, sqlite3 *db, int64_t *since_ns);

typedef struct {
    int64_t limit;
    int64_t cursor; /* 0 on the first page. In most lists, how many items to skip. */
} Page;

bool query_page(ApiCall *call, Page *page);

/* A list is written into call->body an item at a time, so that it is never in memory as one JSON
 * value. */
typedef struct {
    ApiCall *call;
    int64_t count;
    bool failed;
} List;

List list_begin(ApiCall *call);

/* Starts an item that the caller writes. */
void list_separate(List *list);

/* Takes the caller's reference to item. */
void list_add(List *list, json_t *item);

/* Answers. next is the following page's cursor, or 0. Takes the caller's reference to extra, an
 * object of further members or NULL. */
void list_end(List *list, int64_t total, int64_t next, json_t *extra);

/* The next page's cursor, or 0, in a list whose cursor counts items. */
static inline int64_t page_next(const Page *page, int64_t total)
{
    return page->cursor + page->limit < total ? page->cursor + page->limit : 0;
}

/* Answers with the requested page of items. Takes items and extra. */
void reply_page(ApiCall *call, json_t *items, json_t *extra);

#endif
