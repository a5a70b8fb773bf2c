#include "admin/profile/spans.h"

#include "admin/store/sql.h"
#include "base/vector.h"
#include "vm/atoll.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { COLUMN_NAME, COLUMN_IS_OPEN, FIRST_PHASE_COLUMN, PHASE_COLUMNS = 3 };

static bool add_span(ClassSpans *spans, uint32_t *capacity, ClassSpan span, const char *name)
{
    if (!VECTOR_RESERVE(spans->spans, *capacity, spans->span_count + 1))
        return false;
    span.class_name = strdup(name ? name : "");
    spans->spans[spans->span_count++] = span;
    return span.class_name != NULL;
}

static bool select_spans(ClassSpans *spans, sqlite3 *db, SpanQuery query)
{
    sqlite3_stmt *rows = sql_prepare(
        db,
        "SELECT name, state = 'initializing', thread_id, start_ns, load_ns,"
        " link_thread_id, link_start_ns, link_ns, init_thread_id, init_start_ns, init_ns"
        " FROM classes WHERE owner_id = %lld",
        (long long)query.isolate_id);
    uint32_t capacity = 0;
    bool ok = true;
    while (ok && sql_next(rows)) {
        for (SpanPhase phase = SPAN_LOAD; ok && phase <= SPAN_INIT; phase++) {
            int column = FIRST_PHASE_COLUMN + PHASE_COLUMNS * (int)phase;
            int64_t start_ns = sqlite3_column_int64(rows, column + 1) + query.offset_ns;
            int64_t ns = sqlite3_column_int64(rows, column + 2);
            bool is_open =
                phase == SPAN_INIT && query.is_alive && sqlite3_column_int(rows, COLUMN_IS_OPEN);
            ClassSpan span = {phase, (uint32_t)sqlite3_column_int64(rows, column), start_ns,
                              is_open ? INT64_MAX : start_ns + ns, NULL};
            if (ns > 0 && start_ns < query.end_ns)
                ok = add_span(spans, &capacity, span, sql_text(rows, COLUMN_NAME));
        }
    }
    return sql_finish(rows) && ok;
}

/* An outer span comes before those inside it. */
static int compare_spans(const void *first, const void *second)
{
    const ClassSpan *a = first;
    const ClassSpan *b = second;
    return a->thread != b->thread       ? (a->thread > b->thread ? 1 : -1)
           : a->start_ns != b->start_ns ? (a->start_ns > b->start_ns ? 1 : -1)
                                        : (a->end_ns < b->end_ns) - (a->end_ns > b->end_ns);
}

typedef struct {
    const ClassSpan **items; /* Outermost first. */
    size_t depth;
    int64_t at_ns; /* The pieces so far end here. */
} OpenSpans;

static void cut_until(ClassSpans *spans, OpenSpans *open, int64_t until_ns)
{
    while (open->depth) {
        const ClassSpan *span = open->items[open->depth - 1];
        int64_t end_ns = MIN(span->end_ns, until_ns);
        if (end_ns > open->at_ns) {
            spans->pieces[spans->piece_count++] = (SpanPiece){span, open->at_ns, end_ns};
            open->at_ns = end_ns;
        }
        if (span->end_ns > until_ns)
            break;
        open->depth--;
    }
    open->at_ns = until_ns;
}

bool spans_read(ClassSpans *spans, sqlite3 *db, SpanQuery query)
{
    *spans = (ClassSpans){0};
    if (!select_spans(spans, db, query))
        return false;
    size_t count = spans->span_count;
    OpenSpans open = {.items = calloc(count + 1, sizeof(ClassSpan *))};
    spans->pieces = calloc(2 * count + 1, sizeof *spans->pieces);
    bool ok = open.items && spans->pieces;
    if (count)
        qsort(spans->spans, count, sizeof *spans->spans, compare_spans);
    for (size_t i = 0; ok && i < count; i++) {
        const ClassSpan *span = &spans->spans[i];
        cut_until(spans, &open, span->start_ns);
        open.items[open.depth++] = span;
        if (i + 1 == count || span[1].thread != span->thread)
            cut_until(spans, &open, INT64_MAX);
    }
    free(open.items);
    return ok;
}

void spans_free(ClassSpans *spans)
{
    for (size_t i = 0; i < spans->span_count; i++)
        free(spans->spans[i].class_name);
    free(spans->spans);
    free(spans->pieces);
    *spans = (ClassSpans){0};
}

const SpanPiece *spans_next(const ClassSpans *spans, uint32_t thread, int64_t at_ns)
{
    size_t low = 0;
    for (size_t high = spans->piece_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const SpanPiece *piece = &spans->pieces[middle];
        if (piece->span->thread < thread ||
            (piece->span->thread == thread && piece->end_ns <= at_ns))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found = low < spans->piece_count && spans->pieces[low].span->thread == thread;
    return is_found ? &spans->pieces[low] : NULL;
}
