#include "server/client/load_spec.h"

#include "base/text.h"
#include "server/arguments/java_command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Invocation *invocation;
    const Client *client;
    json_t *spec;
    char *cwd;
} SpecBuilder;

/* Returns the spec's member of that name, which make creates on first use. */
static json_t *part(SpecBuilder *builder, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(builder->spec, name))
        json_object_set_new(builder->spec, name, make());
    return json_object_get(builder->spec, name);
}

/* Both of these take value, which is NULL if the text that it was made from is not UTF-8. */

static bool set(SpecBuilder *builder, json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0 ||
           client_fail(builder->client, "%s: the text is not UTF-8", key);
}

static bool append(SpecBuilder *builder, const char *list, json_t *value)
{
    return json_array_append_new(part(builder, list, json_array), value) == 0 ||
           client_fail(builder->client, "%s: the text is not UTF-8", list);
}

/* ---- Paths ---- */

/* An empty entry means the working directory, as in java. */
static void write_absolute(FILE *out, const char *cwd, const char *path, size_t length)
{
    if (length == 0 || (length == 1 && *path == '.'))
        fputs(cwd, out);
    else if (*path == '/' || starts_with(path, "artifact:"))
        fwrite(path, 1, length, out);
    else
        fprintf(out, "%s/%.*s", strcmp(cwd, "/") != 0 ? cwd : "", (int)length, path);
}

/* Copies the first `kept` bytes of text unchanged. The rest is a list of paths between separators,
 * each of which is made absolute. An equals sign among the separators ends the list instead. */
static json_t *absolute_paths(const SpecBuilder *builder, const char *text, size_t kept,
                              const char *separators)
{
    char *result = NULL;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    if (!out)
        return NULL;
    fwrite(text, 1, kept, out);
    for (const char *path = text + kept;; path++) {
        size_t length = strcspn(path, separators);
        write_absolute(out, builder->cwd, path, length);
        path += length;
        if (!*path || *path == '=') {
            fputs(path, out);
            break;
        }
        fputc(*path, out);
    }
    json_t *value = fclose(out) == 0 ? json_string(result) : NULL;
    free(result);
    return value;
}

static json_t *absolute_path(const SpecBuilder *builder, const char *path)
{
    return absolute_paths(builder, path, 0, "");
}

/* ---- What java would be given ---- */

/* java_command_parse has split artifact:NAME at its colon, so this joins the two again. */
static bool add_classpath(SpecBuilder *builder, const Words *entries)
{
    bool ok = true;
    for (size_t i = 0; ok && i < entries->count; i++) {
        bool artifact = !strcmp(entries->items[i], "artifact") && i + 1 < entries->count &&
                        access("artifact", F_OK) != 0;
        ok = append(builder, "classpath",
                    artifact ? json_sprintf("artifact:%s", entries->items[++i])
                             : absolute_path(builder, entries->items[i]));
    }
    return ok;
}

/* java_command_parse has made each option's value a word of its own. */
static json_t *vm_option(const SpecBuilder *builder, const char *previous, const char *word)
{
    static const char boot_path[] = "-Xbootclasspath/a:";
    static const char agent[] = "-javaagent:";
    if (!strcmp(previous, "-p") || !strcmp(previous, "--module-path") ||
        !strcmp(previous, "--upgrade-module-path"))
        return absolute_paths(builder, word, 0, ":");
    if (!strcmp(previous, "--patch-module") && strchr(word, '='))
        return absolute_paths(builder, word, strcspn(word, "=") + 1, ":");
    if (starts_with(word, boot_path))
        return absolute_paths(builder, word, strlen(boot_path), ":");
    if (starts_with(word, agent))
        return absolute_paths(builder, word, strlen(agent), "=");
    return json_string(word);
}

static bool add_jdk(SpecBuilder *builder, const char *text)
{
    int release = atoll_release_named(text);
    return release ? set(builder, builder->spec, "jdk", json_integer(release))
                   : client_fail(builder->client,
                                 "--jdk: expected the release " ATOLL_RELEASES_TEXT
                                 ", not '%s'; folders are for 'atoll serve' and 'atoll run'",
                                 text);
}

static bool add_program(SpecBuilder *builder, const JavaCommand *java)
{
    static const char *const keys[] = {[LAUNCH_CLASS] = "main_class",
                                       [LAUNCH_JAR] = "jar",
                                       [LAUNCH_MODULE] = "module",
                                       [LAUNCH_SOURCE] = "source_file"};
    if (java->version_stream || java->help)
        return client_fail(builder->client, "-version and -help are for 'atoll run'");
    if (java->jdk && !add_jdk(builder, java->jdk))
        return false;
    if (!java->target)
        return client_fail(builder->client, "name a class, -jar FILE or -m MODULE");

    bool is_file = java->mode == LAUNCH_JAR || java->mode == LAUNCH_SOURCE;
    bool ok = set(builder, builder->spec, keys[java->mode],
                  is_file ? absolute_path(builder, java->target) : json_string(java->target)) &&
              add_classpath(builder, &java->classpath);
    char *const *options = java->vm_options.items;
    for (size_t i = 0; ok && i < java->vm_options.count; i++)
        ok = append(builder, "vm_options", vm_option(builder, i ? options[i - 1] : "", options[i]));
    for (size_t i = 0; ok && i < java->args.count; i++)
        ok = append(builder, "args", json_string(java->args.items[i]));
    return ok;
}

static bool add_operands(SpecBuilder *builder)
{
    JavaCommand java;
    AtollError error;
    const Invocation *invocation = builder->invocation;
    bool ok =
        java_command_parse(&java, NULL, invocation->operand_count, invocation->operands, &error)
            ? add_program(builder, &java)
            : client_fail(builder->client, "%s", error.message);
    java_command_free(&java);
    return ok;
}

/* ---- Atoll's own options ---- */

static bool add_numbers(SpecBuilder *builder)
{
    static const struct {
        const char *option;
        const char *group; /* NULL for a field of the spec itself. */
        const char *key;
        Unit unit;
    } fields[] = {
        {"heap-bytes", "limits", "heap_bytes", UNIT_SIZE},
        {"native-bytes", "limits", "native_bytes", UNIT_SIZE},
        {"metaspace-bytes", "limits", "metaspace_bytes", UNIT_SIZE},
        {"stack-bytes", "limits", "stack_bytes", UNIT_SIZE},
        {"threads", "limits", "threads", UNIT_COUNT},
        {"open-files", "limits", "open_files", UNIT_COUNT},
        {"cpu-percent", "limits", "cpu_percent", UNIT_COUNT},
        {"wall-seconds", "limits", "wall_seconds", UNIT_DURATION},
        {"idle-seconds", NULL, "idle_seconds", UNIT_DURATION},
        {"ready-port", "ready", "port", UNIT_COUNT},
        {"ready-timeout-seconds", "ready", "timeout_seconds", UNIT_DURATION},
        {"ready-interval-seconds", "ready", "interval_seconds", UNIT_DURATION},
        {"ready-failures", "ready", "failures", UNIT_COUNT},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        int64_t number = -1;
        if (!option_number(builder->invocation, fields[i].option, fields[i].unit, &number))
            return false;
        if (number < 0)
            continue;
        if (number > 0 && fields[i].unit == UNIT_DURATION)
            number = (number - 1) / NS_PER_SECOND + 1;
        const char *group = fields[i].group;
        json_t *holder = group ? part(builder, group, json_object) : builder->spec;
        if (!set(builder, holder, fields[i].key, json_integer(number)))
            return false;
    }
    return true;
}

/* NAME without =VALUE passes on the variable from the client's environment, if it is set there. */
static bool add_variable(SpecBuilder *builder, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *value = text[length] ? text + length + 1 : getenv(text);
    return !value ||
           json_object_setn_new(part(builder, "env", json_object), text, length,
                                json_string(value)) == 0 ||
           client_fail(builder->client, "--env %.*s: the text is not UTF-8", (int)length, text);
}

static bool add_label(SpecBuilder *builder, const char *text)
{
    size_t length = strcspn(text, "=");
    return (text[length] && json_object_setn_new(part(builder, "labels", json_object), text, length,
                                                 json_string(text + length + 1)) == 0) ||
           client_fail(builder->client, "--labels: expected NAME=VALUE in UTF-8, not '%s'", text);
}

/* A colon is refused, since other tools put the host's port before it. */
static bool add_port(SpecBuilder *builder, const char *text)
{
    size_t length = strspn(text, "0123456789");
    int64_t host_port = 0;
    if (!length || (text[length] && (text[length] != '=' ||
                                     !unit_parse(UNIT_COUNT, text + length + 1, &host_port))))
        return client_fail(builder->client,
                           "--ports: expected PORT=HOST_PORT, or PORT for any free one, not '%s'",
                           text);
    return json_object_setn_new(part(builder, "ports", json_object), text, length,
                                json_integer(host_port)) == 0;
}

static bool add_priority(SpecBuilder *builder, const char *text)
{
    bool is_negative = *text == '-';
    int64_t size;
    if (!unit_parse(UNIT_COUNT, text + is_negative, &size))
        return client_fail(builder->client, "--priority: expected a whole number, not '%s'", text);
    return set(builder, builder->spec, "priority", json_integer(is_negative ? -size : size));
}

static bool add_stdin(SpecBuilder *builder, const char *path)
{
    FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
    char *text = NULL;
    size_t capacity = 0;
    ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
    bool ok;
    if (!file || (size < 0 && !feof(file)))
        ok = client_fail(builder->client, "cannot read %s: %s", path, strerror(errno));
    else if (size > 0 && text[size - 1] == '\0')
        ok = client_fail(builder->client, "stdin: %s is not text, since it holds a NUL", path);
    else
        ok = set(builder, builder->spec, "stdin", json_string(size > 0 ? text : ""));
    free(text);
    if (file && file != stdin)
        fclose(file);
    return ok;
}

/* Either list confines the isolate, even if it is empty. path may be NULL. */
static bool allow_path(SpecBuilder *builder, const char *list, const char *path)
{
    json_t *allow = part(builder, "allow", json_object);
    if (!json_object_get(allow, list))
        json_object_set_new(allow, list, json_array());
    if (path && !*path)
        return client_fail(builder->client, "--allow-%s: the path is empty", list);
    return !path ||
           json_array_append_new(json_object_get(allow, list), absolute_path(builder, path)) == 0 ||
           client_fail(builder->client, "--allow-%s: the text is not UTF-8", list);
}

static bool add_option(SpecBuilder *builder, const char *name, const char *value)
{
    if (!strcmp(name, "name") || !strcmp(name, "restart") || !strcmp(name, "cell") ||
        !strcmp(name, "update"))
        return set(builder, builder->spec, name, json_string(value));
    if (!strcmp(name, "cwd"))
        return set(builder, builder->spec, name, absolute_path(builder, value));
    if (!strcmp(name, "ready-path") || !strcmp(name, "ready-log"))
        return set(builder, part(builder, "ready", json_object), name + strlen("ready-"),
                   json_string(value));
    if (!strcmp(name, "jdk"))
        return add_jdk(builder, value);
    if (!strcmp(name, "env"))
        return add_variable(builder, value);
    if (!strcmp(name, "labels"))
        return add_label(builder, value);
    if (!strcmp(name, "ports"))
        return add_port(builder, value);
    if (!strcmp(name, "priority"))
        return add_priority(builder, value);
    if (!strcmp(name, "stdin"))
        return add_stdin(builder, value);
    if (!strcmp(name, "snapshot"))
        return set(builder, builder->spec, name, json_true());
    if (!strcmp(name, "confine"))
        return allow_path(builder, "read", NULL);
    if (!strcmp(name, "allow-read") || !strcmp(name, "allow-write"))
        return allow_path(builder, name + strlen("allow-"), value);
    if (starts_with(name, "allow-"))
        return set(builder, part(builder, "allow", json_object), name + strlen("allow-"),
                   json_true());
    return true;
}

json_t *load_spec(const Invocation *invocation)
{
    SpecBuilder builder = {invocation, &invocation->client, json_object(), getcwd(NULL, 0)};
    bool ok =
        builder.spec && builder.cwd
            ? add_operands(&builder) && add_numbers(&builder)
            : client_fail(builder.client, "cannot read the working directory: %s", strerror(errno));
    for (size_t i = 0; ok && i < invocation->given_count; i++)
        ok = add_option(&builder, invocation->given[i].option->name, invocation->given[i].value);
    free(builder.cwd);
    if (ok)
        return builder.spec;
    json_decref(builder.spec);
    return NULL;
}
