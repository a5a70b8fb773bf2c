/* Discovery. tests/discovery holds these answers to a real Traefik and Prometheus. */
#include "admin/discovery/prometheus.h"
#include "admin/discovery/traefik.h"
#include "tests/api/support/shop.h"

#define expect_json(value, expected)                                                     \
    do {                                                                                 \
        const json_t *found = (value), *wanted = parse(expected);                        \
        cr_assert(json_equal(found, wanted), "%s is not %s", show(found), show(wanted)); \
    } while (0)

static const DiscoveryQuery local = {.host = "10.0.0.5"};

/* listeners is a list such as "8080 127.0.0.1/8005". Each port's host_port is 10000 higher. */
static DiscoveryTarget target(int id, const char *name, const char *fields, const char *listeners)
{
    json_t *ports = keep(json_array());
    for (char *rest = (char *)text("%s", listeners), *word; (word = strsep(&rest, " "));) {
        const char *address = strchr(word, '/') ? strsep(&word, "/") : "::";
        int port = (int)strtol(word, NULL, 10);
        json_array_append_new(ports, json_pack("{ss si si}", "address", address, "port", port,
                                               "host_port", port + 10000));
    }
    json_t *parsed = parse(text("{%s}", fields));
    return (DiscoveryTarget){text("%d", id), name, id, show(parsed), parsed, ports};
}

static const char *address_for(DiscoveryQuery query, const char *fields, const char *listeners)
{
    DiscoveryTarget shop = target(1, "shop", fields, listeners);
    TargetAddress address;
    AtollError error;
    return text("%s",
                target_address(&shop, &query, 0, &address, &error) ? address.text : error.message);
}

Test(discovery, hints_choose_the_main_port)
{
    static const char *const cases[][3] = {
        {"", "9000 8000", "10.0.0.5:19000"},
        {"", "9000 8080", "10.0.0.5:18080"},
        {"'ports': {'8005': 0, '8081': 0}", "127.0.0.1/8005 8081", "10.0.0.5:18081"},
        {"'ports': {'9000': 0}", "8080 9000", "10.0.0.5:19000"},
        {"'ports': {'9000': 0}, 'ready': {'port': 7000}", "9000 7000", "10.0.0.5:17000"},
        {"'properties': {'com.sun.management.jmxremote.port': '9010'},"
         " 'vm_options': ['-Dcom.sun.management.jmxremote.rmi.port=9011']",
         "9010 9011 41234 127.0.0.1/9000", "127.0.0.1:19000"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_text(address_for(local, cases[i][0], cases[i][1]), cases[i][2]);
}

Test(discovery, the_host_is_one_that_the_asker_can_reach)
{
    DiscoveryQuery remote = {"10.0.0.5", .is_remote = true};
    expect_text(address_for(remote, "", "0.0.0.0/80"), "10.0.0.5:10080");
    expect_text(address_for(remote, "", "fd00::7/80"), "[fd00::7]:10080");
    expect_part(address_for(remote, "", "127.0.0.1/80"), "other machines cannot reach");
    DiscoveryQuery over_ipv6 = {.host = "::1"};
    expect_text(address_for(over_ipv6, "", "80"), "[::1]:10080");
    expect_text(address_for(over_ipv6, "", "0.0.0.0/80"), "127.0.0.1:10080");
    over_ipv6 = (DiscoveryQuery){"fd00::5", .is_remote = true};
    expect_part(address_for(over_ipv6, "", "0.0.0.0/80"), "set advertise_host");
}

#define TARGETS(...)                  \
    (DiscoveryTarget[]){__VA_ARGS__}, \
        sizeof(DiscoveryTarget[]){__VA_ARGS__} / sizeof(DiscoveryTarget)

Test(discovery, no_name_breaks_a_rule)
{
    const json_t *answer = keep(traefik_configuration(
        TARGETS(target(1, "A`) || Host(`b", "", "80"), target(2, "웹", "", "80"),
                target(3, NULL, "", "80"), target(4, "a host b", "", "80")),
        &(DiscoveryQuery){"h", .domain = "example.com"}));
    expect_json(at(answer, "http.routers"),
                "{'a-host-b': {'rule': 'Host(`a-host-b.example.com`)', 'service': 'a-host-b'},"
                " 'isolate-2': {'rule': 'Host(`isolate-2.example.com`)', 'service': 'isolate-2'},"
                " 'isolate-3': {'rule': 'Host(`isolate-3.example.com`)', 'service': 'isolate-3'}}");
    expect_json(at(answer, "problems"),
                "[{'id': '4', 'detail': 'the name of an older program also becomes a-host-b'}]");
}

Test(discovery, labels_become_options_of_the_right_type)
{
    DiscoveryTarget shop = target(
        1, "shop",
        "'labels': {'Traefik.HTTP.routers.Web.entrypoints': 'a , b', 'traefik.docker.network': 'x',"
        " 'traefik.http.routers.Web.priority': '7', 'traefik.http.routers.Web.tls': 'True',"
        " 'traefik.http.routers.Web.tls.domains[0].sans': 'x',"
        " 'traefik.http.services.s.loadbalancer.server.port': '8443',"
        " 'traefik.http.services.s.loadbalancer.server.scheme': 'https',"
        " 'traefik.http.middlewares.m.headers.customrequestheaders.X-Who': '{{ a, b }}',"
        " 'traefik.tcp.routers.db.rule': 'HostSNI(`*`)'}",
        "8080 8443");
    expect_json(
        keep(traefik_configuration(&shop, 1, &local)),
        "{'http': {'routers': {'Web': {'entryPoints': ['a', 'b'], 'priority': 7,"
        "   'tls': {'domains': [{'sans': ['x']}]}, 'rule': 'Host(`shop`)', 'service': 's'}},"
        "  'services': {'s': {'loadBalancer': {'servers': [{'url': 'https://10.0.0.5:18443'}]}}},"
        "  'middlewares': {'m': {'headers': {'customRequestHeaders': {'X-Who': '{{ a, b }}'}}}}},"
        " 'tcp': {'routers': {'db': {'rule': 'HostSNI(`*`)', 'service': 'shop'}},"
        "  'services': {'shop': {'loadBalancer': {'servers': [{'address': '10.0.0.5:18080'}]}}}}}");
}

Test(discovery, copies_share_a_service_and_a_conflict_costs_only_the_newer)
{
    const char *format = "'labels': {'traefik.http.routers.r.rule': 'Path(`/%s`)',"
                         " 'traefik.http.services.s.loadbalancer.server.port': '%d'}";
    const json_t *answer = keep(traefik_configuration(
        TARGETS(target(1, "a", text(format, "", 80), "10.0.0.1/80"),
                target(2, "b", text(format, "other", 80), "10.0.0.2/80"),
                target(3, "c", text(format, "", 81), "10.0.0.3/80"),
                target(4, "d", text(format, "", 80), "10.0.0.4/80"),
                target(5, "e", "'labels': {'traefik.enable': 'false'}", "80")),
        &local));
    expect_json(
        answer,
        "{'http': {'routers': {'r': {'rule': 'Path(`/`)', 'service': 's'}},"
        "  'services': {'s': {'loadBalancer': {'servers': [{'url': 'http://10.0.0.1:10080'},"
        "   {'url': 'http://10.0.0.4:10080'}]}}}},"
        " 'problems': [{'id': '2', 'detail': 'an older program defines http.routers.r otherwise'},"
        "  {'id': '3', 'detail': 'it does not listen on port 81'}]}");
}

Test(discovery, prometheus_gets_only_names_that_it_takes)
{
    const json_t *groups = keep(prometheus_groups(
        TARGETS(
            target(1, "a b",
                   "'labels': {'team.name': 'é', '1st': 'x', '__address__': 'y', 'isolate': 'z',"
                   " 'prometheus.io/path': '/m', 'prometheus.io/port': '9404'}",
                   "8080 9404"),
            target(2, NULL, "'labels': {'prometheus.io/port': '1'}", "80"),
            target(3, NULL, "'labels': {'prometheus.io/scrape': 'false'}", "80")),
        &local));
    expect_like(groups, "[{'targets': ['10.0.0.5:19404'], 'labels': {'isolate': 'a b', '_1st': 'x',"
                        "   'team_name': 'é', '__metrics_path__': '/m', '__meta_atoll_id': '1',"
                        "   '__meta_atoll_label___address__': 'y'}},"
                        " {'targets': [], 'labels': {'isolate': '2',"
                        "   '__meta_atoll_problem': 'it does not listen on port 1'}}]");
    cr_assert(!json_object_get(at(groups, "0.labels"), "__address__"));
    cr_assert(!json_object_get(at(groups, "0.labels"), "prometheus_io_path"));
}

static const char *const bad_labels[][2] = {
    {"'traefik.http.routers.a.rules': 'x'",
     "traefik.http.routers.a.rules is not among the options"},
    {"'traefik.http.routers..rule': 'x'", "is not among the options"},
    {"'traefik.http.routers.a.tls.domains[].main': 'x'", "is not among the options"},
    {"'traefik.http.routers.a': 'x'", "is not among the options"},
    {"'traefik.enable': 'yes'", "traefik.enable must be true or false"},
    {"'traefik.http.routers.a.priority': '1e3'", "must be a whole number"},
    {"'traefik.http.middlewares.a.ratelimit.period': '1d'", "must be a duration"},
    {"'traefik.http.middlewares.a.ratelimit.period': '9999999h'", "must be a duration"},
    {"'traefik.http.services.a.loadbalancer.server.port': '65536'", "must be a port"},
    {"'traefik.http.services.a.loadbalancer.server.scheme': 'http://b/'", "must be http, https"},
    {"'traefik.http.routers.a.rule': '\\u007f'", "holds a character"},
    {"'traefik.http.routers.a.rule': '\\uffff'", "holds a character"},
    {"'traefik.http.routers.a.tls': 'false', 'traefik.http.routers.a.tls.options': 'b'",
     "contradicts"},
    {"'traefik.http.routers.a.tls': 'false', 'traefik.http.routers.a.tls.domains[0].main': 'b'",
     "contradicts"},
    {"'traefik.tcp.routers.a.priority': '1'", "traefik.tcp.routers.a.rule is missing"},
    {"'traefik.http.routers.a.rule': 'x', 'traefik.http.services.b.loadbalancer.sticky': 'true',"
     " 'traefik.http.services.c.loadbalancer.sticky': 'true'",
     "traefik.http.routers.a.service must name one"},
    {"'prometheus.io/path': 'metrics'", "prometheus.io/path must start with a slash"},
    {"'prometheus.io/port': 'web'", "prometheus.io/port must be a port"},
};

Test(discovery, a_bad_label_is_named)
{
    for (size_t i = 0; i < sizeof bad_labels / sizeof *bad_labels; i++) {
        json_t *labels = parse(text("{%s}", bad_labels[i][0]));
        AtollError error = {"nothing"};
        cr_assert(!traefik_check_labels(labels, &error) || !prometheus_check_labels(labels, &error),
                  "%s", bad_labels[i][0]);
        expect_part(error.message, bad_labels[i][1]);
    }
}

SERVER_TEST(discovery, ready_programs_are_listed_and_stay_asleep)
{
    server_start();
    expect_json(get("/v1/discovery/traefik"), "{}");
    load_ready("Sleeper", "'name': 'deaf'");
    load_ready("Counter", "'name': 'unready', 'ready': {'log': 'never'}");
    const json_t *shop = load("Counter", "'name': 'shop', 'labels': {'team': 'a'}");
    eventually(json_is_true(at(view(shop, ""), "ready")));
    const json_t *asleep = expect_status(call("POST", path_of(shop, "/hibernate"), NULL), 200);
    const char *address = text("127.0.0.1:%d", (int)number_at(asleep, "ports.0.host_port"));

    expect_like(get("/v1/discovery/prometheus"),
                text("[{'targets': ['%s'], 'labels': {'isolate': 'shop', 'team': 'a'}}]", address));
    expect_json(
        get("/v1/discovery/traefik?domain=example.com"),
        text("{'http': {'routers': {'shop': {'rule': 'Host(`shop.example.com`)', 'service': "
             "'shop'}},"
             " 'services': {'shop': {'loadBalancer': {'servers': [{'url': 'http://%s'}]}}}}}",
             address));
    expect_json(get("/v1/discovery/traefik?opt_in=true"), "{}");
    expect_json(get("/v1/discovery/prometheus?opt_in=true"), "[]");
    expect_status(call("GET", "/v1/discovery/traefik?domain=.example.com", NULL), 400);
    expect_problem(call("GET", "/v1/discovery/traefik?domain=a%60b", NULL), 400,
                   "domain: expected");
    expect_like(view(shop, ""), "{'hibernated': true, 'wakes': 0}");
    unload(shop);
    expect_json(get("/v1/discovery/prometheus"), "[]");
}

SERVER_TEST(discovery, a_restart_is_listed_until_it_has_failed_to_become_ready)
{
    server_start();
    write_file("go", "");
    open_shop("shop", "'socket:8080', 'await:go', 'out:Started'",
              "'ports': {'8080': 0}, 'ready': {'log': 'Started', 'timeout_seconds': 5}");
    cr_assert(unlink("go") == 0);
    const json_t *next = expect_status(call("POST", "/v1/isolates/shop/restart", NULL), 201);
    expect_like(get("/v1/discovery/prometheus"), "[{'labels': {'isolate': 'shop'}}]");
    eventually(json_array_size(get("/v1/discovery/prometheus")) == 0);
    expect_like(view(next, ""), "{'state': 'running', 'ready': false}");
}

SERVER_TEST(discovery, advertise_host_must_be_a_host)
{
    expect_part(server_refusal("--advertise-host", "http://shop:80"),
                "expected a host's name or address alone");
}

SERVER_TEST(discovery, a_spec_with_a_bad_label_is_refused)
{
    server_start();
    expect_problem(
        call("POST", "/v1/isolates", spec("Hello", text("'labels': {%s}", bad_labels[0][0]))), 422,
        text("labels: %s", bad_labels[0][1]));
}
