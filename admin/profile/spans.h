/* spans.h: the times in which a run's threads loaded, linked and initialised classes. */
#ifndef ADMIN_PROFILE_SPANS_H
#define ADMIN_PROFILE_SPANS_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { SPAN_LOAD, SPAN_LINK, SPAN_INIT } SpanPhase;

typedef struct {
    SpanPhase phase;
    uint32_t thread;
    int64_t start_ns;
    int64_t end_ns; /* INT64_MAX if it is still going on. */
    char *class_name;
} ClassSpan;

/* A time in which a span was the innermost of its thread. */
typedef struct {
    const ClassSpan *span;
    int64_t start_ns;
    int64_t end_ns;
} SpanPiece;

typedef struct {
    ClassSpan *spans;
    size_t span_count;
    SpanPiece *pieces; /* By thread, and then by time. */
    size_t piece_count;
} ClassSpans;

typedef struct {
    int64_t isolate_id;
    int64_t offset_ns; /* Added to every time. */
    int64_t end_ns;    /* Spans that start later are left out. */
    bool is_alive;     /* If so, a class that is being initialised still is. */
} SpanQuery;

/* False if the database fails or memory runs out. Free them in either case. */
bool spans_read(ClassSpans *spans, sqlite3 *db, SpanQuery query);
void spans_free(ClassSpans *spans);

/* The thread's first piece that ends after at_ns, or NULL. */
const SpanPiece *spans_next(const ClassSpans *spans, uint32_t thread, int64_t at_ns);

#endif
