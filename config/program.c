#include "config/program.h"

#include "base/text.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum {
    KEY_TEXT,
    KEY_CHOICE, /* Text in which letter case does not matter. */
    KEY_PATHS,  /* A list split at colons. Repeating the key adds to the list, as for KEY_WORDS. */
    KEY_WORDS,  /* A list split at spaces, except inside quotes. */
    KEY_NUMBER,
    KEY_SIGNED,
} KeyType;

typedef struct {
    const char *key;
    const char *group; /* The object in the spec that holds the field; NULL for the spec itself. */
    const char *field; /* NULL for a map, which is written as KEY.NAME. */
    KeyType type;
    Unit unit;
} ProgramKey;

static const ProgramKey keys[] = {
    {"main_class", NULL, "main_class", KEY_TEXT, 0},
    {"jar", NULL, "jar", KEY_TEXT, 0},
    {"module", NULL, "module", KEY_TEXT, 0},
    {"source_file", NULL, "source_file", KEY_TEXT, 0},
    {"cwd", NULL, "cwd", KEY_TEXT, 0},
    {"stdin", NULL, "stdin", KEY_TEXT, 0},
    {"restart", NULL, "restart", KEY_CHOICE, 0},
    {"cell", NULL, "cell", KEY_TEXT, 0},
    {"jdk", NULL, "jdk", KEY_TEXT, 0},
    {"idle_seconds", NULL, "idle_seconds", KEY_NUMBER, UNIT_DURATION},
    {"ready_port", "ready", "port", KEY_NUMBER, UNIT_COUNT},
    {"ready_path", "ready", "path", KEY_TEXT, 0},
    {"ready_log", "ready", "log", KEY_TEXT, 0},
    {"ready_timeout_seconds", "ready", "timeout_seconds", KEY_NUMBER, UNIT_DURATION},
    {"ready_interval_seconds", "ready", "interval_seconds", KEY_NUMBER, UNIT_DURATION},
    {"ready_failures", "ready", "failures", KEY_NUMBER, UNIT_COUNT},
    {"ports", "ports", NULL, KEY_NUMBER, UNIT_COUNT},
    {"update", NULL, "update", KEY_CHOICE, 0},
    {"priority", NULL, "priority", KEY_SIGNED, UNIT_COUNT},
    {"snapshot", NULL, "snapshot", KEY_NUMBER, UNIT_BOOLEAN},
    {"labels", "labels", NULL, KEY_TEXT, 0},
    {"classpath", NULL, "classpath", KEY_PATHS, 0},
    {"args", NULL, "args", KEY_WORDS, 0},
    {"vm_options", NULL, "vm_options", KEY_WORDS, 0},
    {"property", "properties", NULL, KEY_TEXT, 0},
    {"env", "env", NULL, KEY_TEXT, 0},
    {"heap_bytes", "limits", "heap_bytes", KEY_NUMBER, UNIT_SIZE},
    {"native_bytes", "limits", "native_bytes", KEY_NUMBER, UNIT_SIZE},
    {"metaspace_bytes", "limits", "metaspace_bytes", KEY_NUMBER, UNIT_SIZE},
    {"stack_bytes", "limits", "stack_bytes", KEY_NUMBER, UNIT_SIZE},
    {"threads", "limits", "threads", KEY_NUMBER, UNIT_COUNT},
    {"open_files", "limits", "open_files", KEY_NUMBER, UNIT_COUNT},
    {"cpu_percent", "limits", "cpu_percent", KEY_NUMBER, UNIT_COUNT},
    {"wall_seconds", "limits", "wall_seconds", KEY_NUMBER, UNIT_DURATION},
    {"allow_exec", "allow", "exec", KEY_NUMBER, UNIT_BOOLEAN},
    {"allow_jni", "allow", "jni", KEY_NUMBER, UNIT_BOOLEAN},
    {"allow_read", "allow", "read", KEY_PATHS, 0},
    {"allow_write", "allow", "write", KEY_PATHS, 0},
};

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

char *config_unquote(char *value)
{
    char *close = is_quote(*value) ? strchr(value + 1, *value) : NULL;
    if (!close || close[1])
        return value;
    *close = '\0';
    return value + 1;
}

static const ProgramKey *find_key(const char *text)
{
    size_t length = strcspn(text, ".");
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (setting_key_matches(keys[i].key, text, length) && (!keys[i].field || !text[length]))
            return &keys[i];
    }
    return NULL;
}

/* Returns object's member of that name, which make creates on first use. */
static json_t *member(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, make());
    return json_object_get(object, name);
}

static bool append_paths(json_t *list, char *text, ConfigError *error)
{
    for (const char *path; (path = strsep(&text, ":"));) {
        if (*path && json_array_append_new(list, json_string(path)) != 0)
            return config_fail(error, "out of memory");
    }
    return true;
}

static bool append_words(json_t *list, char *text, ConfigError *error)
{
    while (*(text += strspn(text, " \t"))) {
        char *word = text;
        size_t length = 0;
        char quote = '\0';
        for (; *text && (quote || !isblank((unsigned char)*text)); text++) {
            if (quote && *text == quote)
                quote = '\0';
            else if (!quote && is_quote(*text))
                quote = *text;
            else
                word[length++] = *text;
        }
        if (quote)
            return config_fail(error, "the quote %c is not closed", quote);
        if (json_array_append_new(list, json_stringn(word, length)) != 0)
            return config_fail(error, "out of memory");
    }
    return true;
}

static json_t *parse_scalar(const ProgramKey *key, char *text, ConfigError *error)
{
    config_fail(error, "out of memory");
    for (char *c = text; key->type == KEY_CHOICE && *c; c++)
        *c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
    if (key->type != KEY_NUMBER && key->type != KEY_SIGNED)
        return json_string(text);

    int64_t number;
    bool is_negative = key->type == KEY_SIGNED && *text == '-';
    if (!unit_parse(key->unit, text + is_negative, &number)) {
        config_fail(error, "expected %s, not '%s'", unit_description(key->unit), text);
        return NULL;
    }
    if (key->unit == UNIT_DURATION)
        return json_integer((number + NS_PER_SECOND - 1) / NS_PER_SECOND);
    return key->unit == UNIT_BOOLEAN ? json_boolean(number)
                                     : json_integer(is_negative ? -number : number);
}

int config_program_line(const ConfigProgram *program, const char *field)
{
    const json_t *line = json_object_get(program->lines, field);
    return line ? (int)json_integer_value(line) : program->line;
}

bool config_program_set(ConfigProgram *program, int line, const char *key_text, char *value,
                        ConfigError *error)
{
    const ProgramKey *key = find_key(key_text);
    if (!key)
        return config_fail(error, "unknown key for a program");
    if (!key->field && !strchr(key_text, '.'))
        return config_fail(error, "write a line for each, as %s.%s", key->key,
                           key->type == KEY_NUMBER ? "8080 = 18081" : "NAME = VALUE");
    json_t *holder = key->group ? member(program->spec, key->group, json_object) : program->spec;
    const char *field = key->field ? key->field : strchr(key_text, '.') + 1;

    char path[256];
    snprintf(path, sizeof path, "%s%s%s", key->group ? key->group : "", key->group ? "." : "",
             field);
    int earlier = config_program_line(program, path);
    json_object_set_new(program->lines, path, json_integer(line));

    if (key->type == KEY_PATHS)
        return append_paths(member(holder, field, json_array), config_unquote(value), error);
    if (key->type == KEY_WORDS)
        return append_words(member(holder, field, json_array), value, error);
    if (json_object_get(holder, field))
        return config_fail(error, "already set on line %d", earlier);
    return json_object_set_new(holder, field, parse_scalar(key, config_unquote(value), error)) == 0;
}

static bool resolve(json_t *path, const char *directory)
{
    const char *text = json_string_value(path);
    if (!text || !*text || *text == '/' || !strncmp(text, "artifact:", strlen("artifact:")))
        return true;
    json_t *joined = json_sprintf("%s/%s", directory, text);
    bool ok = joined && json_string_set(path, json_string_value(joined)) == 0;
    json_decref(joined);
    return ok;
}

static bool resolve_each(json_t *paths, const char *directory)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(paths); i++)
        ok = resolve(json_array_get(paths, i), directory);
    return ok;
}

static bool resolve_agents(json_t *options, const char *directory)
{
    static const char agent[] = "-javaagent:";
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(options); i++) {
        const char *option = json_string_value(json_array_get(options, i));
        if (starts_with(option, agent) && option[strlen(agent)] != '/')
            ok = json_array_set_new(
                     options, i,
                     json_sprintf("%s%s/%s", agent, directory, option + strlen(agent))) == 0;
    }
    return ok;
}

bool config_program_resolve_paths(ConfigProgram *program, const char *directory)
{
    json_t *spec = program->spec;
    if (json_object_get(spec, "cwd"))
        return resolve(json_object_get(spec, "cwd"), directory);
    json_t *allow = json_object_get(spec, "allow");
    return resolve(json_object_get(spec, "jar"), directory) &&
           resolve(json_object_get(spec, "source_file"), directory) &&
           resolve_each(json_object_get(spec, "classpath"), directory) &&
           resolve_agents(json_object_get(spec, "vm_options"), directory) &&
           resolve_each(json_object_get(allow, "read"), directory) &&
           resolve_each(json_object_get(allow, "write"), directory);
}

void config_programs_free(ConfigPrograms *programs)
{
    for (size_t i = 0; i < programs->count; i++) {
        json_decref(programs->items[i].spec);
        json_decref(programs->items[i].lines);
    }
    free(programs->items);
    *programs = (ConfigPrograms){0};
}
