/* shelves.h: the shelves that hold an isolate's classes and profiles; see os/shelf.h.
 *
 * The classes that an isolate is the first to define go on its own shelf, where others may find
 * them. All functions are thread-safe, and none collects or throws. */
#ifndef VM_RUNTIME_RESOURCES_SHELVES_H
#define VM_RUNTIME_RESOURCES_SHELVES_H

#include <pthread.h>

#include "os/shelf.h"
#include "runtime/types.h"

typedef struct {
    Shelf *shelf;
    size_t bytes; /* How much of it the isolate has ever used. */
} ShelfUse;

typedef struct {
    pthread_mutex_t lock;
    Shelf *_Atomic own;
    ShelfUse *uses; /* Each holds a reference. */
    uint32_t count;
    uint32_t capacity;
} Shelves;

/* Made on demand. NULL unless the isolate is hosted and memory can be paged. */
Shelf *shelves_own(Isolate *isolate);

/* Notes that the isolate uses so many more bytes of a shelf, which may be NULL. */
void shelves_use(Isolate *isolate, Shelf *shelf, size_t bytes);

/* Gives the use with this index, or returns false past the last. The shelf stays valid until
 * shelves_close. */
bool shelves_get(Isolate *isolate, uint32_t index, ShelfUse *use);

void shelves_close(Shelves *shelves);

#endif
