/* print.h: the API's records on standard output, as aligned text with human units or as JSON. */
#ifndef SERVER_CLIENT_PRINT_H
#define SERVER_CLIENT_PRINT_H

#include <jansson.h>

typedef enum {
    AS_TEXT, /* A string, a boolean, or a list or map of strings. */
    AS_COUNT,
    AS_SIZE,
    AS_DURATION,
    AS_AGE, /* The time since a timestamp. */
} Format;

/* Lists of these end with one that has no label. */
typedef struct {
    const char *label;
    const char *path; /* A member of the record. Dots lead into objects, as in spec.jar. */
    Format format;
} ShownField;

/* A column for each field and a line for each record. A missing value is a dash. */
void print_table(const ShownField *fields, const json_t *records);

/* A line for each field that has a value. */
void print_record(const ShownField *fields, const json_t *record);

void print_json(const json_t *value);

/* Adds the members "status", as in exited (3), "confined" and "program" to the record of an
 * isolate, and removes the figures that mean nothing once it has ended. */
void describe_isolate(json_t *isolate);

#endif
