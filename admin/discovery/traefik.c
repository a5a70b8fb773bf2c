#include "admin/discovery/traefik.h"

#include "admin/discovery/traefik_labels.h"
#include "admin/support/error.h"
#include "admin/support/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char *const protocols[] = {"http", "tcp"};
static const char *const kinds[] = {"routers", "services", "middlewares"};

enum {
    PROTOCOL_COUNT = sizeof protocols / sizeof *protocols,
    KIND_COUNT = sizeof kinds / sizeof *kinds,
};

/* One target on its way into the configuration. */
typedef struct {
    const DiscoveryTarget *target;
    const DiscoveryQuery *query;
    char name[256]; /* Of its default router and service, and the host in its default rule. */
    json_t *tree;
    bool has_default_service;
    bool is_out_of_memory;
    AtollError error;
} Routing;

typedef struct {
    json_t *tree;
    json_t *default_names; /* A set: those that a default service has taken. */
    json_t *problems;
} TraefikAnswer;

bool traefik_check_labels(json_t *labels, AtollError *error)
{
    json_t *tree = traefik_read_labels(labels, error);
    json_decref(tree);
    return tree != NULL;
}

/* ---- One target ---- */

/* What is left of the name can be put in a rule as it is. */
static void choose_name(Routing *routing)
{
    const char *name = routing->target->name ? routing->target->name : "";
    char *start = routing->name;
    char *end = start;
    for (; *name && isascii(*name) && end < start + sizeof routing->name - 1; name++) {
        if (isalnum(*name) || strchr("._-", *name))
            *end++ = (char)tolower(*name);
        else if (end > start && end[-1] != '-')
            *end++ = '-';
    }
    while (end > start && end[-1] == '-')
        end--;
    *end = '\0';
    if (*name || end == start)
        snprintf(start, sizeof routing->name, "isolate-%" PRId64, routing->target->first_id);
}

/* Takes value. */
static void set(Routing *routing, json_t *object, const char *key, json_t *value)
{
    routing->is_out_of_memory |= json_object_set_new(object, key, value) != 0;
}

/* Labels describe one server, by the port that the program knows. Traefik wants a list of them, by
 * their addresses. */
static bool complete_service(Routing *routing, json_t *service, bool is_http)
{
    json_t *balancer = traefik_section(service, "loadBalancer");
    json_t *server = traefik_section(balancer, "server");
    int port = (int)json_integer_value(json_object_get(server, "port"));
    const char *scheme = json_string_value(json_object_get(server, "scheme"));
    TargetAddress address;
    if (!target_address(routing->target, routing->query, port, &address, &routing->error))
        return false;
    if (is_http)
        set(routing, server, "url",
            json_sprintf("%s://%s", scheme ? scheme : "http", address.text));
    else
        set(routing, server, "address", json_string(address.text));
    json_object_del(server, "port");
    json_object_del(server, "scheme");
    set(routing, balancer, "servers", json_pack("[O]", server));
    json_object_del(balancer, "server");
    return true;
}

static void complete_router(Routing *routing, json_t *router, json_t *services)
{
    const char *domain = routing->query->domain;
    if (!json_object_get(router, "rule"))
        set(routing, router, "rule",
            json_sprintf("Host(`%s%s%s`)", routing->name, domain ? "." : "", domain ? domain : ""));
    if (!json_object_get(router, "service"))
        set(routing, router, "service",
            json_string(json_object_iter_key(json_object_iter(services))));
}

/* Adds what Traefik adds to a container's labels. */
static bool complete_protocol(Routing *routing, const char *protocol)
{
    bool is_http = !strcmp(protocol, "http");
    if (!json_object_get(routing->tree, protocol) &&
        (!is_http || json_object_get(routing->tree, "tcp")))
        return true;
    json_t *section = traefik_section(routing->tree, protocol);
    json_t *services = traefik_section(section, "services");
    json_t *routers = traefik_section(section, "routers");
    if (json_object_size(services) == 0) {
        set(routing, services, routing->name, json_object());
        routing->has_default_service = true;
    }
    if (is_http && json_object_size(routers) == 0 && json_object_size(services) == 1)
        set(routing, routers, routing->name, json_object());

    for (void *at = json_object_iter(routers); at; at = json_object_iter_next(routers, at))
        complete_router(routing, json_object_iter_value(at), services);
    for (void *at = json_object_iter(services); at; at = json_object_iter_next(services, at)) {
        if (!complete_service(routing, json_object_iter_value(at), is_http))
            return false;
    }
    return true;
}

/* ---- Joining them ---- */

static json_t *servers_of(const json_t *definition)
{
    return json_object_get(json_object_get(definition, "loadBalancer"), "servers");
}

/* Services that differ only in their servers are one, which balances over all of those. */
static bool agree(const json_t *known, json_t *added)
{
    if (!servers_of(added))
        return json_equal(known, added);
    json_t *balancer = json_copy(json_object_get(added, "loadBalancer"));
    bool is_same = json_object_set(balancer, "servers", servers_of(known)) == 0 &&
                   json_equal(balancer, json_object_get(known, "loadBalancer"));
    json_decref(balancer);
    return is_same;
}

typedef bool DefinitionStep(Routing *routing, json_t *all, const char *protocol, const char *kind,
                            void *definition);

static bool check_definition(Routing *routing, json_t *all, const char *protocol, const char *kind,
                             void *definition)
{
    const char *name = json_object_iter_key(definition);
    json_t *known = json_object_get(json_object_get(json_object_get(all, protocol), kind), name);
    return !known || agree(known, json_object_iter_value(definition)) ||
           error_set(&routing->error, "an older program defines %s.%s.%s otherwise", protocol, kind,
                     name);
}

/* Traefik refuses a section that is empty, so each is made only for its first definition. */
static bool add_definition(Routing *routing, json_t *all, const char *protocol, const char *kind,
                           void *definition)
{
    json_t *section = traefik_section(traefik_section(all, protocol), kind);
    json_t *known = json_object_get(section, json_object_iter_key(definition));
    json_t *added = json_object_iter_value(definition);
    if (!known)
        set(routing, section, json_object_iter_key(definition), json_incref(added));
    else if (servers_of(known))
        routing->is_out_of_memory |= json_array_extend(servers_of(known), servers_of(added)) != 0;
    return true;
}

static bool for_each_definition(Routing *routing, json_t *all, DefinitionStep *step)
{
    for (size_t i = 0; i < PROTOCOL_COUNT * KIND_COUNT; i++) {
        const char *protocol = protocols[i / KIND_COUNT];
        const char *kind = kinds[i % KIND_COUNT];
        json_t *section = json_object_get(json_object_get(routing->tree, protocol), kind);
        for (void *at = json_object_iter(section); at; at = json_object_iter_next(section, at)) {
            if (!step(routing, all, protocol, kind, at))
                return false;
        }
    }
    return true;
}

static bool route(Routing *routing, TraefikAnswer *answer)
{
    const json_t *enable = json_object_get(routing->tree, "enable");
    if (enable ? json_is_false(enable) : routing->query->is_opt_in)
        return true;
    choose_name(routing);
    for (size_t i = 0; i < PROTOCOL_COUNT; i++) {
        if (!complete_protocol(routing, protocols[i]))
            return false;
    }
    if (routing->has_default_service && json_object_get(answer->default_names, routing->name))
        return error_set(&routing->error, "the name of an older program also becomes %s",
                         routing->name);
    if (!for_each_definition(routing, answer->tree, check_definition))
        return false;
    if (routing->has_default_service)
        set(routing, answer->default_names, routing->name, json_null());
    return for_each_definition(routing, answer->tree, add_definition);
}

/* The text may quote a label, and must not upset Traefik either. */
static json_t *describe_problem(Routing *routing)
{
    for (char *c = routing->error.message; *c; c++)
        *c = isascii(*c) && isprint(*c) ? *c : '?';
    return json_pack("{ss ss}", "id", routing->target->id, "detail", routing->error.message);
}

json_t *traefik_configuration(const DiscoveryTarget *targets, size_t count,
                              const DiscoveryQuery *query)
{
    TraefikAnswer answer = {json_object(), json_object(), json_array()};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Routing routing = {&targets[i], .query = query};
        routing.tree =
            traefik_read_labels(json_object_get(targets[i].spec, "labels"), &routing.error);
        if (!routing.tree || !route(&routing, &answer))
            json_gather(&answer.problems, describe_problem(&routing));
        json_decref(routing.tree);
        ok = !routing.is_out_of_memory && answer.problems;
    }
    if (ok && json_array_size(answer.problems) > 0)
        ok = json_object_set(answer.tree, "problems", answer.problems) == 0;
    json_decref(answer.default_names);
    json_decref(answer.problems);
    if (ok)
        return answer.tree;
    json_decref(answer.tree);
    return NULL;
}
