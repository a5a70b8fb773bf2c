#include "admin/discovery/prometheus.h"

#include "admin/support/error.h"
#include "admin/support/json.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define OWN_PREFIX "prometheus.io/"
#define META_PREFIX "__meta_atoll_label_"

typedef struct {
    bool is_listed;
    int port; /* 0, and NULL for the others, unless a label gives it. */
    const char *path;
    const char *scheme;
} ScrapeWishes;

static bool read_wish(ScrapeWishes *wishes, const char *key, const char *value, AtollError *error)
{
    if (!strcmp(key, "scrape"))
        return label_parse_flag(value, &wishes->is_listed, error);
    if (!strcmp(key, "port"))
        return label_parse_port(value, &wishes->port, error);
    if (!strcmp(key, "path")) {
        wishes->path = value;
        return *value == '/' || error_set(error, "must start with a slash");
    }
    if (strcmp(key, "scheme") != 0)
        return true; /* It may be meant for a rule that relabels. */
    wishes->scheme = value;
    return !strcmp(value, "http") || !strcmp(value, "https") ||
           error_set(error, "must be http or https");
}

static bool read_wishes(json_t *labels, ScrapeWishes *wishes, AtollError *error)
{
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        const char *key = json_object_iter_key(at);
        const char *value = json_string_value(json_object_iter_value(at));
        AtollError cause;
        if (starts_with(key, OWN_PREFIX) &&
            !read_wish(wishes, key + strlen(OWN_PREFIX), value, &cause))
            return error_set(error, "%s %s", key, cause.message);
    }
    return true;
}

bool prometheus_check_labels(json_t *labels, AtollError *error)
{
    return read_wishes(labels, &(ScrapeWishes){0}, error);
}

/* Prometheus refuses the whole answer if one label's name is not an identifier. A name that starts
 * with two underscores would steer the scrape. */
static int pass_on_label(json_t *out, const char *key, json_t *value)
{
    char *meta_name;
    if (asprintf(&meta_name, META_PREFIX "%s", key) < 0)
        return -1;
    char *name = meta_name + strlen(META_PREFIX);
    for (char *c = name; *c; c++)
        *c = isascii(*c) && isalnum(*c) ? *c : '_';
    name -= isdigit(*name) != 0; /* The prefix ends with an underscore. */
    bool is_for_series = *name && !starts_with(name, "__") && !starts_with(key, OWN_PREFIX) &&
                         strncasecmp(key, "traefik.", strlen("traefik.")) != 0;
    int failures = json_object_set(out, meta_name, value) |
                   (is_for_series ? json_object_set(out, name, value) : 0);
    free(meta_name);
    return failures;
}

/* problem may be NULL. */
static json_t *group_labels(const DiscoveryTarget *target, const ScrapeWishes *wishes,
                            const char *problem)
{
    json_t *given = json_object_get(target->spec, "labels");
    json_t *out = json_object();
    int failures = 0;
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at))
        failures |= pass_on_label(out, json_object_iter_key(at), json_object_iter_value(at));
    json_t *own = json_pack("{ss ss ss* ss* ss* ss*}", "isolate",
                            target->name ? target->name : target->id, "__meta_atoll_id", target->id,
                            "__meta_atoll_name", target->name, "__metrics_path__", wishes->path,
                            "__scheme__", wishes->scheme, "__meta_atoll_problem", problem);
    if ((json_object_update_new(out, own) | failures) == 0)
        return out;
    json_decref(out);
    return NULL;
}

json_t *prometheus_groups(const DiscoveryTarget *targets, size_t count, const DiscoveryQuery *query)
{
    json_t *groups = json_array();
    for (const DiscoveryTarget *target = targets; target < targets + count; target++) {
        ScrapeWishes wishes = {.is_listed = !query->is_opt_in};
        TargetAddress address;
        AtollError error;
        bool ok = read_wishes(json_object_get(target->spec, "labels"), &wishes, &error) &&
                  target_address(target, query, wishes.port, &address, &error);
        if (wishes.is_listed)
            json_gather(&groups,
                        json_pack("{s[s*] so}", "targets", ok ? address.text : NULL, "labels",
                                  group_labels(target, &wishes, ok ? NULL : error.message)));
    }
    return groups;
}
