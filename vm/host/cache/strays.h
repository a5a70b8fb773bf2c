/* strays.h: finds pointers to memory of this process that another process will lack. */
#ifndef VM_HOST_CACHE_STRAYS_H
#define VM_HOST_CACHE_STRAYS_H

#include <stdbool.h>

#include "os/kept.h"

typedef struct {
    const MemorySpan *items;
    size_t count;
} Spans;

/* Whether any of the words points at a page that is in use, outside the lasting spans. */
bool strays_are_in(Spans words, Spans lasting);

#endif
