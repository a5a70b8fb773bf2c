#include "config/config_file.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_LINE_BYTES = 1 << 20 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    Settings *settings;
    ConfigPrograms *programs;
    const char *path;
    const char *directory; /* Absolute; relative paths in the file start here. */
    FILE *file;
    int line;
    ConfigProgram *program; /* NULL outside a [program] section. */
    json_t *first_lines;    /* Where each setting, and each program, was first given. */
    ConfigError *error;
} ConfigReader;

static bool fail_at(ConfigReader *reader, const char *subject, const char *message)
{
    return config_fail(reader->error, "%s:%d: %s%s%s", reader->path, reader->line, subject,
                       *subject ? ": " : "", message);
}

/* Fails if the same kind of thing was given under this name before. */
static bool claim(ConfigReader *reader, const char *kind, const char *name, const char *subject)
{
    char key[512];
    snprintf(key, sizeof key, "%s %s", kind, name);
    const json_t *first = json_object_get(reader->first_lines, key);
    json_object_set_new(reader->first_lines, key, first ? NULL : json_integer(reader->line));
    if (!first)
        return true;
    snprintf(key, sizeof key, "already set on line %d", (int)json_integer_value(first));
    return fail_at(reader, subject, key);
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]);)
        text[--end] = '\0';
    return text;
}

/* A comment starts at a # or ; that follows a space and is outside quotes. */
static char *strip_comment(char *text)
{
    for (char *c = text; *c; c++) {
        char *close = *c == '"' || *c == '\'' ? strchr(c + 1, *c) : NULL;
        if (close) {
            c = close;
        } else if ((*c == '#' || *c == ';') && (c == text || isblank((unsigned char)c[-1]))) {
            *c = '\0';
            break;
        }
    }
    return trim(text);
}

static bool begin_program(ConfigReader *reader, const char *name)
{
    if (!claim(reader, "program", name, name))
        return false;
    ConfigPrograms *programs = reader->programs;
    ConfigProgram *items = reallocarray(programs->items, programs->count + 1, sizeof *items);
    if (!items)
        return fail_at(reader, name, "out of memory");
    programs->items = items;
    reader->program = &items[programs->count++];
    *reader->program =
        (ConfigProgram){json_pack("{ss}", "name", name), json_object(), reader->line};
    return reader->program->spec || fail_at(reader, name, "out of memory");
}

static bool begin_section(ConfigReader *reader, char *heading)
{
    static const char program[] = "program";
    const size_t program_length = sizeof program - 1;
    size_t length = strlen(heading);
    if (heading[length - 1] != ']')
        return fail_at(reader, heading, "a section heading ends with ]");
    heading[length - 1] = '\0';
    char *title = trim(heading + 1);
    reader->program = NULL;
    if (!strcasecmp(title, "server"))
        return true;
    if (!strncasecmp(title, program, program_length) && title[program_length] &&
        strchr(" \t:", title[program_length]))
        return begin_program(reader, config_unquote(trim(title + program_length + 1)));
    return fail_at(reader, title, "unknown section; expected [server] or [program NAME]");
}

/* Reads up to a line end of any convention. Returns the length, or -1 at the end of the file. */
static int read_line(FILE *file, char *line, int capacity)
{
    int length = 0;
    int c = getc(file);
    if (c == EOF)
        return -1;
    for (; c != EOF && c != '\n' && c != '\r' && length < capacity - 1; c = getc(file))
        line[length++] = (char)c;
    if (c == '\r' && (c = getc(file)) != '\n')
        ungetc(c, file);
    line[length] = '\0';
    return length;
}

static bool check_line(ConfigReader *reader, const char *line, int length)
{
    if (length > MAX_LINE_BYTES)
        return fail_at(reader, "", "the line is longer than 1 MiB; a list's key may be repeated");
    json_t *text = strlen(line) == (size_t)length ? json_string(line) : NULL;
    json_decref(text);
    return text || fail_at(reader, "", "not UTF-8 text; save the file as UTF-8");
}

/* Adds to `out`, which has room for PATH_MAX bytes and a NUL, so that a value that is too long
 * stays so. A number in a list stands for a release, unless a folder has that name. */
static bool add_path(ConfigReader *reader, const char *key, const char *path, bool is_in_list,
                     char *out)
{
    if (*path == '~')
        return fail_at(reader, key, "~ is not expanded here; give the whole path");
    char absolute[2 * PATH_MAX];
    snprintf(absolute, sizeof absolute, "%s/%s", reader->directory, path);
    bool is_release =
        is_in_list && !path[strspn(path, "0123456789")] && access(absolute, F_OK) != 0;
    size_t used = strlen(out);
    return snprintf(out + used, PATH_MAX + 1 - used, "%s%s", used ? ":" : "",
                    !*path || *path == '/' || is_release ? path : absolute) >= 0;
}

static bool set_setting(ConfigReader *reader, const char *key, char *value)
{
    const Setting *setting = setting_find(key, strlen(key));
    if (!setting)
        return fail_at(reader, key, "unknown setting");
    if (!claim(reader, "setting", setting->key, key))
        return false;
    char paths[PATH_MAX + 1] = "";
    if (setting->type == SETTING_JDKS) {
        for (const char *item; (item = list_next(&value));) {
            if (!add_path(reader, key, item, true, paths))
                return false;
        }
        value = paths;
    } else if (setting_is_path(setting, value)) {
        if (!add_path(reader, key, value, false, paths))
            return false;
        value = paths;
    }
    ConfigError cause;
    return setting_assign(setting, reader->settings, value, &cause) ||
           fail_at(reader, key, cause.message);
}

/* The key ends at the first = or :, so only the value can hold those. */
static bool take_pair(ConfigReader *reader, char *text)
{
    char *rest = text;
    const char *key = trim(strsep(&rest, "=:"));
    if (!rest)
        return fail_at(reader, "", "expected KEY = VALUE, a [section] or a # comment");
    char *value = strip_comment(trim(rest));
    if (!reader->program)
        return set_setting(reader, key, config_unquote(value));
    ConfigError cause;
    return config_program_set(reader->program, reader->line, key, value, &cause) ||
           fail_at(reader, key, cause.message);
}

/* A byte-order mark may begin any line, as it does in files that were joined. */
static bool take_line(ConfigReader *reader, char *line)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    char *text = trim(strncmp(line, BYTE_ORDER_MARK, mark) == 0 ? line + mark : line);
    if (!*text || *text == '#' || *text == ';')
        return true;
    return *text == '[' ? begin_section(reader, strip_comment(text)) : take_pair(reader, text);
}

static bool fail_to_read(const char *path, ConfigError *error)
{
    return config_fail(error, "cannot read %s: %s", path, strerror(errno));
}

static bool take_lines(ConfigReader *reader)
{
    /* One byte more than the limit shows that a line is too long. */
    enum { CAPACITY = MAX_LINE_BYTES + 2 };
    char *line = calloc(CAPACITY, 1);
    if (!line)
        return fail_to_read(reader->path, reader->error);
    bool ok = true;
    for (int length; ok && (length = read_line(reader->file, line, CAPACITY)) >= 0;) {
        reader->line++;
        ok = check_line(reader, line, length) && take_line(reader, line);
    }
    if (ok && ferror(reader->file))
        ok = fail_to_read(reader->path, reader->error);
    free(line);
    return ok;
}

static bool resolve_paths(const ConfigReader *reader)
{
    for (size_t i = 0; i < reader->programs->count; i++) {
        if (!config_program_resolve_paths(&reader->programs->items[i], reader->directory))
            return fail_to_read(reader->path, reader->error);
    }
    return true;
}

bool config_file_read(const char *path, Settings *settings, ConfigPrograms *programs,
                      ConfigError *error)
{
    char parent[PATH_MAX];
    char directory[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    FILE *file = realpath(dirname(parent), directory) ? fopen(path, "re") : NULL;
    if (!file)
        return fail_to_read(path, error);

    ConfigReader reader = {
        .settings = settings,
        .programs = programs,
        .path = path,
        .directory = directory,
        .file = file,
        .first_lines = json_object(),
        .error = error,
    };
    bool ok = take_lines(&reader) && resolve_paths(&reader);
    json_decref(reader.first_lines);
    fclose(file);
    return ok;
}
