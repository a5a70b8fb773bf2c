#include "admin/routes/isolates.h"

#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/redact.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/stages.h"

#include <stdlib.h>
#include <string.h>

static bool write_spec(ApiCall *call, const char *text)
{
    bool is_admin = call->role == ROLE_ADMIN;
    if (is_admin && spec_is_complete(text))
        return evbuffer_add(call->body, text, strlen(text)) == 0;
    json_t *spec = spec_parse(text);
    bool ok = spec && (is_admin || redact_spec(spec)) && json_write(call->body, json_incref(spec));
    json_decref(spec);
    return ok;
}

json_t *run_json(const RunRow *row, TokenRole role)
{
    if (role == ROLE_ADMIN || !row->reason)
        return table_row_json(TABLE_ISOLATES, row);
    json_t *spec = spec_parse(row->spec);
    RunRow shown = *row;
    shown.reason = redact_message(spec, row->reason);
    json_t *result = shown.reason ? table_row_json(TABLE_ISOLATES, &shown) : NULL;
    free(shown.reason);
    json_decref(spec);
    return result;
}

bool write_run(ApiCall *call, const RunRow *row)
{
    static const char spec_key[] = ",\"spec\":";
    struct evbuffer *out = call->body;
    bool ok = json_write_start(out, run_json(row, call->role));
    if (ok && row->spec)
        ok = evbuffer_add(out, spec_key, strlen(spec_key)) == 0 && write_spec(call, row->spec);
    return ok && evbuffer_add(out, "}", 1) == 0;
}

void reply_run(ApiCall *call, int status)
{
    stages_refresh(call->supervisor, call->run);
    if (write_run(call, &call->run->row) && evbuffer_add(call->body, "\n", 1) == 0)
        reply_body(call, status, "application/json");
    else
        reply_json(call, 503, NULL);
}

static void reply_not_found(ApiCall *call)
{
    reply_problem(call, 404,
                  looks_like_id(call->subject) ? "no isolate has the id %s"
                                               : "no isolate is named '%s'",
                  call->subject);
}

static void read_run(ApiCall *call)
{
    int64_t id = 0;
    if (*call->subject == '0' || !unit_parse(UNIT_COUNT, call->subject, &id)) {
        reply_not_found(call);
        return;
    }
    StoreReader *reader = call_read(call, &(ReadScope){TABLE_ISOLATES, id}, 1);
    if (!reader)
        return;
    sqlite3_stmt *rows =
        sql_prepare(reader_db(reader), "SELECT * FROM isolates WHERE id = %lld", (long long)id);
    bool found = sql_next(rows);
    if (found) {
        RunRow row;
        table_read_row(TABLE_ISOLATES, rows, &row);
        call->run = run_new(&row);
    }
    call_end_read(call, reader, sql_finish(rows) && (call->run || !found));
    if (!found && !call->status)
        reply_not_found(call);
}

/* Looks in memory again after the store, in case a run with this id was created in between. */
void find_run(ApiCall *call)
{
    Run *run = registry_find(call->supervisor, call->subject);
    if (run)
        call_set_run(call, run);
    if (call->run)
        call->handler(call);
    else if (looks_like_id(call->subject))
        call_work(call, LANE_QUERY, read_run, find_run);
    else
        reply_not_found(call);
}

void route_show_isolate(ApiCall *call)
{
    reply_run(call, 200);
}

void route_wait(ApiCall *call)
{
    int64_t timeout_ns = FOREVER;
    if (!query_number(call, "timeout", UNIT_DURATION, &timeout_ns))
        return;
    call_notice_hangup(call);
    call_wait(call, UNTIL_ENDED, timeout_ns, route_show_isolate);
}
