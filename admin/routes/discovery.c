#include "admin/routes/discovery.h"

#include "admin/discovery/prometheus.h"
#include "admin/discovery/traefik.h"
#include "admin/routes/query.h"
#include "admin/supervisor/serving.h"

#include <stdlib.h>
#include <string.h>

typedef json_t *DiscoveryFormat(const DiscoveryTarget *targets, size_t count,
                                const DiscoveryQuery *query);

typedef struct {
    DiscoveryFormat *format;
    DiscoveryQuery query;
    DiscoveryTarget *targets;
    Run **runs; /* They own the targets' text. */
    size_t count;
} DiscoveryCall;

static int compare_ages(const void *a, const void *b)
{
    int64_t first = ((const DiscoveryTarget *)a)->first_id;
    int64_t second = ((const DiscoveryTarget *)b)->first_id;
    return (first > second) - (first < second);
}

/* The programs are in an order that no replacement changes. */
static void answer(ApiCall *call)
{
    DiscoveryCall *discovery = call->state;
    DiscoveryTarget *targets = discovery->targets;
    qsort(targets, discovery->count, sizeof *targets, compare_ages);
    bool ok = true;
    for (size_t i = 0; ok && i < discovery->count; i++)
        ok = (targets[i].spec = spec_parse(targets[i].spec_text)) != NULL;
    reply_json(call, 200,
               ok ? discovery->format(targets, discovery->count, &discovery->query) : NULL);
    for (size_t i = 0; i < discovery->count; i++)
        json_decref(targets[i].spec);
}

static void free_discovery(void *state)
{
    DiscoveryCall *discovery = state;
    for (size_t i = 0; i < discovery->count; i++) {
        json_decref(discovery->targets[i].ports);
        run_release(discovery->runs[i]);
    }
    free(discovery->targets);
    free((void *)discovery->runs);
}

static bool gather(DiscoveryCall *discovery, const Supervisor *supervisor)
{
    size_t most = supervisor->by_id.table.count + 1;
    discovery->targets = calloc(most, sizeof *discovery->targets);
    discovery->runs = calloc(most, sizeof(Run *));
    if (!discovery->targets || !discovery->runs)
        return false;
    for (Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        const RunRow *row = &run->row;
        /* A build's test servers are not meant for the world. */
        json_t *ports = row->command && !row->name ? NULL : serving_ports(run);
        if (json_array_size(ports) == 0) {
            json_decref(ports);
            continue;
        }
        discovery->runs[discovery->count] = run_retain(run);
        discovery->targets[discovery->count++] =
            (DiscoveryTarget){run->id_text, row->name, row->first_id, row->spec, .ports = ports};
    }
    return true;
}

static bool read_query(ApiCall *call, DiscoveryQuery *query)
{
    ConnectionEnds ends = connection_ends(call->connection);
    const char *host = call->api->advertise_host;
    snprintf(query->host, sizeof query->host, "%s", *host ? host : ends.own_address);
    query->is_remote = ends.is_remote;
    const char *domain = query->domain = query_text(call, "domain");
    if (domain && (!setting_is_host(domain) || strchr(domain, ':')))
        return reply_problem(call, 400, "domain: expected a name such as example.com");
    return query_flag(call, "opt_in", &query->is_opt_in);
}

static void discover(ApiCall *call, DiscoveryFormat *format)
{
    DiscoveryCall *discovery = call_state(call, sizeof *discovery, free_discovery);
    if (!discovery || !read_query(call, &discovery->query))
        return;
    discovery->format = format;
    if (gather(discovery, call->supervisor))
        call_work(call, LANE_REPORT, answer, NULL);
    else
        reply_json(call, 503, NULL);
}

void route_prometheus_targets(ApiCall *call)
{
    discover(call, prometheus_groups);
}

void route_traefik_targets(ApiCall *call)
{
    discover(call, traefik_configuration);
}
