/* histogram.h: a heap's objects, counted by class.
 *
 * A class's state and its mirror together count as one java.lang.Class. */
#ifndef VM_HOST_HEAP_CENSUS_H
#define VM_HOST_HEAP_CENSUS_H

#include "runtime/types.h"

typedef struct {
    const Class *cls;
    uint64_t instances;
    uint64_t size_bytes;
} HistogramRow;

typedef struct {
    HistogramRow *rows; /* On malloc, largest first; NULL if memory ran out. */
    size_t count;
} HeapHistogram;

/* A SurveyBody that fills in a HeapHistogram. Its classes stay loaded until t next polls. */
void histogram_take(Thread *t, void *histogram);

#endif
