#include "host/heap/histogram.h"

#include <stdlib.h>

#include "gc/survey.h"
#include "host/heap/view.h"

static void count_object(void *rows, const Object *object)
{
    bool is_state = view_is_state(object);
    HistogramRow *row = (HistogramRow *)rows + (is_state ? known.mirror->id : object->class_id);
    row->instances += !is_state || !((const ClassState *)object)->mirror;
    row->size_bytes += heap_object_size(object);
}

static int largest_first(const void *a, const void *b)
{
    uint64_t first = ((const HistogramRow *)a)->size_bytes;
    uint64_t second = ((const HistogramRow *)b)->size_bytes;
    return (first < second) - (first > second);
}

void histogram_take(Thread *t, void *histogram)
{
    HeapHistogram *result = histogram;
    uint32_t id_limit = class_id_limit();
    HistogramRow *rows = calloc(id_limit, sizeof *rows);
    *result = (HeapHistogram){rows, 0};
    if (!rows)
        return;
    survey_objects(t, count_object, rows);
    for (uint32_t id = 0; id < id_limit; id++)
        if (rows[id].instances)
            rows[result->count++] =
                (HistogramRow){class_table[id], rows[id].instances, rows[id].size_bytes};
    qsort(rows, result->count, sizeof *rows, largest_first);
}
