#include "server/client/print.h"

#include "server/client/text.h"

#include <stdbool.h>
#include <string.h>
#include <time.h>

enum { MAX_COLUMNS = 16, GAP = 2 };

typedef struct {
    const char *name;
    double size; /* As a multiple of the previous unit. */
} Scale;

static const Scale sizes[] = {{"B", 1}, {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024}, {0}};
static const Scale durations[] = {{"ns", 1},   {"µs", 1000}, {"ms", 1000}, {"s", 1000},
                                  {"min", 60}, {"h", 60},    {"d", 24},    {0}};
static const Scale *const seconds = durations + 3;

static const json_t *find(const json_t *record, const char *path)
{
    size_t length = strcspn(path, ".");
    const json_t *value = json_object_getn(record, path, length);
    return path[length] ? find(value, path + length + 1) : value;
}

static bool is_missing(const json_t *value)
{
    return !value || json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
           (json_is_object(value) && !json_object_size(value));
}

/* ---- Values. Each of these returns the columns taken, and with out NULL only measures. ---- */

static int write_scaled(FILE *out, double number, const Scale *scale, bool whole)
{
    const Scale *smallest = scale;
    for (; scale[1].name && number >= scale[1].size - 0.05; scale++)
        number /= scale[1].size;
    int decimals = whole || scale == smallest || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
    char text[64];
    snprintf(text, sizeof text, "%.*f %s", decimals, number, scale->name);
    return text_write(out, text);
}

static int write_age(FILE *out, const char *timestamp)
{
    struct tm then = {0};
    if (!timestamp || !strptime(timestamp, "%Y-%m-%dT%H:%M:%S", &then))
        return text_write(out, "?");
    double age = difftime(time(NULL), timegm(&then));
    int columns = write_scaled(out, age > 0 ? age : 0, seconds, true);
    return columns + text_write(out, " ago");
}

/* Quotes a word of a list where spaces alone would not show its ends. */
static int write_word(FILE *out, const char *word)
{
    const char *quote = !*word || strchr(word, ' ') ? "'" : "";
    int columns = text_write(out, quote);
    columns += text_write(out, word);
    return columns + text_write(out, quote);
}

static int write_text(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        return text_write(out, json_string_value(value));
    if (json_is_boolean(value))
        return text_write(out, json_is_true(value) ? "yes" : "no");

    int columns = 0;
    size_t index;
    const char *key;
    json_t *item;
    json_array_foreach(value, index, item)
    {
        columns += text_write(out, columns ? " " : "");
        columns += write_word(out, json_is_string(item) ? json_string_value(item) : "?");
    }
    json_object_foreach((json_t *)value, key, item)
    {
        columns += text_write(out, columns ? " " : "");
        columns += text_write(out, key);
        columns += text_write(out, "=");
        columns += write_word(out, json_is_string(item) ? json_string_value(item) : "?");
    }
    return columns;
}

static int write_field(FILE *out, const ShownField *field, const json_t *record)
{
    const json_t *value = find(record, field->path);
    char text[32];
    if (is_missing(value))
        return text_write(out, "-");
    switch (field->format) {
    case AS_COUNT:
        snprintf(text, sizeof text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        return text_write(out, text);
    case AS_SIZE:
        return write_scaled(out, json_number_value(value), sizes, false);
    case AS_DURATION:
        return write_scaled(out, json_number_value(value), durations, false);
    case AS_AGE:
        return write_age(out, json_string_value(value));
    default:
        return write_text(out, value);
    }
}

/* ---- Layouts ---- */

/* Writes the heading if record is NULL. */
static int write_cell(FILE *out, const ShownField *field, const json_t *record)
{
    return record ? write_field(out, field, record) : text_write(out, field->label);
}

static void print_row(const ShownField *fields, const int *widths, const json_t *record)
{
    int owed = 0; /* Spaces are written only when something follows them. */
    for (size_t i = 0; fields[i].label; i++) {
        int spare = widths[i] - write_cell(NULL, &fields[i], record);
        spare = spare > 0 ? spare : 0;
        bool to_right = fields[i].format != AS_TEXT;
        printf("%*s", owed + (to_right ? spare : 0), "");
        write_cell(stdout, &fields[i], record);
        owed = GAP + (to_right ? 0 : spare);
    }
    putchar('\n');
}

void print_table(const ShownField *fields, const json_t *records)
{
    int widths[MAX_COLUMNS] = {0};
    size_t count = json_array_size(records);
    /* Past the last record comes NULL, which measures the heading. */
    for (size_t row = 0; row <= count; row++) {
        for (size_t i = 0; fields[i].label; i++) {
            int width = write_cell(NULL, &fields[i], json_array_get(records, row));
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    print_row(fields, widths, NULL);
    for (size_t row = 0; row < count; row++)
        print_row(fields, widths, json_array_get(records, row));
}

void print_record(const ShownField *fields, const json_t *record)
{
    int width = 0;
    for (const ShownField *field = fields; field->label; field++) {
        if ((int)strlen(field->label) > width)
            width = (int)strlen(field->label);
    }
    for (const ShownField *field = fields; field->label; field++) {
        const json_t *value = find(record, field->path);
        if (is_missing(value))
            continue;
        printf("%-*s", width + GAP, field->label);
        if (json_is_string(value) && field->format == AS_TEXT)
            text_write_lines(stdout, json_string_value(value), width + GAP);
        else
            write_field(stdout, field, record);
        putchar('\n');
    }
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
}

/* Such as 127.0.0.1:8080; or [::]:18081->8080, if the program believes that it has 8080. */
static json_t *describe_ports(const json_t *ports)
{
    json_t *words = json_array();
    for (size_t i = 0; i < json_array_size(ports); i++) {
        const char *address;
        int port;
        int host_port;
        if (json_unpack(json_array_get(ports, i), "{ss si si}", "address", &address, "port", &port,
                        "host_port", &host_port) != 0)
            continue;
        char inner[16] = "";
        if (port != host_port)
            snprintf(inner, sizeof inner, "->%d", port);
        json_array_append_new(words, json_sprintf(strchr(address, ':') ? "[%s]:%d%s" : "%s:%d%s",
                                                  address, host_port, inner));
    }
    return words;
}

/* The state, with the exit code, and what is amiss. */
static void describe_status(json_t *isolate)
{
    const char *state = json_string_value(json_object_get(isolate, "state"));
    const json_t *code = json_object_get(isolate, "exit_code");
    int deadlocked = (int)json_integer_value(json_object_get(isolate, "deadlocked_threads"));
    bool is_looping = json_is_true(json_object_get(isolate, "crash_loop"));
    bool is_on_trial = json_is_true(json_object_get(isolate, "on_trial"));
    bool is_rolled_back = json_is_true(json_object_get(isolate, "rolled_back"));
    json_t *ready_note = json_object_get(isolate, "ready_note");
    bool is_unready =
        json_is_string(ready_note) && json_is_true(json_object_get(isolate, "ready_awaited"));
    char ending[16] = "";
    if (json_is_integer(code))
        snprintf(ending, sizeof ending, " (%d)", (int)json_integer_value(code));
    json_object_set_new(
        isolate, "status",
        json_sprintf("%s%s%s%s%s%s%s", state ? state : "?", ending, is_unready ? ", not ready" : "",
                     is_on_trial ? ", on trial" : "", is_rolled_back ? ", rolled back" : "",
                     is_looping ? ", crash loop" : "", deadlocked ? ", deadlock" : ""));
    if (deadlocked)
        json_object_set_new(isolate, "problem",
                            json_sprintf("%d threads wait for one another", deadlocked));
    else if (is_looping || is_rolled_back)
        json_object_set(isolate, "problem", json_object_get(isolate, "last_error"));
    else if (is_unready)
        json_object_set(isolate, "problem", ready_note);
}

void describe_isolate(json_t *isolate)
{
    describe_status(isolate);
    if (json_is_string(json_object_get(isolate, "ended_at"))) {
        json_object_del(isolate, "heap_used_bytes");
        json_object_del(isolate, "threads");
        json_object_del(isolate, "resident_bytes");
        json_object_del(isolate, "hibernated");
        json_object_del(isolate, "ready");
    }
    json_object_set_new(isolate, "listeners", describe_ports(json_object_get(isolate, "ports")));

    bool confined = json_is_array(find(isolate, "spec.allow.read")) ||
                    json_is_array(find(isolate, "spec.allow.write"));
    json_object_set_new(isolate, "confined", json_boolean(confined));

    static const char *const kinds[] = {"main_class", "jar", "module", "source_file"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        json_t *program = json_object_get(json_object_get(isolate, "spec"), kinds[i]);
        if (json_is_string(program))
            json_object_set(isolate, "program", program);
    }
}
