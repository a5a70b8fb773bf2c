#include "admin/discovery/traefik_labels.h"

#include "admin/discovery/traefik_options.h"
#include "admin/support/error.h"
#include "admin/support/json.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define PREFIX "traefik."
#define DIGITS "0123456789"

enum { MOST_KEY_BYTES = 512, MOST_DIGITS = 15, MOST_TIME_DIGITS = 5 };

/* A key without its prefix, spelled as Traefik does. */
typedef struct {
    char text[MOST_KEY_BYTES];
} OptionPath;

/* ---- Keys ---- */

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isascii(text[length]) &&
           (isalnum(text[length]) || text[length] == '-' || text[length] == '_'))
        length++;
    return length;
}

/* Matches the start of *key to length bytes of pattern, and moves on past it. Corrects the letter
 * case of what it passes. */
static bool match_part(char **key, const char *pattern, size_t length)
{
    for (const char *end = pattern + length; pattern < end; pattern++) {
        if (*pattern == '*' && name_length(*key) > 0)
            *key += name_length(*key);
        else if (*pattern == ']' && isdigit((unsigned char)**key) && (*key)[1] == ']')
            *key += strlen("0]");
        else if (!strchr("*]", *pattern) && tolower((unsigned char)**key) == tolower(*pattern))
            *(*key)++ = *pattern;
        else
            return false;
    }
    return true;
}

static bool match_options(const TraefikOptions *options, const char *key, OptionPath *path)
{
    snprintf(path->text, sizeof path->text, "%s", key);
    char *leaf = path->text;
    if (!match_part(&leaf, options->section, strlen(options->section)) || *leaf++ != '.')
        return false;
    for (const char *name = options->names; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        char *end = leaf;
        if (match_part(&end, name, length) && !*end)
            return true;
        name += length;
    }
    return false;
}

static const TraefikOptions *find_options(const char *key, OptionPath *path)
{
    for (size_t i = 0; strlen(key) < sizeof path->text && i < traefik_option_count; i++) {
        if (match_options(&traefik_options[i], key, path))
            return &traefik_options[i];
    }
    return NULL;
}

/* Labels that a program may have brought from another of Traefik's providers. */
static bool is_for_another_provider(const char *key)
{
    static const char *const providers[] = {"docker.", "swarm.", "nomad.", "consulcatalog."};
    for (size_t i = 0; i < sizeof providers / sizeof *providers; i++) {
        if (!strncasecmp(key, providers[i], strlen(providers[i])))
            return true;
    }
    return false;
}

/* ---- Values ---- */

/* Traefik reads the answer as YAML, which refuses control characters and two of Unicode's last, and
 * folds its line ends. Traefik itself joins the items of a list with U+2551. */
static bool is_safe_text(const char *text)
{
    static const char *const unsafe[] = {"\u2028", "\u2029",       "\u2551",
                                         "\uFEFF", "\xEF\xBF\xBE", "\xEF\xBF\xBF"};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == 0x7F || (*c == 0xC2 && c[1] < 0xA0))
            return false;
    }
    for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++) {
        if (strstr(text, unsafe[i]))
            return false;
    }
    return true;
}

static bool is_number(const char *text, size_t most_digits)
{
    text += *text == '-';
    size_t digits = strspn(text, DIGITS);
    return digits > 0 && digits <= most_digits && !text[digits];
}

/* Seconds, or terms as in 1m30s. They are few and short enough that no sum overflows. */
static bool is_duration(const char *text)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "m", "h", NULL};
    if (is_number(text, MOST_TIME_DIGITS))
        return true;
    text += *text == '-';
    for (const char *const *term = units; *term; term++) {
        size_t digits = strspn(text, DIGITS);
        text += digits;
        if (*text == '.')
            text += 1 + strspn(text + 1, DIGITS);
        const char *const *unit = units;
        while (*unit && !starts_with(text, *unit))
            unit++;
        if (digits == 0 || digits > MOST_TIME_DIGITS || !*unit)
            return false;
        text += strlen(*unit);
        if (!*text)
            return true;
    }
    return false;
}

static json_t *split_list(const char *text)
{
    json_t *items = json_array();
    while (*(text += strspn(text, ", "))) {
        size_t length = strcspn(text, ",");
        while (text[length - 1] == ' ')
            length--;
        json_gather(&items, json_stringn(text, length));
        text += length;
    }
    return items;
}

static bool check_text(TraefikType type, const char *text, AtollError *error)
{
    if (type == TRAEFIK_NUMBER)
        return is_number(text, MOST_DIGITS) || error_set(error, "must be a whole number");
    if (type == TRAEFIK_DURATION)
        return is_duration(text) || error_set(error, "must be a duration such as 1m30s");
    if (type == TRAEFIK_SCHEME)
        return !strcmp(text, "http") || !strcmp(text, "https") || !strcmp(text, "h2c") ||
               error_set(error, "must be http, https or h2c");
    return is_safe_text(text) ||
           error_set(error, "holds a character that Traefik cannot take, such as a line end");
}

/* Leaves error alone if memory runs out. */
static json_t *parse_value(TraefikType type, const char *text, AtollError *error)
{
    bool flag;
    int port;
    if (type == TRAEFIK_PORT)
        return label_parse_port(text, &port, error) ? json_integer(port) : NULL;
    if (type == TRAEFIK_FLAG || type == TRAEFIK_SECTION) {
        if (!label_parse_flag(text, &flag, error))
            return NULL;
        return type == TRAEFIK_SECTION && flag ? json_object() : json_boolean(flag);
    }
    if (!check_text(type, text, error))
        return NULL;
    if (type == TRAEFIK_NUMBER)
        return json_integer(strtoll(text, NULL, 10));
    return type == TRAEFIK_LIST ? split_list(text) : json_string(text);
}

/* ---- The tree ---- */

json_t *traefik_section(json_t *object, const char *name)
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_object());
    return json_object_get(object, name);
}

/* As traefik_section, for a name that may end in an index. */
static json_t *enter(json_t *object, char *name)
{
    char *bracket = strchr(name, '[');
    if (!bracket)
        return traefik_section(object, name);
    *bracket = '\0';
    size_t index = (size_t)(bracket[1] - '0');
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_array());
    json_t *items = json_object_get(object, name);
    while (json_array_size(items) <= index && json_array_append_new(items, json_object()) == 0)
        continue;
    return json_array_get(items, index);
}

/* Takes value. */
static bool put(json_t *tree, char *path, json_t *value, AtollError *error)
{
    for (char *dot; !json_is_false(tree) && (dot = strchr(path, '.')); path = dot + 1) {
        *dot = '\0';
        tree = enter(tree, path);
    }
    const json_t *old = json_object_get(tree, path);
    if (!old && !json_is_false(tree))
        return json_object_set_new(tree, path, value) == 0;
    bool agrees = json_equal(old, value) || (json_is_object(old) && json_is_object(value));
    json_decref(value);
    return agrees || error_set(error, "contradicts another label");
}

static bool read_label(json_t *tree, const char *key, const char *text, AtollError *error)
{
    OptionPath path = {"enable"};
    TraefikType type = TRAEFIK_FLAG;
    if (strcasecmp(key, path.text) != 0) {
        const TraefikOptions *options = find_options(key, &path);
        if (!options)
            return is_for_another_provider(key) ||
                   error_set(error, "is not among the options that Atoll passes on to Traefik");
        type = options->type;
    }
    json_t *value = parse_value(type, text, error);
    return value && put(tree, path.text, value, error);
}

/* With several services, Traefik does not guess which one a router is for. */
static bool check_routers(json_t *tree, const char *protocol, AtollError *error)
{
    json_t *section = json_object_get(tree, protocol);
    json_t *routers = json_object_get(section, "routers");
    bool has_choice = json_object_size(json_object_get(section, "services")) > 1;
    for (void *at = json_object_iter(routers); at; at = json_object_iter_next(routers, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *router = json_object_iter_value(at);
        if (has_choice && !json_object_get(router, "service"))
            return error_set(error, PREFIX "%s.routers.%s.service must name one of its services",
                             protocol, name);
        if (!strcmp(protocol, "tcp") && !json_object_get(router, "rule"))
            return error_set(error, PREFIX "tcp.routers.%s.rule is missing", name);
    }
    return true;
}

static bool read_labels(json_t *tree, json_t *labels, AtollError *error)
{
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        const char *key = json_object_iter_key(at);
        const char *text = json_string_value(json_object_iter_value(at));
        AtollError cause = {"cannot be read: out of memory"};
        if (!strncasecmp(key, PREFIX, strlen(PREFIX)) &&
            !read_label(tree, key + strlen(PREFIX), text, &cause))
            return error_set(error, "%.200s %s", key, cause.message);
    }
    return check_routers(tree, "http", error) && check_routers(tree, "tcp", error);
}

json_t *traefik_read_labels(json_t *labels, AtollError *error)
{
    json_t *tree = json_object();
    if (tree ? read_labels(tree, labels, error) : error_set(error, "out of memory"))
        return tree;
    json_decref(tree);
    return NULL;
}
