#include "tests/api/support/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SECOND (1000 * MS)
#define PATIENCE_NS (120 * SECOND)

json_t *keep(json_t *value)
{
    static json_t *kept;
    if (!kept)
        kept = json_array();
    json_array_append_new(kept, value);
    return value;
}

const char *keep_bytes(const void *data, size_t size)
{
    return json_string_value(keep(json_stringn_nocheck(data ? data : "", size)));
}

static const char *keep_allocated(char *data, size_t size)
{
    const char *kept = keep_bytes(data, size);
    free(data);
    return kept;
}

const char *text_from(const char *format, va_list args)
{
    char *result;
    int length = vasprintf(&result, format, args);
    if (length < 0)
        abort();
    return keep_allocated(result, (size_t)length);
}

const char *text(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *result = text_from(format, args);
    va_end(args);
    return result;
}

const char *repeat(const char *part, size_t times)
{
    char *result;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    while (times--)
        fputs(part, out);
    fclose(out);
    return keep_allocated(result, size);
}

json_t *parse(const char *source)
{
    char *copy = (char *)text("%s", source);
    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    json_error_t error;
    json_t *value = keep(json_loads(copy, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error));
    cr_assert(value, "%s: %s", error.text, copy);
    return value;
}

const char *show(const json_t *value)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY);
    return dumped ? keep_allocated(dumped, strlen(dumped)) : "nothing";
}

json_t *at(const json_t *value, const char *path)
{
    json_t *found = (json_t *)value;
    for (const char *step = path; *step;) {
        size_t length = strcspn(step, ".");
        found = json_is_array(found) ? json_array_get(found, strtoul(step, NULL, 10))
                                     : json_object_getn(found, step, length);
        step += length + (step[length] != '\0');
    }
    if (!found)
        cr_assert_fail("no %s in %s", path, show(value));
    return found;
}

static json_t *typed_at(const json_t *value, const char *path, json_type type)
{
    json_t *found = at(value, path);
    if (json_typeof(found) != type)
        cr_assert_fail("%s has another type in %s", path, show(value));
    return found;
}

const char *text_at(const json_t *value, const char *path)
{
    return json_string_value(typed_at(value, path, JSON_STRING));
}

int64_t number_at(const json_t *value, const char *path)
{
    return json_integer_value(typed_at(value, path, JSON_INTEGER));
}

size_t size_at(const json_t *value, const char *path)
{
    return json_array_size(typed_at(value, path, JSON_ARRAY));
}

bool is_like(const json_t *value, const json_t *pattern)
{
    if (!value || json_typeof(value) != json_typeof(pattern) ||
        json_array_size(value) != json_array_size(pattern))
        return false;
    const char *key;
    size_t index;
    json_t *part;
    json_object_foreach((json_t *)pattern, key, part)
    {
        if (!is_like(json_object_get(value, key), part))
            return false;
    }
    json_array_foreach(pattern, index, part)
    {
        if (!is_like(json_array_get(value, index), part))
            return false;
    }
    return json_is_object(value) || json_is_array(value) || json_equal(value, pattern);
}

json_t *find_like(const json_t *array, const char *pattern)
{
    const json_t *wanted = parse(pattern);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (is_like(json_array_get(array, i), wanted))
            return json_array_get(array, i);
    }
    return NULL;
}

const char *read_file(const char *path, size_t *size)
{
    FILE *in = fopen(path, "re");
    if (!in) {
        cr_assert_fail("%s: %s", path, strerror(errno));
        abort();
    }
    char *content;
    size_t length;
    FILE *out = open_memstream(&content, &length);
    for (int c; (c = getc_unlocked(in)) != EOF;)
        putc_unlocked(c, out);
    fclose(in);
    fclose(out);
    if (size)
        *size = length;
    return keep_allocated(content, length);
}

void write_bytes(const char *path, const void *data, size_t size)
{
    FILE *out = fopen(path, "we");
    cr_assert(out && fwrite(data, 1, size, out) == size && fclose(out) == 0, "%s: %s", path,
              strerror(errno));
}

void write_file(const char *path, const char *content)
{
    write_bytes(path, content, strlen(content));
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_ns(int64_t ns)
{
    nanosleep(&(struct timespec){ns / SECOND, ns % SECOND}, NULL);
}

bool is_patient(int64_t since_ns)
{
    int64_t waited_ns = now_ns() - since_ns;
    sleep_ns(5 * MS + waited_ns / 8);
    return waited_ns < PATIENCE_NS;
}

bool is_full_run(void)
{
    const char *value = getenv("ATOLL_TEST_FULL");
    return value && *value;
}
