#include "admin/supervisor/echoes.h"

#include "admin/supervisor/spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How sun.launcher.LauncherHelper lays out a property, and the further items of a path. */
#define PROPERTY_LABEL "    %s = "
#define ITEM_INDENT "        "

static const struct {
    const char *name;
    const char *label;
} option_variables[] = {
    {"JAVA_TOOL_OPTIONS", "Picked up JAVA_TOOL_OPTIONS: "},
    {"_JAVA_OPTIONS", "Picked up _JAVA_OPTIONS: "},
    {"JDK_JAVA_OPTIONS", "NOTE: Picked up JDK_JAVA_OPTIONS: "},
};

enum { VARIABLE_COUNT = sizeof option_variables / sizeof *option_variables };

typedef enum {
    LINE_UNDECIDED,
    LINE_BROKEN, /* The line's start may be missing, so it is judged by its end. */
    LINE_SHOWN,
    LINE_HIDDEN,
} LineState;

struct EchoFilter {
    /* Both JSON objects are used as sets. A start is either a label that a secret follows, or a
     * whole line of a secret with its newline. An end is the text with which a line that holds a
     * secret ends. */
    json_t *starts;
    json_t *ends;
    json_t *secret_starts; /* The starts that are no label: they hold a secret themselves. */
    size_t longest;        /* At least the length of any line that ends in one of `ends`. */
    bool is_out_of_memory;

    const char **sorted; /* The starts. */
    size_t count;

    LineState state;
    size_t first; /* sorted[first] up to, not including, sorted[last] match the line so far. */
    size_t last;
    size_t matched;
    struct evbuffer *broken; /* In LINE_BROKEN, the line so far. */
};

/* ---- What the VM would print ---- */

static const char *variable(const json_t *spec, const char *name)
{
    return spec_text(json_object_get(spec, "env"), name);
}

/* Splits at white space outside quotes, and drops the quotes. */
static int split_variable(json_t *words, const char *text)
{
    char *word = malloc(strlen(text) + 1);
    int failures = !word;
    for (; word && *text; text += *text != '\0') {
        size_t length = 0;
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                word[length++] = *text;
        }
        failures |= json_array_append_new(words, json_stringn_nocheck(word, length));
    }
    free(word);
    return failures;
}

json_t *spec_option_words(const json_t *spec)
{
    json_t *given = json_object_get(spec, "vm_options");
    json_t *words = json_is_array(given) ? json_copy(given) : json_array();
    for (size_t i = 0; words && i < VARIABLE_COUNT; i++) {
        const char *text = variable(spec, option_variables[i].name);
        if (text && split_variable(words, text) != 0) {
            json_decref(words);
            return NULL;
        }
    }
    return words;
}

/* Adds the text to a set, and also its form in ASCII output, where each non-ASCII character
 * becomes a question mark. */
__attribute__((format(printf, 3, 4))) static void add(EchoFilter *filter, json_t *set,
                                                      const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0) {
        filter->is_out_of_memory = true;
        return;
    }
    filter->is_out_of_memory |= json_object_set_new_nocheck(set, text, json_null()) != 0;
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (isascii(*in) || (*in & 0xC0) != 0x80)
            *out++ = isascii(*in) ? *in : '?';
    }
    *out = '\0';
    filter->is_out_of_memory |= json_object_set_new_nocheck(set, text, json_null()) != 0;
    free(text);
}

/* A secret that follows a label, and goes on in indented lines after each separator. */
static void add_secret(EchoFilter *filter, const char *value, const char *separators)
{
    enum { LABEL_ALLOWANCE = 2 * PATH_MAX };
    for (const char *part = value; *part;) {
        int length = (int)strcspn(part, separators);
        if (length > 0 && part > value)
            add(filter, filter->starts, "%s%.*s\n", part[-1] == '\n' ? "" : ITEM_INDENT, length,
                part);
        if (length > 0)
            add(filter, filter->ends, "%.*s", length, part);
        filter->longest = MAX(filter->longest, (size_t)length + LABEL_ALLOWANCE);
        part += length + (part[length] != '\0');
    }
}

static bool ends_with(const char *text, size_t length, const char *end, size_t end_length)
{
    return length >= end_length && !memcmp(text + length - end_length, end, end_length);
}

static void add_property(EchoFilter *filter, const char *key, const char *value)
{
    size_t length = strlen(key);
    bool is_path = ends_with(key, length, ".path", strlen(".path")) ||
                   ends_with(key, length, ".dirs", strlen(".dirs"));
    const char *last_line = strrchr(key, '\n');
    add(filter, filter->starts, last_line ? "%s = " : PROPERTY_LABEL,
        last_line ? last_line + 1 : key);
    add_secret(filter, value, is_path ? ":\n" : "\n");
}

static void add_definition(EchoFilter *filter, const char *definition)
{
    const char *equals = strchr(definition, '=');
    char *key = equals ? strndup(definition, (size_t)(equals - definition)) : NULL;
    if (key)
        add_property(filter, key, equals + 1);
    filter->is_out_of_memory |= equals && !key;
    free(key);
}

static void add_command(EchoFilter *filter, const json_t *args)
{
    struct evbuffer *command = evbuffer_new();
    bool ok = command != NULL;
    for (size_t i = 0; ok && i < json_array_size(args); i++)
        ok = evbuffer_add_printf(command, " %s", json_string_value(json_array_get(args, i))) >= 0;
    const char *text =
        ok && evbuffer_add(command, "", 1) == 0 ? (const char *)evbuffer_pullup(command, -1) : NULL;
    if (text && *text)
        add_property(filter, "sun.java.command", text);
    filter->is_out_of_memory |= !text;
    if (command)
        evbuffer_free(command);
}

/* What follows prefix in one of the words, or NULL. */
static const char *value_of(const json_t *words, size_t index, const char *prefix)
{
    const char *word = json_string_value(json_array_get(words, index));
    return word && !strncmp(word, prefix, strlen(prefix)) ? word + strlen(prefix) : NULL;
}

static void add_settings(EchoFilter *filter, const json_t *spec, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        if (value_of(words, i, "-D"))
            add_definition(filter, value_of(words, i, "-D"));
    }
    json_t *properties = json_object_get(spec, "properties");
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        add_property(filter, json_object_iter_key(at),
                     json_string_value(json_object_iter_value(at)));
    if (variable(spec, "LD_LIBRARY_PATH"))
        add_property(filter, "java.library.path", variable(spec, "LD_LIBRARY_PATH"));
    add_command(filter, json_object_get(spec, "args"));
}

/* What -XX:+HeapDumpOnOutOfMemoryError reports, on either stream. */
static void add_dump_reports(EchoFilter *filter, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *path = value_of(words, i, "-XX:HeapDumpPath=");
        if (!path || !*path)
            continue;
        add(filter, filter->starts, "Dumping heap to ");
        add(filter, filter->starts, "Unable to create %s", path);
        add(filter, filter->secret_starts, "Unable to create %s", path);
        add(filter, filter->ends, "%s ...", path);
        add(filter, filter->ends, ".hprof ...");
        add_secret(filter, path, "\n");
    }
}

static void add_echoes(EchoFilter *filter, const json_t *spec, const json_t *words)
{
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const char *value = variable(spec, option_variables[i].name);
        if (value) {
            add(filter, filter->starts, "%s", option_variables[i].label);
            add_secret(filter, value, "\n");
        }
    }
    bool shows_settings = false;
    for (size_t i = 0; i < json_array_size(words); i++)
        shows_settings |= value_of(words, i, "-XshowSettings") != NULL;
    if (shows_settings)
        add_settings(filter, spec, words);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool sort_starts(EchoFilter *filter)
{
    json_t *starts = filter->starts;
    filter->sorted = calloc(json_object_size(starts) + 1, sizeof *filter->sorted);
    if (!filter->sorted)
        return false;
    for (void *at = json_object_iter(starts); at; at = json_object_iter_next(starts, at))
        filter->sorted[filter->count++] = json_object_iter_key(at);
    qsort((void *)filter->sorted, filter->count, sizeof *filter->sorted, compare_texts);
    return true;
}

static void begin_line(EchoFilter *filter)
{
    filter->state = LINE_UNDECIDED;
    filter->first = filter->matched = 0;
    filter->last = filter->count;
}

EchoFilter *echo_filter_new(const json_t *spec, AtollStream stream)
{
    EchoFilter *filter = malloc(sizeof *filter);
    if (!filter)
        return NULL;
    *filter = (EchoFilter){json_object(), json_object(), json_object(), .broken = evbuffer_new()};
    json_t *words = spec_option_words(spec);
    if (words)
        add_dump_reports(filter, words);
    if (words && stream == ATOLL_STDERR)
        add_echoes(filter, spec, words);
    bool ok = words && filter->broken && !filter->is_out_of_memory && sort_starts(filter);
    json_decref(words);
    if (!ok) {
        echo_filter_free(filter);
        return NULL;
    }
    begin_line(filter);
    return filter;
}

void echo_filter_free(EchoFilter *filter)
{
    if (!filter)
        return;
    if (filter->broken)
        evbuffer_free(filter->broken);
    free((void *)filter->sorted);
    json_decref(filter->starts);
    json_decref(filter->ends);
    json_decref(filter->secret_starts);
    free(filter);
}

/* ---- Filtering ---- */

static void put(EchoFilter *filter, struct evbuffer *out, const char *data, size_t size)
{
    filter->is_out_of_memory |= evbuffer_add(out, data, size) != 0;
}

static void hide(EchoFilter *filter, struct evbuffer *out)
{
    put(filter, out, REDACTED, strlen(REDACTED));
    filter->state = LINE_HIDDEN;
}

static void show_matched(EchoFilter *filter, struct evbuffer *out)
{
    if (filter->matched > 0)
        put(filter, out, filter->sorted[filter->first], filter->matched);
    filter->state = LINE_SHOWN;
}

/* Among the starts that match so far, the first whose next byte is not less than `byte`. */
static size_t lower_bound(const EchoFilter *filter, int byte)
{
    size_t low = filter->first;
    for (size_t high = filter->last; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((unsigned char)filter->sorted[middle][filter->matched] < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns whether the byte has been dealt with. */
static bool match_byte(EchoFilter *filter, unsigned char byte, struct evbuffer *out)
{
    size_t first = lower_bound(filter, byte);
    size_t last = lower_bound(filter, byte + 1);
    if (first == last) {
        show_matched(filter, out);
        return false;
    }
    if (byte == '\n') {
        hide(filter, out);
        return false;
    }
    filter->first = first;
    filter->last = last;
    if (!filter->sorted[first][++filter->matched]) {
        if (!json_object_get(filter->secret_starts, filter->sorted[first]))
            show_matched(filter, out);
        hide(filter, out);
    }
    return true;
}

static bool may_be_of_an_echo(const EchoFilter *filter, const char *line, size_t length,
                              bool has_end)
{
    json_t *ends = filter->ends;
    for (void *at = json_object_iter(ends); at; at = json_object_iter_next(ends, at)) {
        const char *end = json_object_iter_key(at);
        size_t end_length = json_object_iter_key_len(at);
        if (ends_with(line, length, end, end_length) || ends_with(end, end_length, line, length) ||
            (!has_end && memmem(end, end_length, line, length)))
            return true;
    }
    return false;
}

/* Hides the line if it may be part of an echo. Otherwise filters it again as a line whose start is
 * known. */
static void judge_broken_line(EchoFilter *filter, bool has_end, struct evbuffer *out)
{
    size_t length = evbuffer_get_length(filter->broken);
    const char *line = (const char *)evbuffer_pullup(filter->broken, -1);
    filter->is_out_of_memory |= length > 0 && !line;
    begin_line(filter);
    if (line && may_be_of_an_echo(filter, line, length, has_end))
        hide(filter, out);
    else if (line)
        echo_filter_write(filter, line, length, out);
    evbuffer_drain(filter->broken, length);
}

/* Returns how many bytes of data it consumed. If none, it has changed the state. */
static size_t take(EchoFilter *filter, const char *data, size_t size, struct evbuffer *out)
{
    if (filter->state == LINE_UNDECIDED)
        return match_byte(filter, (unsigned char)*data, out);
    const char *newline = memchr(data, '\n', size);
    size_t length = newline ? (size_t)(newline - data) : size;
    if (filter->state == LINE_BROKEN) {
        put(filter, filter->broken, data, length);
        if (newline || evbuffer_get_length(filter->broken) > filter->longest)
            judge_broken_line(filter, newline != NULL, out);
        return length;
    }
    if (filter->state == LINE_SHOWN)
        put(filter, out, data, length);
    if (!newline)
        return length;
    put(filter, out, "\n", 1);
    begin_line(filter);
    return length + 1;
}

bool echo_filter_write(EchoFilter *filter, const char *data, size_t size, struct evbuffer *out)
{
    if (filter->count == 0)
        put(filter, out, data, size);
    for (size_t done = 0; filter->count > 0 && done < size;)
        done += take(filter, data + done, size - done, out);
    return !filter->is_out_of_memory;
}

static bool may_begin_a_secret(const EchoFilter *filter)
{
    for (size_t i = filter->first; filter->matched > 0 && i < filter->last; i++) {
        if (strchr(filter->sorted[i], '\n') ||
            json_object_get(filter->secret_starts, filter->sorted[i]))
            return true;
    }
    return false;
}

bool echo_filter_break(EchoFilter *filter, struct evbuffer *out)
{
    if (filter->state == LINE_BROKEN)
        judge_broken_line(filter, false, out);
    if (filter->state == LINE_UNDECIDED && may_begin_a_secret(filter))
        hide(filter, out);
    else if (filter->state == LINE_UNDECIDED)
        show_matched(filter, out);
    filter->state = LINE_BROKEN;
    return !filter->is_out_of_memory;
}
