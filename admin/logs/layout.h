/* layout.h: how one line of output is written, as JSON or as text. One thread at a time may use
 * each layout. */
#ifndef ADMIN_LOGS_LAYOUT_H
#define ADMIN_LOGS_LAYOUT_H

#include "admin/store/table.h"

#include <event2/buffer.h>

/* A longer line is given in parts. */
enum { LINE_MOST_BYTES = 16 << 10 };

typedef struct {
    bool is_json;
    bool has_times; /* These two put something before each line of text. */
    bool has_names;
} LineForm;

/* Text with nothing before its lines, which can thus be the output byte for byte. */
static inline bool form_is_bare(LineForm form)
{
    return !form.is_json && !form.has_times && !form.has_names;
}

typedef struct {
    int64_t id; /* Of the run; 0 if the line belongs to none. */
    const char *tag;
    int64_t time_ns;
    const char *stream;
    Slice text;      /* Without its newline, and at most LINE_MOST_BYTES. */
    bool is_partial; /* No newline has followed it. */
    int64_t dropped_bytes;
} OutputLine;

/* Set form and out, and zero the rest. */
typedef struct {
    LineForm form;
    struct evbuffer *out;
    int64_t open_id; /* In the bare form, the run whose line the output stands in; or 0. */
    int64_t stamp_ms;
    Timestamp stamp;
} LineLayout;

/* What each line of a run says about the run, on malloc. id may be 0, and name and labels NULL.
 * NULL if out of memory. */
char *layout_tag(LineForm form, int64_t id, const char *name, json_t *labels);

/* False if out of memory. */
bool layout_write(LineLayout *layout, const OutputLine *line);

#endif
