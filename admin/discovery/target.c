#include "admin/discovery/target.h"

#include "admin/support/error.h"
#include "base/text.h"

#include <stdlib.h>

enum { USUAL_PORT = 8080, FIRST_EPHEMERAL_PORT = 32768 };

typedef struct {
    const char *address;
    int port;
    int host_port;
} TargetListener;

static bool is_loopback(const char *address)
{
    return starts_with(address, "127.") || !strcmp(address, "::1");
}

/* The properties of JMX may be anywhere among the options, the properties and the environment. */
static bool is_for_jmx(const DiscoveryTarget *target, int port)
{
    static const char prefix[] = "com.sun.management.jmxremote.";
    for (const char *at = target->spec_text; (at = strstr(at, prefix));) {
        at += strlen(prefix);
        const char *end = at + strspn(at, "abcdefghijklmnopqrstuvwxyz.");
        if (starts_with(end - strlen(".port"), ".port") &&
            strtol(end + strspn(end, "=\": "), NULL, 10) == port)
            return true;
    }
    return false;
}

/* How likely a listener is to be the program's main one. Each hint outweighs all after it. */
static int rank(const DiscoveryTarget *target, TargetListener listener)
{
    char key[16];
    snprintf(key, sizeof key, "%d", listener.port);
    const json_t *ready = json_object_get(target->spec, "ready");
    const bool hints[] = {
        listener.port == json_integer_value(json_object_get(ready, "port")),
        !is_for_jmx(target, listener.port),
        json_object_get(json_object_get(target->spec, "ports"), key) != NULL,
        listener.port < FIRST_EPHEMERAL_PORT,
        !is_loopback(listener.address),
        listener.port == USUAL_PORT,
    };
    int result = 0;
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        result = 2 * result + hints[i];
    return result;
}

/* Of equals, the oldest. Its address is NULL if there is none. */
static TargetListener choose(const DiscoveryTarget *target, int port)
{
    TargetListener best = {0};
    int best_rank = -1;
    for (size_t i = 0; i < json_array_size(target->ports); i++) {
        TargetListener each;
        if (json_unpack(json_array_get(target->ports, i), "{ss si si}", "address", &each.address,
                        "port", &each.port, "host_port", &each.host_port) != 0 ||
            (port && port != each.port))
            continue;
        int each_rank = rank(target, each);
        if (each_rank > best_rank) {
            best = each;
            best_rank = each_rank;
        }
    }
    return best;
}

bool target_address(const DiscoveryTarget *target, const DiscoveryQuery *query, int port,
                    TargetAddress *address, AtollError *error)
{
    TargetListener listener = choose(target, port);
    const char *host = listener.address;
    if (!host)
        return port ? error_set(error, "it does not listen on port %d", port)
                    : error_set(error, "it listens on no port");
    if (is_loopback(host) && query->is_remote)
        return error_set(error, "port %d is on %s, which other machines cannot reach",
                         listener.port, host);
    bool is_any_ipv4 = !strcmp(host, "0.0.0.0");
    if (is_any_ipv4 && strchr(query->host, ':') && query->is_remote)
        return error_set(error, "port %d has only IPv4; set advertise_host", listener.port);
    if (is_any_ipv4 && strchr(query->host, ':'))
        host = "127.0.0.1";
    else if (is_any_ipv4 || !strcmp(host, "::"))
        host = query->host;
    snprintf(address->text, sizeof address->text, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host,
             listener.host_port);
    return true;
}

bool label_parse_flag(const char *text, bool *flag, AtollError *error)
{
    *flag = !strcasecmp(text, "true");
    return *flag || !strcasecmp(text, "false") || error_set(error, "must be true or false");
}

bool label_parse_port(const char *text, int *port, AtollError *error)
{
    char *end;
    long number = strtol(text, &end, 10);
    *port = (int)number;
    return (!*end && number >= 1 && number <= UINT16_MAX) ||
           error_set(error, "must be a port from 1 to 65535");
}
