#include "admin/routes/query.h"

#include "admin/store/sql.h"

#include <event2/http.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { DEFAULT_LIMIT = 100, MAX_LIMIT = 10000 };

const char *query_text(const ApiCall *call, const char *name)
{
    const char *value = evhttp_find_header(&call->query, name);
    return value && *value ? value : NULL;
}

bool query_number(ApiCall *call, const char *name, Unit unit, int64_t *result)
{
    const char *text = query_text(call, name);
    return !text || unit_parse(unit, text, result) ||
           reply_problem(call, 400, "%s: expected %s, not '%s'", name, unit_description(unit),
                         text);
}

bool query_flag(ApiCall *call, const char *name, bool *result)
{
    int64_t value = *result;
    bool ok = query_number(call, name, UNIT_BOOLEAN, &value);
    *result = value;
    return ok;
}

bool query_choice(ApiCall *call, const char *name, const char *choices, int *result)
{
    const char *text = query_text(call, name);
    if (!text)
        return true;
    const char *choice = choices;
    for (int index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && !strncmp(choice, text, length)) {
            *result = index;
            return true;
        }
        choice += length + (choice[length] != '\0');
    }
    return reply_problem(call, 400, "%s: expected one of %s, not '%s'", name, choices, text);
}

/* sqlite reads RFC 3339, but also bare numbers and times of day, which are not meant here. */
bool query_since(ApiCall *call, sqlite3 *db, int64_t *since_ns)
{
    const char *text = query_text(call, "since");
    int64_t ago_ns;
    if (!text)
        return true;
    if (unit_parse(UNIT_DURATION, text, &ago_ns)) {
        int64_t now_ns = clock_epoch_ns();
        *since_ns = MAX(now_ns - ago_ns, 0);
        return true;
    }
    /* A plus sign that was not percent-encoded arrives as a space. */
    char time[64];
    int length = snprintf(time, sizeof time, "%s", text);
    if (length > 20 && length < (int)sizeof time && time[length - 6] == ' ')
        time[length - 6] = '+';
    sqlite3_stmt *result =
        sql_prepare(db,
                    "SELECT max(0, round((julianday(upper(%Q)) - julianday('1970-01-01')) * 864e5))"
                    " WHERE %Q LIKE '____-__-__%%'",
                    time, time);
    int64_t ms = sql_next(result) ? sql_optional(result, 0) : ATOLL_NEVER;
    sql_finish(result);
    if (ms == ATOLL_NEVER)
        return reply_problem(call, 400,
                             "since: expected an RFC 3339 time or a duration such as 24h, not '%s'",
                             text);
    *since_ns = MIN(ms, INT64_MAX / NS_PER_MS) * NS_PER_MS;
    return true;
}

bool query_page(ApiCall *call, Page *page)
{
    *page = (Page){.limit = DEFAULT_LIMIT};
    const char *cursor = query_text(call, "cursor");
    if (cursor && !unit_parse(UNIT_COUNT, cursor, &page->cursor))
        return reply_problem(call, 400, "cursor: '%s' is not the value of a list's next", cursor);
    if (!query_number(call, "limit", UNIT_COUNT, &page->limit))
        return false;
    return (page->limit >= 1 && page->limit <= MAX_LIMIT) ||
           reply_problem(call, 400, "limit: must be from 1 to %d", MAX_LIMIT);
}

List list_begin(ApiCall *call)
{
    return (List){call, 0, evbuffer_add_printf(call->body, "{\"items\":[") < 0};
}

void list_separate(List *list)
{
    if (list->count++ > 0)
        list->failed |= evbuffer_add(list->call->body, ",", 1) != 0;
}

void list_add(List *list, json_t *item)
{
    list_separate(list);
    list->failed |= !json_write(list->call->body, item);
}

void list_end(List *list, int64_t total, int64_t next, json_t *extra)
{
    json_t *rest = json_pack("{sI so}", "total", (json_int_t)total, "next",
                             next ? json_sprintf("%" PRId64, next) : json_null());
    list->failed |= extra && json_object_update_new(rest, extra) != 0;
    struct evbuffer *body = list->call->body;
    list->failed |= evbuffer_add(body, "],", 2) != 0;
    if (json_write_members(body, rest) && evbuffer_add(body, "\n", 1) == 0 && !list->failed)
        reply_body(list->call, 200, "application/json");
    else
        reply_json(list->call, 503, NULL);
}

void reply_page(ApiCall *call, json_t *items, json_t *extra)
{
    Page page;
    if (query_page(call, &page)) {
        int64_t total = (int64_t)json_array_size(items);
        List list = list_begin(call);
        list.failed |= !items;
        for (int64_t i = page.cursor; i < total && list.count < page.limit; i++)
            list_add(&list, json_incref(json_array_get(items, (size_t)i)));
        list_end(&list, total, page_next(&page, total), json_incref(extra));
    }
    json_decref(items);
    json_decref(extra);
}
