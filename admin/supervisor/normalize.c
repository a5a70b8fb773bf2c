#include "admin/supervisor/normalize.h"

#include "admin/supervisor/launch.h"
#include "admin/support/error.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define MAX_BYTES (INT64_C(1) << 46)

enum { MAX_READY_TEXT_BYTES = 1024 };

typedef enum {
    FIELD_NAME,
    FIELD_CELL,
    FIELD_WORD, /* Text that is not empty. */
    FIELD_URL_PATH,
    FIELD_TEXT,
    FIELD_LIST,
    FIELD_PATHS, /* A list that is null unless it is given. */
    FIELD_MAP,
    FIELD_POLICY,
    FIELD_NUMBER,
    FIELD_IDLE_TIME, /* A number that may be 0. */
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
    {"idle_seconds", FIELD_IDLE_TIME, .maximum = INT32_MAX, .initial = 30},
    {"ready", FIELD_GROUP, .members = ready_fields},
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

static bool check_value(const SpecField *field, json_t *value, AtollError *error)
{
    bool takes_nul = field->type == FIELD_TEXT || field->type == FIELD_GROUP;
    if (!takes_nul && (is_cut_short(value) || any_item(value, is_cut_short)))
        return error_set(error, "must not hold a NUL character");
    const char *text = json_string_value(value);
    double number = json_number_value(value);
    int minimum = field->type == FIELD_IDLE_TIME ? 0 : 1;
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
    case FIELD_NUMBER:
    case FIELD_IDLE_TIME:
        return (json_is_number(value) && number >= minimum && number <= (double)field->maximum &&
                number == floor(number)) ||
               error_set(error, "must be a whole number from %d to %lld", minimum,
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
        return json_object();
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

/* A field that is null counts as absent. */
static json_t *with_defaults(const SpecField *fields, const json_t *given)
{
    json_t *result = json_object();
    for (const SpecField *field = fields; field->name; field++) {
        json_t *value = json_object_get(given, field->name);
        if (field->members)
            value = with_defaults(field->members, value);
        else if (json_is_real(value)) /* JSON has one kind of number: 1e6 is whole. */
            value = json_integer((json_int_t)json_real_value(value));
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
static bool check_options(json_t *spec, SpecError *error)
{
    if (launch_check_options(spec, &error->cause))
        return true;
    json_t *plain = json_copy(spec);
    AtollError unused;
    if (json_object_del(plain, "vm_options") == 0 && launch_check_options(plain, &unused))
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

static bool check_whole(json_t *spec, SpecError *error)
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
           check_ready(json_object_get(spec, "ready"), error) && check_options(spec, error);
}

json_t *normalize_spec(json_t *given, SpecError *error)
{
    error->field[0] = '\0';
    if (!check_members(spec_fields, "", given, error))
        return NULL;
    json_t *spec = with_defaults(spec_fields, given);
    if (!spec) {
        error_set(&error->cause, "out of memory");
        return NULL;
    }
    if (check_whole(spec, error) && launch_add_default_limits(spec, &error->cause))
        return spec;
    json_decref(spec);
    return NULL;
}
