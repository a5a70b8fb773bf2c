#include "admin/routes/isolates.h"

#include "admin/routes/fresh.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/crashes.h"
#include "admin/supervisor/readiness.h"
#include "admin/supervisor/redact.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/stages.h"

#include <stdlib.h>
#include <string.h>

static bool write_spec(ApiCall *call, const char *text)
{
    if (call->role == ROLE_ADMIN)
        return evbuffer_add(call->body, text, strlen(text)) == 0;
    json_t *spec = spec_parse(text);
    bool ok = spec && redact_spec(spec) && json_write(call->body, json_incref(spec));
    json_decref(spec);
    return ok;
}

static json_t *row_json(const RunRow *row, TokenRole role)
{
    if (role == ROLE_ADMIN || (!row->reason && !row->snapshot_note))
        return table_row_json(TABLE_ISOLATES, row);
    json_t *spec = spec_parse(row->spec);
    RunRow shown = *row;
    shown.reason = row->reason ? redact_message(spec, row->reason) : NULL;
    shown.snapshot_note = row->snapshot_note ? redact_message(spec, row->snapshot_note) : NULL;
    bool is_whole = !shown.reason == !row->reason && !shown.snapshot_note == !row->snapshot_note;
    json_t *result = is_whole ? table_row_json(TABLE_ISOLATES, &shown) : NULL;
    free(shown.reason);
    free(shown.snapshot_note);
    json_decref(spec);
    return result;
}

json_t *run_condition(const Run *run)
{
    bool is_awaited = run->expects_ready && !run->is_ready && !run->row.ended_at;
    ReadyNote note = readiness_note(run);
    return json_pack("{so sb sb ss? sb}", "ports",
                     run->ports ? json_incref(run->ports) : json_array(), "ready", run->is_ready,
                     "ready_awaited", is_awaited, "ready_note", *note.text ? note.text : NULL,
                     "on_trial", run->trial && run->stage == STAGE_ALIVE);
}

static json_t *record_json(const RunRow *row, json_t *condition, TokenRole role)
{
    json_t *record = row_json(row, role);
    if (json_object_update_new(record, condition) == 0 &&
        json_object_set_new(record, "crash_loop", json_boolean(crashes_are_a_loop(row))) == 0)
        return record;
    json_decref(record);
    return NULL;
}

json_t *run_json(const Run *run, TokenRole role)
{
    return record_json(&run->row, run_condition(run), role);
}

bool write_record(ApiCall *call, const RunRow *row, json_t *condition, bool with_spec)
{
    static const char spec_key[] = ",\"spec\":";
    struct evbuffer *out = call->body;
    bool ok = json_write_start(out, record_json(row, condition, call->role));
    if (ok && with_spec && row->spec)
        ok = evbuffer_add(out, spec_key, strlen(spec_key)) == 0 && write_spec(call, row->spec);
    return ok && evbuffer_add(out, "}", 1) == 0;
}

bool write_run(ApiCall *call, const Run *run)
{
    return write_record(call, &run->row, run_condition(run), true);
}

void reply_run(ApiCall *call, int status)
{
    stages_refresh(call->supervisor, call->run);
    if (write_run(call, call->run) && evbuffer_add(call->body, "\n", 1) == 0)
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

/* Replaces id by that of its program's newest run; by 0 if there is no such run. */
static bool find_newest(sqlite3 *db, int64_t *id)
{
    int64_t first_id = 0;
    return sql_integer(db, &first_id, "SELECT first_id FROM isolates WHERE id = %lld",
                       (long long)*id) &&
           sql_integer(db, id,
                       "SELECT id FROM isolates WHERE first_id = %lld ORDER BY id DESC LIMIT 1",
                       (long long)first_id);
}

static void read_run(ApiCall *call)
{
    int64_t id = 0;
    if (*call->subject == '0' || !unit_parse(UNIT_COUNT, call->subject, &id)) {
        reply_not_found(call);
        return;
    }
    ReadScope scope = {TABLE_ISOLATES, call->means_latest ? EVERY_OWNER : id};
    StoreReader *reader = call_read(call, &scope, 1);
    if (!reader)
        return;
    if (call->means_latest && !find_newest(reader_db(reader), &id)) {
        call_end_read(call, reader, false);
        return;
    }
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

/* Looks in memory after the store too, in case a run was created in between. */
static void go_on_with_run(ApiCall *call)
{
    Run *run = call->means_latest ? registry_find_latest(call->supervisor, call->run) : NULL;
    if (run || (run = registry_find(call->supervisor, call->run->id_text)))
        call_set_run(call, run);
    if (call->is_reading)
        fresh_run(call);
    else
        call->handler(call);
}

void find_run(ApiCall *call)
{
    bool is_id = looks_like_id(call->subject);
    if (!query_flag(call, "latest", &call->means_latest))
        return;
    call->means_latest |= !is_id;
    Run *run = registry_find(call->supervisor, call->subject);
    if (run) {
        call_set_run(call, run);
        go_on_with_run(call);
    } else if (is_id) {
        call_work(call, LANE_QUERY, read_run, go_on_with_run);
    } else {
        reply_not_found(call);
    }
}

bool reply_superseded(ApiCall *call, const Run *latest)
{
    return reply_problem(
        call, 409,
        "isolate %s is an earlier run of a program that is now isolate %s; use that "
        "id, or ask for the latest",
        call->run->id_text, latest->id_text);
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
