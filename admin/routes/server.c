#include "admin/routes/server.h"

#include "admin/dashboard/files.h"
#include "base/embed.h"

#include <string.h>
#include <unistd.h>

EMBED(openapi_document, ADMIN_DIR "/openapi.json");

static json_t *store_json(const StoreStatus *store)
{
    return json_pack("{sb so sI sI sI sI}", "writable", !*store->problem, "error",
                     json_text(*store->problem ? store->problem : NULL), "size_bytes",
                     (json_int_t)store->size_bytes, "pending_bytes",
                     (json_int_t)store->pending_bytes, "dropped_records",
                     (json_int_t)store->dropped_records, "dropped_log_chunks",
                     (json_int_t)store->dropped_log_chunks);
}

static json_t *isolates_json(const Supervisor *supervisor)
{
    const Totals *totals = &supervisor->totals;
    return json_pack("{sI sI sI sI sI sI sI sI}", "starting",
                     (json_int_t)supervisor->state_counts[STATE_STARTING], "running",
                     (json_int_t)supervisor->state_counts[STATE_RUNNING], "max",
                     (json_int_t)supervisor->tunables->max_isolates, "created",
                     (json_int_t)totals->created, "exited", (json_int_t)totals->ended[STATE_EXITED],
                     "failed", (json_int_t)totals->ended[STATE_FAILED], "unloaded",
                     (json_int_t)totals->ended[STATE_UNLOADED], "restarted",
                     (json_int_t)totals->restarted);
}

static json_t *memory_json(const ApiCall *call)
{
    Footprint footprint = call->api->footprint;
    return json_pack("{sI sI sI sI sI}", "pss_bytes",
                     (json_int_t)footprint.shared_bytes + footprint.private_bytes, "shared_bytes",
                     (json_int_t)footprint.shared_bytes, "private_bytes",
                     (json_int_t)footprint.private_bytes, "used_bytes",
                     (json_int_t)atoll_memory().used_bytes, "max_bytes",
                     (json_int_t)memory_budget(&call->supervisor->memory, &call->tunables));
}

static json_t *hibernation_json(const Supervisor *supervisor, AtollPaging paging)
{
    return json_pack("{sI sI sI sI sI sI so}", "isolates", (json_int_t)paging.hibernated,
                     "disk_bytes", (json_int_t)paging.disk_bytes, "max_bytes",
                     (json_int_t)supervisor->paging.budget, "hibernations",
                     (json_int_t)paging.hibernations, "wakes", (json_int_t)paging.wakes, "failures",
                     (json_int_t)paging.failures, "last_failure",
                     json_text(*paging.last_failure ? paging.last_failure : NULL));
}

static json_t *jdks_json(const AtollJdks *jdks)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < jdks->count; i++) {
        const AtollJdk *jdk = &jdks->items[i];
        json_gather(&list, json_pack("{si so so sb}", "release", jdk->release, "java_version",
                                     json_text(jdk->version), "jdk_dir", json_text(jdk->dir),
                                     "default", i == 0));
    }
    return list;
}

static void describe_server(ApiCall *call)
{
    const Supervisor *supervisor = call->supervisor;
    CellFigures figures = cells_figures(supervisor->cells);
    AtollInfo info = figures.info;
    StoreStatus store = store_status(supervisor->store);
    json_t *method_area = json_pack("{sI sI sI}", "classes", (json_int_t)info.method_area_classes,
                                    "used_bytes", (json_int_t)info.method_area_used_bytes,
                                    "reserved_bytes", (json_int_t)info.method_area_reserved_bytes);
    json_t *templates = json_pack("{sI sI}", "count", (json_int_t)info.templates, "size_bytes",
                                  (json_int_t)info.template_bytes);
    json_t *class_cache = json_pack("{sI sI}", "size_bytes", (json_int_t)info.class_cache_bytes,
                                    "unused_bytes", (json_int_t)info.class_cache_unused_bytes);
    Timestamp started_at = timestamp_at(call->api->started_epoch_ns);
    reply_json(call, 200,
               json_pack("{ss so so so so si sI ss ss so so so so so so so}", "version",
                         ATOLL_VERSION, "java_version", json_text(info.java_version), "jdk_dir",
                         json_text(info.jdk_dir), "jdks", jdks_json(supervisor->jdks), "data_dir",
                         json_text(supervisor->dir->root.text), "pid", (int)getpid(), "cells",
                         (json_int_t)cells_count(supervisor->cells), "started_at", started_at.text,
                         "role", role_name(call->role), "isolates", isolates_json(supervisor),
                         "memory", memory_json(call), "hibernation",
                         hibernation_json(supervisor, figures.paging), "method_area", method_area,
                         "templates", templates, "class_cache", class_cache, "store",
                         store_json(&store)));
}

typedef struct {
    Footprint footprint;
    int64_t expiry_ns;
} Measurement;

/* Measuring takes longer the more isolates there are, so a result is reused for REUSE_FACTOR times
 * as long as it took. */
static void measure_memory(ApiCall *call)
{
    enum { REUSE_FACTOR = 50 };
    Measurement *measurement = call->state;
    int64_t start_ns = clock_now_ns();
    measurement->footprint = cells_footprint(call->supervisor->cells);
    measurement->expiry_ns = start_ns + (clock_now_ns() - start_ns) * REUSE_FACTOR;
}

static void keep_measurement(ApiCall *call)
{
    const Measurement *measurement = call->state;
    call->api->footprint = measurement->footprint;
    call->api->footprint_expiry_ns = measurement->expiry_ns;
    describe_server(call);
}

void route_server(ApiCall *call)
{
    if (call->arrived_ns < call->api->footprint_expiry_ns)
        describe_server(call);
    else if (call_state(call, sizeof(Measurement), NULL))
        call_work(call, LANE_REPORT, measure_memory, keep_measurement);
}

/* This is a liveness check. Restarting a server whose disk or memory is full would only stop its
 * programs, so such a server still answers 200. */
void route_health(ApiCall *call)
{
    StoreStatus store = store_status(call->supervisor->store);
    AtollError shortage = {""};
    bool is_short = !memory_check(&call->supervisor->memory, &shortage);
    json_t *detail = *store.problem
                         ? json_sprintf("cannot write the history: %s%s%s%s", store.problem,
                                        store.has_dropped_output ? "; output has been dropped" : "",
                                        is_short ? "; " : "", shortage.message)
                         : json_text(is_short ? shortage.message : NULL);
    const char *status = *store.problem || is_short ? "degraded" : "ok";
    Timestamp started_at = timestamp_at(call->api->started_epoch_ns);
    reply_json(call, 200,
               json_pack("{ss ss so sI}", "status", call->supervisor->closing ? "stopping" : status,
                         "started_at", started_at.text, "detail", detail, "dropped_records",
                         (json_int_t)store.dropped_records));
}

static void reply_constant(ApiCall *call, const void *data, size_t size, const char *content_type)
{
    if (evbuffer_add_reference(call->body, data, size, NULL, NULL) == 0)
        reply_body(call, 200, content_type);
    else
        reply_json(call, 503, NULL);
}

void route_openapi(ApiCall *call)
{
    reply_constant(call, openapi_document, strlen(openapi_document), "application/json");
}

void route_dashboard(ApiCall *call)
{
    const DashboardFile *file = dashboard_file(call->name);
    call_header(call, "Content-Security-Policy",
                "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
    reply_constant(call, file->text, strlen(file->text), file->content_type);
}
