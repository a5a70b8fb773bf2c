#include "admin/supervisor/normalize.h"

#include "admin/discovery/prometheus.h"
#include "admin/discovery/traefik.h"
#include "admin/supervisor/launch.h"
#include "admin/support/error.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BYTES (INT64_C(1) << 46)

enum { MAX_READY_TEXT_BYTES = 1024, MAX_PORTS = 64, MAX_LABEL_BYTES = 8192 };

typedef enum {
    FIELD_NAME,
    FIELD_CELL,
    FIELD_WORD, /* Text that is not empty. */
    FIELD_URL_PATH,
    FIELD_TEXT,
    FIELD_LIST,
    FIELD_PATHS, /* A list that is null unless it is given. */
    FIELD_MAP,
    FIELD_PORTS,
    FIELD_POLICY,
    FIELD_UPDATE,
    FIELD_RELEASE, /* A number, which may be given as text. */
    FIELD_NUMBER,
    FIELD_IDLE_TIME, /* A number that may be 0. */
    FIELD_SIGNED,    /* One that may be negative too. */
    FIELD_BOOLEAN,
    FIELD_GROUP,
} FieldType;

/* A list of fields ends with one that has no name. */
typedef struct SpecField {
    const char *name;
    FieldType type;
    int64_t maximum; /* Of a number; or, unless 0, of the length of a text. */
    int64_t initial; /* Unless 0, the default of a number. */
    const struct SpecField *members;
} SpecField;

static const SpecField limit_fields[] = {
    {"heap_bytes", FIELD_NUMBER, .maximum = MAX_BYTES},
    {"native_bytes", FIELD_NUMBER, .maximum = MAX_BYTES},
    {"metaspace_bytes", FIELD_NUMBER, .maximum = MAX_BYTES},
    {"stack_bytes", FIELD_NUMBER, .maximum = MAX_BYTES},
    {"threads", FIELD_NUMBER, .maximum = INT32_MAX},
    {"open_files", FIELD_NUMBER, .maximum = INT32_MAX},
    {"cpu_percent", FIELD_NUMBER, .maximum = INT32_MAX},
    {"wall_seconds", FIELD_NUMBER, .maximum = INT32_MAX},
    {0},
};

static const SpecField allow_fields[] = {
    {"exec", .type = FIELD_BOOLEAN},
    {"jni", .type = FIELD_BOOLEAN},
    {"read", .type = FIELD_PATHS},
    {"write", .type = FIELD_PATHS},
    {0},
};

static const SpecField ready_fields[] = {
    {"port", FIELD_NUMBER, .maximum = UINT16_MAX},
    {"path", FIELD_URL_PATH, .maximum = MAX_READY_TEXT_BYTES},
    {"log", FIELD_WORD, .maximum = MAX_READY_TEXT_BYTES},
    {"timeout_seconds", FIELD_NUMBER, .maximum = INT32_MAX, .initial = 120},
    {"interval_seconds", FIELD_NUMBER, .maximum = INT32_MAX, .initial = 5},
    {"failures", FIELD_NUMBER, .maximum = INT32_MAX, .initial = 3},
    {0},
};

static const SpecField spec_fields[] = {
    {"name", .type = FIELD_NAME},
    {"main_class", .type = FIELD_WORD},
    {"jar", .type = FIELD_WORD},
    {"module", .type = FIELD_WORD},
    {"source_file", .type = FIELD_WORD},
    {"classpath", .type = FIELD_LIST},
    {"args", .type = FIELD_LIST},
    {"vm_options", .type = FIELD_LIST},
    {"properties", .type = FIELD_MAP},
    {"env", .type = FIELD_MAP},
    {"cwd", .type = FIELD_WORD},
    {"stdin", .type = FIELD_TEXT},
    {"limits", FIELD_GROUP, .members = limit_fields},
    {"allow", FIELD_GROUP, .members = allow_fields},
    {"restart", .type = FIELD_POLICY},
    {"cell", .type = FIELD_CELL},
    {"jdk", .type = FIELD_RELEASE},
    {"idle_seconds", FIELD_IDLE_TIME, .maximum = INT32_MAX, .initial = 30},
    {"ready", FIELD_GROUP, .members = ready_fields},
    {"ports", .type = FIELD_PORTS},
    {"update", .type = FIELD_UPDATE},
    {"priority", FIELD_SIGNED, .maximum = INT32_MAX},
    {"labels", .type = FIELD_MAP},
    {"snapshot", .type = FIELD_BOOLEAN},
    {0},
};

static bool any_item(json_t *container, bool (*test)(const json_t *item))
{
    for (size_t i = 0; i < json_array_size(container); i++) {
        if (test(json_array_get(container, i)))
            return true;
    }
    for (void *at = json_object_iter(container); at; at = json_object_iter_next(container, at)) {
        if (test(json_object_iter_value(at)))
            return true;
    }
    return false;
}

static bool is_not_string(const json_t *value)
{
    return !json_is_string(value);
}

static bool is_cut_short(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) < json_string_length(value);
}

/* Whether text can be sent as it is in the first line of a request. */
static bool is_url_path(const char *text)
{
    const char *end = text;
    while (isascii(*end) && isgraph((unsigned char)*end) && *end != '#')
        end++;
    return *text == '/' && !*end;
}

static bool is_whole_between(const json_t *value, int64_t minimum, int64_t maximum)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= (double)minimum && number <= (double)maximum &&
           number == floor(number);
}

/* 0 if it is none. */
static int release_of(const json_t *value)
{
    if (json_is_string(value))
        return atoll_release_named(json_string_value(value));
    return is_whole_between(value, 1, INT32_MAX) ? (int)json_number_value(value) : 0;
}

static bool check_ports(json_t *ports, AtollError *error)
{
    if (!json_is_object(ports))
        return error_set(error, "must be an object such as {\"8080\": 18081}");
    if (json_object_size(ports) > MAX_PORTS)
        return error_set(error, "must have at most %d ports", MAX_PORTS);
    for (void *at = json_object_iter(ports); at; at = json_object_iter_next(ports, at)) {
        const char *port = json_object_iter_key(at);
        double host_port = json_number_value(json_object_iter_value(at));
        if (!looks_like_id(port) || *port == '0' || strtol(port, NULL, 10) > UINT16_MAX)
            return error_set(error, "'%s' is not a port from 1 to 65535", port);
        if (!is_whole_between(json_object_iter_value(at), 0, UINT16_MAX))
            return error_set(error, "%s must lead to a port up to 65535, or to 0 for any", port);
        for (void *next = at; host_port > 0 && (next = json_object_iter_next(ports, next));) {
            if (json_number_value(json_object_iter_value(next)) == host_port)
                return error_set(error, "%s and %s both lead to %.0f", port,
                                 json_object_iter_key(next), host_port);
        }
    }
    return true;
}

static bool check_value(const SpecField *field, json_t *value, AtollError *error)
{
    bool takes_nul = field->type == FIELD_TEXT || field->type == FIELD_GROUP;
    if (!takes_nul && (is_cut_short(value) || any_item(value, is_cut_short)))
        return error_set(error, "must not hold a NUL character");
    const char *text = json_string_value(value);
    int64_t minimum =
        field->type == FIELD_SIGNED ? -field->maximum : field->type != FIELD_IDLE_TIME;
    bool is_text = field->type == FIELD_WORD || field->type == FIELD_URL_PATH;
    if (is_text && field->maximum && (int64_t)json_string_length(value) > field->maximum)
        return error_set(error, "must be at most %lld bytes long", (long long)field->maximum);
    switch (field->type) {
    case FIELD_NAME:
        if (text && looks_like_id(text))
            return error_set(error, "must not be all digits, which would look like an id");
        __attribute__((fallthrough));
    case FIELD_CELL:
        return text ? name_check(text, error) : error_set(error, "must be a string");
    case FIELD_WORD:
        return (text && *text) || error_set(error, "must be a string that is not empty");
    case FIELD_URL_PATH:
        return (text && is_url_path(text)) ||
               error_set(error, "must be a path such as /health, with spaces, '#' and all that is "
                                "not ASCII percent-encoded");
    case FIELD_TEXT:
        return text || error_set(error, "must be a string");
    case FIELD_LIST:
    case FIELD_PATHS:
        return (json_is_array(value) && !any_item(value, is_not_string)) ||
               error_set(error, "must be an array of strings");
    case FIELD_MAP:
        return (json_is_object(value) && !any_item(value, is_not_string)) ||
               error_set(error, "must be an object whose values are strings");
    case FIELD_POLICY:
        return restart_policy_named(text) >= 0 ||
               error_set(error, "must be never, on-failure or always");
    case FIELD_UPDATE:
        return (text && (!strcmp(text, STOP_FIRST) || !strcmp(text, START_FIRST))) ||
               error_set(error, "must be " STOP_FIRST " or " START_FIRST);
    case FIELD_PORTS:
        return check_ports(value, error);
    case FIELD_RELEASE:
        return atoll_supports_release(release_of(value)) ||
               error_set(error, "must be the release " ATOLL_RELEASES_TEXT);
    case FIELD_NUMBER:
    case FIELD_IDLE_TIME:
    case FIELD_SIGNED:
        return is_whole_between(value, minimum, field->maximum) ||
               error_set(error, "must be a whole number from %lld to %lld", (long long)minimum,
                         (long long)field->maximum);
    case FIELD_BOOLEAN:
        return json_is_boolean(value) || error_set(error, "must be true or false");
    default:
        return json_is_object(value) || error_set(error, "must be an object");
    }
}

static json_t *initial_value(const SpecField *field)
{
    switch (field->type) {
    case FIELD_TEXT:
        return json_string("");
    case FIELD_LIST:
        return json_array();
    case FIELD_MAP:
    case FIELD_PORTS:
        return json_object();
    case FIELD_UPDATE:
        return json_string(STOP_FIRST);
    case FIELD_SIGNED:
        return json_integer(0);
    case FIELD_POLICY:
        return json_string(restart_policy_names[RESTART_NEVER]);
    case FIELD_BOOLEAN:
        return json_false();
    default:
        return field->initial ? json_integer(field->initial) : json_null();
    }
}

static bool blame(SpecError *error, const char *group, const char *name)
{
    snprintf(error->field, sizeof error->field, "%s%s%s", group, *group ? "." : "", name);
    return false;
}

static bool check_members(const SpecField *fields, const char *group, json_t *given,
                          SpecError *error)
{
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        const char *name = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const SpecField *field = fields;
        while (field->name && strcmp(field->name, name) != 0)
            field++;
        bool ok = field->name ? json_is_null(value) || check_value(field, value, &error->cause)
                              : error_set(&error->cause, "unknown field");
        if (!ok)
            return blame(error, group, name);
        if (field->members && !check_members(field->members, name, value, error))
            return false;
    }
    return true;
}

/* JSON has one kind of number: 1e6 is whole. */
static json_t *as_integer(const json_t *number)
{
    return json_integer((json_int_t)json_number_value(number));
}

static json_t *normal_ports(json_t *given)
{
    json_t *ports = json_object();
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        if (json_object_set_new(ports, json_object_iter_key(at),
                                as_integer(json_object_iter_value(at))) != 0) {
            json_decref(ports);
            return NULL;
        }
    }
    return ports;
}

/* A field that is null counts as absent. */
static json_t *with_defaults(const SpecField *fields, const json_t *given)
{
    json_t *result = json_object();
    for (const SpecField *field = fields; field->name; field++) {
        json_t *value = json_object_get(given, field->name);
        if (field->members)
            value = with_defaults(field->members, value);
        else if (field->type == FIELD_PORTS)
            value = normal_ports(value);
        else if (field->type == FIELD_RELEASE && release_of(value))
            value = json_integer(release_of(value));
        else if (json_is_real(value))
            value = as_integer(value);
        else
            value = value && !json_is_null(value) ? json_incref(value) : initial_value(field);
        if (json_object_set_new_nocheck(result, field->name, value) != 0) {
            json_decref(result);
            return NULL;
        }
    }
    return result;
}

static bool check_keys(json_t *spec, const char *group, const char *forbidden, SpecError *error)
{
    json_t *map = json_object_get(spec, group);
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at)) {
        const char *key = json_object_iter_key(at);
        if (!*key || strpbrk(key, forbidden)) {
            error_set(&error->cause, *key ? "a name must not hold '%s'" : "a name is empty",
                      forbidden);
            return blame(error, group, key);
        }
    }
    return true;
}

/* The VM does not say which field it objects to, so this checks again without vm_options. */
static bool check_options(json_t *spec, const JdkMenu *menu, SpecError *error)
{
    if (launch_check_options(spec, menu, &error->cause))
        return true;
    json_t *plain = json_copy(spec);
    AtollError unused;
    if (json_object_del(plain, "vm_options") == 0 && launch_check_options(plain, menu, &unused))
        blame(error, "", "vm_options");
    json_decref(plain);
    return false;
}

static bool check_ready(const json_t *ready, SpecError *error)
{
    bool has_port = json_is_integer(json_object_get(ready, "port"));
    if (spec_text(ready, "path") && !has_port) {
        error_set(&error->cause, "needs a port too");
        return blame(error, "ready", "path");
    }
    if (spec_text(ready, "log") && has_port) {
        error_set(&error->cause, "cannot be given with a port");
        return blame(error, "ready", "log");
    }
    return true;
}

/* Labels go into every line of the logs. */
static bool check_labels(json_t *spec, SpecError *error)
{
    json_t *labels = json_object_get(spec, "labels");
    if (json_dumpb(labels, NULL, 0, JSON_COMPACT) > MAX_LABEL_BYTES)
        error_set(&error->cause, "must be at most %d bytes of JSON", MAX_LABEL_BYTES);
    else if (traefik_check_labels(labels, &error->cause) &&
             prometheus_check_labels(labels, &error->cause))
        return check_keys(spec, "labels", "", error);
    return blame(error, "", "labels");
}

static bool check_whole(json_t *spec, const JdkMenu *menu, SpecError *error)
{
    int programs = !!spec_text(spec, "main_class") + !!spec_text(spec, "jar") +
                   !!spec_text(spec, "module") + !!spec_text(spec, "source_file");
    if (programs != 1)
        return error_set(&error->cause,
                         "give exactly one of main_class, jar, module and source_file");
    const char *cwd = spec_text(spec, "cwd");
    if (cwd && *cwd != '/') {
        error_set(&error->cause, "must be an absolute path");
        return blame(error, "", "cwd");
    }
    if (spec_text(spec, "cell") &&
        json_is_true(json_object_get(json_object_get(spec, "allow"), "jni"))) {
        error_set(&error->cause,
                  "cannot be given with allow.jni, since native code needs a process of its own");
        return blame(error, "", "cell");
    }
    return check_keys(spec, "env", "=", error) && check_keys(spec, "properties", "", error) &&
           check_labels(spec, error) && check_ready(json_object_get(spec, "ready"), error) &&
           check_options(spec, menu, error);
}

json_t *normalize_spec(json_t *given, const JdkMenu *menu, SpecError *error)
{
    error->field[0] = '\0';
    if (!check_members(spec_fields, "", given, error))
        return NULL;
    json_t *spec = with_defaults(spec_fields, given);
    if (!spec) {
        error_set(&error->cause, "out of memory");
        return NULL;
    }
    if (check_whole(spec, menu, error) && launch_add_default_limits(spec, &error->cause))
        return spec;
    json_decref(spec);
    return NULL;
}
