/* values.h: text, files and JSON for tests. Results live until the test ends. */
#ifndef TESTS_API_VALUES_H
#define TESTS_API_VALUES_H

#include <criterion/criterion.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF(index) __attribute__((format(printf, index, (index) + 1)))

#define MS INT64_C(1000000)

/* Takes the caller's reference to value, and returns it. */
json_t *keep(json_t *value);
const char *keep_bytes(const void *data, size_t size);

PRINTF(1) const char *text(const char *format, ...);
const char *text_from(const char *format, va_list args);
const char *repeat(const char *part, size_t times);

/* Parses JSON in which single quotes stand for double ones. */
json_t *parse(const char *source);
const char *show(const json_t *value);

/* Follows a path such as items.0.name. The value must exist and, for the last three, be of that
 * type. */
json_t *at(const json_t *value, const char *path);
const char *text_at(const json_t *value, const char *path);
int64_t number_at(const json_t *value, const char *path);
size_t size_at(const json_t *value, const char *path);

/* An object is like a pattern if it has members like the pattern's, and an array if each item is
 * like the pattern's. */
bool is_like(const json_t *value, const json_t *pattern);

/* The first item that is like the pattern, or NULL. */
json_t *find_like(const json_t *array, const char *pattern);

#define expect_like(value, pattern)                                                        \
    do {                                                                                   \
        const json_t *found = (value), *wanted = parse(pattern);                           \
        cr_assert(is_like(found, wanted), "%s is not like %s", show(found), show(wanted)); \
    } while (0)

#define expect_text(value, expected)                                          \
    do {                                                                      \
        const char *found = (value), *wanted = (expected);                    \
        cr_assert(!strcmp(found, wanted), "'%s' is not '%s'", found, wanted); \
    } while (0)

#define expect_part(value, part)                                            \
    do {                                                                    \
        const char *found = (value), *wanted = (part);                      \
        cr_assert(strstr(found, wanted), "'%s' lacks '%s'", found, wanted); \
    } while (0)

/* size may be NULL. */
const char *read_file(const char *path, size_t *size);
void write_file(const char *path, const char *content);
void write_bytes(const char *path, const void *data, size_t size);

int64_t now_ns(void);
void sleep_ns(int64_t ns);

/* Pauses, and says whether a wait that began then may go on. */
bool is_patient(int64_t since_ns);

#define eventually(condition)                        \
    for (int64_t since_ns = now_ns(); !(condition);) \
    cr_assert(is_patient(since_ns), "still not true: %s", #condition)

/* Whether the slow cases of scripts/test --full are wanted. */
bool is_full_run(void);

#endif
