/* The host's view of what fills a heap, and of what retains it.
 *
 * The isolate is paused only to collect, count and copy the graph. The visitor then works on that
 * copy as a safe thread, which no collection waits for. */
#include <stdlib.h>
#include <string.h>

#include "classes/registry.h"
#include "gc/survey.h"
#include "host/heap/histogram.h"
#include "host/heap/path_text.h"
#include "host/heap/retention.h"
#include "os/clock.h"
#include "runtime/describe.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/visitors.h"
#include "runtime/timing/phases.h"

typedef struct {
    bool wants_retention;
    Onlooker onlooker;
    bool has_graph;
    bool is_whole;
    Space *space; /* Holds what the report points to. */
    HeapHistogram histogram;
    HeapGraph graph;
    AtollHeapEntry *entries; /* One for each row of the histogram. */
    AtollError refusal;
    AtollHeap report;
} HeapReview;

static const char *keep(HeapReview *review, const char *text)
{
    const char *copy = space_copy(review->space, text, strlen(text) + 1);
    review->is_whole &= copy != NULL;
    return copy;
}

static void count_and_copy(Thread *t, void *context)
{
    HeapReview *review = context;
    histogram_take(t, &review->histogram);
    review->has_graph = review->wants_retention && review->histogram.rows &&
                        !*review->onlooker.is_abandoned &&
                        graph_copy(t, &review->graph, retention_spare_size, &review->refusal);
}

static void name_classes(Thread *t, HeapReview *review)
{
    const HeapHistogram *histogram = &review->histogram;
    review->entries =
        (AtollHeapEntry *)space_alloc(review->space, histogram->count * sizeof *review->entries);
    review->is_whole = histogram->rows && review->entries;
    for (size_t i = 0; review->is_whole && i < histogram->count; i++) {
        const HistogramRow *row = &histogram->rows[i];
        char name[PHASES_TEXT_BYTES];
        char loader[PHASES_TEXT_BYTES];
        describe_class_into(row->cls, name, sizeof name);
        const char *label = registry_label(t, class_loader(t, row->cls), loader, sizeof loader);
        review->entries[i] = (AtollHeapEntry){keep(review, name), keep(review, label),
                                              row->instances, row->size_bytes, ATOLL_NEVER};
    }
    review->report.classes = review->entries;
    review->report.class_count = histogram->count;
}

static bool name_retainer(HeapReview *review, const Retention *retention, Retainer retainer,
                          AtollRetainer *result)
{
    const HeapGraph *graph = &review->graph;
    size_t row = 0;
    while (review->histogram.rows[row].cls->id != graph->types[retainer.node])
        row++;
    *result = (AtollRetainer){
        .type = &review->entries[row],
        .size_bytes = (uint64_t)graph->words[retainer.node] * OBJECT_ALIGNMENT,
        .retained_bytes = retainer.bytes,
    };
    return path_text_describe(graph, retention->referrers, retainer.node, review->space,
                              &result->path);
}

/* False if memory has run out. */
static bool study(HeapReview *review)
{
    Retention retention;
    AtollRetainer *retainers =
        (AtollRetainer *)space_alloc(review->space, MAX_RETAINERS * sizeof *retainers);
    graph_link(&review->graph);
    if (!retainers)
        return false;
    if (!retention_find(&review->onlooker, &review->graph, &retention)) {
        review->refusal = (AtollError){"retained sizes were given up: the isolate is ending"};
        return true;
    }
    for (size_t i = 0; i < review->histogram.count; i++)
        review->entries[i].retained_bytes =
            (int64_t)retention.class_bytes[review->histogram.rows[i].cls->id];
    for (size_t i = 0; i < retention.retainer_count; i++)
        if (!name_retainer(review, &retention, retention.retainers[i], &retainers[i]))
            return false;
    review->report.retained_bytes = (int64_t)retention.bytes;
    review->report.retainers = retainers;
    review->report.retainer_count = retention.retainer_count;
    return true;
}

static void review_heap(Thread *t, intptr_t argument)
{
    HeapReview *review = (HeapReview *)argument;
    review->onlooker.thread = t;
    int64_t start = clock_now();
    survey_and_resume(t, true, count_and_copy, review);
    review->report.pause_ns = (uint64_t)(clock_now() - start);
    name_classes(t, review);
    if (!review->has_graph)
        return;
    blocking_begin(t);
    review->is_whole = review->is_whole && study(review);
    graph_close(t, &review->graph);
    blocking_end(t);
}

bool atoll_isolate_heap(AtollIsolate *isolate, int64_t patience_ns, bool finds_retainers,
                        const _Atomic bool *is_abandoned, AtollHeapVisitor *visit, void *context)
{
    HeapReview review = {finds_retainers,
                         {.is_abandoned = is_abandoned},
                         .space = space_new_private(),
                         .report.retained_bytes = ATOLL_NEVER};
    bool is_done =
        review.space &&
        threads_inspect(isolate, clock_after(patience_ns, 1), review_heap, (intptr_t)&review) &&
        review.is_whole && !*is_abandoned;
    review.report.refusal = *review.refusal.message ? review.refusal.message : NULL;
    if (is_done)
        visit(context, &review.report);
    graph_drop(&review.graph);
    free(review.histogram.rows);
    space_free(review.space);
    return is_done;
}
