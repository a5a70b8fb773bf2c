#include "admin/routes/trace.h"

#include "admin/routes/classes.h"
#include "admin/store/sql.h"

typedef struct {
    struct evbuffer *out;
    json_int_t pid;
    json_t *lanes; /* By thread. */
    bool failed;
} TraceWriter;

static void add_event(TraceWriter *trace, json_t *event)
{
    trace->failed |= evbuffer_add(trace->out, ",\n", 2) != 0;
    trace->failed |= !json_write(trace->out, event);
}

static json_t *name_event(const TraceWriter *trace, const char *kind, json_int_t tid,
                          const char *name)
{
    return json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", kind, "pid", trace->pid, "tid", tid,
                     "args", "name", json_text(name));
}

/* A viewer shows it beside the name of the process. */
static json_t *restore_event(const TraceWriter *trace, int64_t captured_id)
{
    json_t *label =
        captured_id == ATOLL_NEVER
            ? json_string("restored from a snapshot")
            : json_sprintf("restored from a snapshot of isolate %lld", (long long)captured_id);
    return json_pack("{ss ss sI si s{so}}", "ph", "M", "name", "process_labels", "pid", trace->pid,
                     "tid", 0, "args", "labels", label);
}

typedef struct {
    int64_t id; /* ATOLL_NEVER in a run from before threads had ids. */
    const char *name;
} TracedThread;

static json_int_t lane_of(TraceWriter *trace, TracedThread thread)
{
    const char *name = thread.name ? thread.name : "unknown";
    char id[24];
    snprintf(id, sizeof id, "%lld", (long long)thread.id);
    const char *key = thread.id == ATOLL_NEVER ? name : id;
    json_int_t lane = json_integer_value(json_object_get(trace->lanes, key));
    if (lane == 0) {
        lane = (json_int_t)json_object_size(trace->lanes) + 1;
        trace->failed |= json_object_set_new_nocheck(trace->lanes, key, json_integer(lane)) != 0;
        add_event(trace, name_event(trace, "thread_name", lane, name));
    }
    return lane;
}

/* Takes args. Times are printed from integers, so that spans which nest still do when rounded. */
static void add_span(TraceWriter *trace, const char *phase, const char *name, TracedThread thread,
                     int64_t start_ns, int64_t ns, json_t *args)
{
    if (start_ns != ATOLL_NEVER && ns != ATOLL_NEVER) {
        json_int_t tid = lane_of(trace, thread);
        struct evbuffer *out = trace->out;
        trace->failed |=
            evbuffer_add_printf(out,
                                ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%lld,\"tid\":%lld,\"ts\":%"
                                "lld.%03d,\"dur\":%lld.%03d,",
                                phase, trace->pid, tid, (long long)start_ns / 1000,
                                (int)(start_ns % 1000), (long long)ns / 1000, (int)(ns % 1000)) < 0;
        json_t *rest = json_pack("{so sO}", "name", json_text(name), "args", args);
        trace->failed |= !json_write_members(out, rest);
    }
    json_decref(args);
}

static void add_class(TraceWriter *trace, const AtollClassRecord *r)
{
    add_span(trace, "load", r->name, (TracedThread){r->thread_id, r->thread}, r->start_ns,
             r->load_ns,
             json_pack("{so so so so so so}", "loader", json_text(r->loader), "source",
                       json_text(r->source), "origin", json_text(r->origin), "loaded_by",
                       json_text(r->loaded_by), "self_ns", json_optional(r->load_self_ns),
                       "transform_ns", json_optional(r->transform_ns)));
    add_span(trace, "link", r->name, (TracedThread){r->link_thread_id, r->link_thread},
             r->link_start_ns, r->link_ns,
             json_pack("{so so so}", "loader", json_text(r->loader), "verify_ns",
                       json_optional(r->verify_ns), "prepare_ns", json_optional(r->prepare_ns)));
    if (r->init_ns > 0)
        add_span(trace, "init", r->name, (TracedThread){r->init_thread_id, r->init_thread},
                 r->init_start_ns, r->init_ns,
                 json_pack("{so so so so so so}", "loader", json_text(r->loader), "state",
                           json_text(r->state), "init_trigger", json_text(r->init_trigger),
                           "triggered_by", json_text(r->triggered_by), "trigger_site",
                           json_text(r->trigger_site), "self_ns", json_optional(r->init_self_ns)));
}

static void write_trace(ApiCall *call)
{
    StoreReader *reader = call_read(call, &(ReadScope){TABLE_CLASSES, call->row.id}, 1);
    if (!reader)
        return;
    TraceWriter trace = {call->body, call->row.id, json_object(), false};
    evbuffer_add_printf(trace.out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n");
    trace.failed |=
        !json_write(trace.out, name_event(&trace, "process_name", 0,
                                          call->row.name ? call->row.name : call->run->id_text));

    if (call->row.restored)
        add_event(&trace, restore_event(&trace, call->row.restored_from));

    sqlite3_stmt *rows = sql_prepare(
        reader_db(reader), "SELECT * FROM classes WHERE owner_id = %lld ORDER BY id", trace.pid);
    while (sql_next(rows)) {
        ClassRow row;
        table_read_row(TABLE_CLASSES, rows, &row);
        add_class(&trace, &row.record);
    }
    json_decref(trace.lanes);
    if (evbuffer_add_printf(trace.out, "\n]}\n") < 0 || trace.failed)
        reply_json(call, 503, NULL);
    else
        reply_body(call, 200, "application/json");
    call_end_read(call, reader, sql_finish(rows));
}

void route_trace(ApiCall *call)
{
    query_history(call, LANE_EXPORT, write_trace);
}
