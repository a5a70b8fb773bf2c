#include "host/options/log_option.h"

#include <string.h>
#include <unistd.h>

#include "runtime/types.h"

enum { DEFAULT_FILE_BYTES = 20 << 20, DEFAULT_FILE_COUNT = 5, MAX_FILE_COUNT = 1000 };

typedef struct {
    bool collections;
    bool classes;
    bool others;
} Selection;

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

/* Returns the text up to the next colon outside quotes, and moves *rest past that colon. */
static char *next_part(char **rest)
{
    char *part = *rest;
    char *end = part;
    for (bool is_quoted = false; *end && (is_quoted || *end != ':'); end++)
        is_quoted ^= *end == '"';
    *rest = end + (*end != '\0');
    *end = '\0';
    return part;
}

/* All that Atoll logs is at the level "info". */
static bool read_selection(const OptionParser *p, char *list, Selection *selection)
{
    *selection = (Selection){!*list, !*list, false};
    for (char *level = NULL; list && *list && (level = strsep(&list, ","));) {
        const char *tags = strsep(&level, "=");
        bool is_on = !level || IS_AMONG(level, "info", "debug", "trace");
        if (!is_on && !IS_AMONG(level, "warning", "error", "off"))
            return option_fail(p, "%s: there is no level '%s'", p->word, level);
        if (IS_AMONG(tags, "all", "gc", "gc*"))
            selection->collections = is_on;
        if (IS_AMONG(tags, "all", "class*", "class+load", "class+load*", "load+class"))
            selection->classes = is_on;
        selection->others |= is_on;
    }
    return true;
}

static void read_output(char *output, GcLog *log)
{
    log->stream = strcmp(output, "stderr") == 0 ? STDERR_FILENO : STDOUT_FILENO;
    if (IS_AMONG(output, "", "stdout", "stderr"))
        return;
    output += strncmp(output, "file=", strlen("file=")) == 0 ? strlen("file=") : 0;
    output += *output == '"';
    output[strcspn(output, "\"")] = '\0';
    log->file = output;
}

static bool read_decorators(const OptionParser *p, char *list, GcLog *log)
{
#define AS_NAMES(constant, name, short_name) {name, short_name, NULL},
    static const char *const names[][3] = {LOG_DECORATORS(AS_NAMES)};
#undef AS_NAMES
    if (!*list)
        log->decorators = 1U << DECORATOR_UPTIME | 1U << DECORATOR_LEVEL | 1U << DECORATOR_TAGS;
    if (IS_AMONG(list, "", "none"))
        return true;
    for (const char *name = NULL; (name = strsep(&list, ","));) {
        size_t i = 0;
        while (i < COUNT_OF(names) && !is_among(name, names[i]))
            i++;
        if (i == COUNT_OF(names))
            return option_fail(p, "%s: there is no decorator '%s'", p->word, name);
        log->decorators |= 1U << i;
    }
    return true;
}

static bool read_settings(const OptionParser *p, char *list, GcLog *log)
{
    for (char *value = NULL; list && *list && (value = strsep(&list, ","));) {
        const char *name = strsep(&value, "=");
        bool is_count = strcmp(name, "filecount") == 0;
        if (!value || (!is_count && strcmp(name, "filesize") != 0))
            return option_fail(p, "%s: expected filecount=NUMBER or filesize=SIZE", p->word);
        if (!option_read_size(p, value, is_count ? &log->file_count : &log->file_bytes))
            return false;
    }
    return log->file_count <= MAX_FILE_COUNT ||
           option_fail(p, "%s: filecount can be at most %d", p->word, MAX_FILE_COUNT);
}

static void add_log(OptionParser *p, GcLog log)
{
    size_t i = 0;
    for (const GcLog *old = p->gc_logs; i < p->options->gc_log_count; i++, old++)
        if (log.file ? old->file && strcmp(old->file, log.file) == 0
                     : !old->file && old->stream == log.stream)
            break;
    p->gc_logs[i] = log;
    p->options->gc_log_count += i == p->options->gc_log_count;
    p->options->verbose_gc |= !log.file && log.stream == STDOUT_FILENO;
}

bool log_option_read(OptionParser *p, const char *text)
{
    Options *options = p->options;
    if (strcmp(text, "async") == 0)
        return true;
    if (strcmp(text, "disable") == 0) {
        options->gc_log_count = 0;
        options->verbose_class = options->verbose_gc = false;
        return true;
    }
    char *rest = option_format(p, "%s", text);
    Selection selection;
    GcLog log = {.file_bytes = DEFAULT_FILE_BYTES, .file_count = DEFAULT_FILE_COUNT};
    if (!rest || !read_selection(p, next_part(&rest), &selection))
        return false;
    read_output(next_part(&rest), &log);
    if (!read_decorators(p, next_part(&rest), &log) || !read_settings(p, rest, &log))
        return false;

    selection.classes &= !log.file && log.stream == STDOUT_FILENO;
    options->verbose_class |= selection.classes;
    if (selection.collections)
        add_log(p, log);
    return selection.collections || selection.classes || !selection.others ||
           option_warn(p, "Atoll logs only gc, and class+load on standard output");
}
