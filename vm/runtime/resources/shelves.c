#include "runtime/resources/shelves.h"

#include "base/vector.h"
#include "os/lock.h"
#include "runtime/isolate.h"

/* Searches from the newest use, which is nearly always the one. Needs the lock. */
static bool add_use(Shelves *shelves, Shelf *shelf, size_t bytes)
{
    for (uint32_t i = shelves->count; i-- > 0;) {
        if (shelves->uses[i].shelf == shelf) {
            shelves->uses[i].bytes += bytes;
            return true;
        }
    }
    if (!VECTOR_RESERVE(shelves->uses, shelves->capacity, shelves->count + 1))
        return false;
    shelves->uses[shelves->count++] = (ShelfUse){shelf_retain(shelf), bytes};
    return true;
}

Shelf *shelves_own(Isolate *isolate)
{
    Shelves *shelves = &isolate->resources.shelves;
    if (shelves->own || !isolate_is_hosted(isolate))
        return shelves->own;
    Shelf *shelf = shelf_new(isolate->options->stress_hibernation);
    lock_acquire(&shelves->lock);
    if (shelf && !shelves->own && add_use(shelves, shelf, 0))
        shelves->own = shelf;
    lock_release(&shelves->lock);
    shelf_release(shelf);
    return shelves->own;
}

void shelves_use(Isolate *isolate, Shelf *shelf, size_t bytes)
{
    Shelves *shelves = &isolate->resources.shelves;
    if (!shelf)
        return;
    lock_acquire(&shelves->lock);
    add_use(shelves, shelf, bytes);
    lock_release(&shelves->lock);
}

bool shelves_get(Isolate *isolate, uint32_t index, ShelfUse *use)
{
    Shelves *shelves = &isolate->resources.shelves;
    lock_acquire(&shelves->lock);
    bool exists = index < shelves->count;
    if (exists)
        *use = shelves->uses[index];
    lock_release(&shelves->lock);
    return exists;
}

void shelves_close(Shelves *shelves)
{
    for (uint32_t i = 0; i < shelves->count; i++)
        shelf_release(shelves->uses[i].shelf);
    free(shelves->uses);
    *shelves = (Shelves){.lock = PTHREAD_MUTEX_INITIALIZER};
}
