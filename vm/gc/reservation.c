#include "gc/reservation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "gc/arrange.h"
#include "gc/commit.h"
#include "gc/proportions.h"
#include "gc/recycling.h"
#include "runtime/isolate.h"

#define MIB ((size_t)1 << 20)
#define STATE_TABLE_BYTES \
    ((size_t)-FACTS_OFFSET + MAX_FACTS * sizeof(Ref)) /* See jit/code/held.h. */
#define MAX_EDEN_BYTES (64 * MIB)

/* Regions are aligned so that no two share a word of any side table. */
#define REGION_ALIGNMENT ((size_t)PAGE_BYTES)

void heap_discard(void *start, size_t size)
{
    char *first = (char *)align_up((uintptr_t)start, PAGE_BYTES);
    char *end = (char *)start + size;
    char *last = end - (uintptr_t)end % PAGE_BYTES;
    if (first >= last) {
        memset(start, 0, size);
        return;
    }
    memset(start, 0, (size_t)(first - (char *)start));
    madvise(first, (size_t)(last - first), MADV_DONTNEED);
    memset(last, 0, (size_t)(end - last));
}

void heap_populate(Region region)
{
    if (region.start == region.top)
        return;
    char *first = region.start - (uintptr_t)region.start % PAGE_BYTES;
    madvise(first, (size_t)(region.top - first), MADV_POPULATE_WRITE);
}

static void *take(uintptr_t *cursor, size_t size)
{
    void *start = (void *)*cursor;
    *cursor += align_up(size, REGION_ALIGNMENT);
    return start;
}

/* Places every part of the reservation from the address start on, and returns the total size. */
static size_t lay_out(Heap *heap, uintptr_t start, size_t image_size)
{
    uintptr_t cursor = start;
    take(&cursor, STATE_TABLE_BYTES);
    uintptr_t base = cursor;
    heap->base = take(&cursor, PAGE_BYTES);
    heap->image.top = (char *)(cursor + image_size);
    heap->image.start = take(&cursor, image_size);

    /* Promotion cannot fail, since the old region has room for all that may be in use. */
    size_t old_capacity = heap->old_capacity;
    heap->old.start = heap->old.top = take(&cursor, old_capacity);
    if (heap->isolate->options->stress_collector)
        heap->spare_old = take(&cursor, old_capacity);
    heap->young_start = take(&cursor, heap->survivor_capacity);
    heap->survivors = (Region){heap->young_start, heap->young_start};
    heap->spare_survivors = take(&cursor, heap->survivor_capacity);
    heap->eden_clean = heap->eden.start = heap->eden.top = take(&cursor, heap->eden_capacity);

    size_t cards = (cursor - base) / CARD_BYTES;
    heap->cards = take(&cursor, cards);
    heap->starts = take(&cursor, cards * sizeof *heap->starts);
    heap->marks = take(&cursor, cards * sizeof *heap->marks);
    heap->destinations = take(&cursor, cards * sizeof *heap->destinations);
    heap->work = take(&cursor, old_capacity / OBJECT_ALIGNMENT * sizeof *heap->work);

    /* Native memory shares the reservation, which saves each isolate one of the process's
     * mappings. */
    NativeMemory *native = &heap->isolate->resources.native_memory;
    if (native->capacity)
        native->start = take(&cursor, native->capacity);
    return cursor - start;
}

static size_t mapped_bytes(const HeapImage *image)
{
    return align_up(image->size, PAGE_BYTES) + image->old_size;
}

static bool map_parts(const Heap *heap, const HeapImage *image)
{
    return mprotect(heap->base, PAGE_BYTES, PROT_NONE) == 0 &&
           (!image || mmap(heap->image.start, mapped_bytes(image), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, image->fd,
                           (off_t)image->offset) != MAP_FAILED);
}

size_t heap_image_card_count(const HeapImage *image)
{
    return (PAGE_BYTES + mapped_bytes(image)) / CARD_BYTES + 1;
}

void heap_image_note_start(Ref *starts, size_t offset, size_t size)
{
    size_t from_base = PAGE_BYTES + offset;
    for (size_t card = (from_base + CARD_BYTES - 1) / CARD_BYTES;
         card <= (from_base + size - 1) / CARD_BYTES; card++)
        starts[card] = (Ref)(from_base >> REF_SHIFT);
}

static size_t image_cards(const Heap *heap)
{
    return heap_card_of(heap, heap_old_home(heap));
}

static bool inherit(Heap *heap, const HeapImage *image)
{
    errno = ENOMEM;
    if (image->size + image->old_size > heap->limit || !commit_objects(heap, image->old_size, 0))
        return false;
    heap->inherited_end = heap->old.top += image->old_size;
    heap->mapped_end = (char *)align_up((uintptr_t)heap->old.top, PAGE_BYTES);
    heap->image_starts =
        memcpy(heap->starts, image->starts, heap_image_card_count(image) * sizeof(Ref));
    memcpy(heap->cards, image->cards, image_cards(heap));
    heap->epoch = 1; /* It is as a full collection has left it. */
    return true;
}

HeapContents heap_contents(const Heap *heap)
{
    return (HeapContents){heap->image.start, region_used(heap->image), region_used(heap->old),
                          heap->cards, image_cards(heap)};
}

static bool adopt_image(Heap *heap, const HeapImage *image, const ClassList *classes)
{
    heap->image_starts = image->starts;
    if (image->cards && !inherit(heap, image))
        return false;
    uint32_t highest_id = 0;
    for (uint32_t i = 0; i < classes->count; i++)
        highest_id = MAX(highest_id, classes->ids[i]);
    if (!commit_class_states(heap, highest_id))
        return false;
    for (uint32_t i = 0; i < classes->count; i++)
        *class_state_slot(heap->base, classes->ids[i]) = image->states[i];
    return true;
}

/* Defined only under ThreadSanitizer. */
__attribute__((weak)) void AnnotateBenignRaceSized(const char *file, int line, const void *start,
                                                   size_t size, const char *reason);

/* The sanitizer cannot see Java code hand an object to another thread. */
static void excuse_races(const Heap *heap)
{
    if (AnnotateBenignRaceSized)
        AnnotateBenignRaceSized(__FILE__, __LINE__, heap->base,
                                (size_t)((const char *)heap->cards - heap->base), "Java objects");
}

Heap *heap_create(Isolate *isolate, const HeapImage *image, const ClassList *classes)
{
    Heap *heap = calloc(1, sizeof *heap);
    if (!heap)
        return NULL;
    heap->isolate = isolate;
    heap->limit = isolate->options->heap_bytes;
    heap->eden_capacity = heap->limit / 4 < MAX_EDEN_BYTES ? heap->limit / 4 : MAX_EDEN_BYTES;
    heap->old_capacity = align_up(heap->limit + heap->eden_capacity, REGION_ALIGNMENT);
    heap->survivor_capacity = heap->eden_capacity / EDEN_PER_SURVIVOR;
    proportions_start(heap);
    heap->collected_at = isolate->started_at;
    pthread_mutex_init(&heap->lock, NULL);

    size_t image_size = image ? image->size : 0;
    size_t size = lay_out(heap, 0, image_size);
    heap->image_id = image ? image->id : 0;
    bool is_recycled = recycling_take(heap, size);
    if (!is_recycled && !sparse_map(&heap->range, size)) {
        free(heap);
        return NULL;
    }
    lay_out(heap, (uintptr_t)heap->range.start, image_size);
    isolate->rest.heap.start = heap->image.start;
    excuse_races(heap);
    if ((!is_recycled && !map_parts(heap, image)) || !commit_first(heap) ||
        (image && !adopt_image(heap, image, classes))) {
        int error = errno;
        heap_destroy(heap);
        errno = error;
        return NULL;
    }
    return heap;
}

void heap_destroy(Heap *heap)
{
    recycling_give(heap);
    pthread_mutex_destroy(&heap->lock);
    free(heap);
}

void heap_attach(const Heap *heap, Thread *t)
{
    t->heap_base = heap->base;
    t->cards = heap->cards;
}

bool heap_save_image(Thread *t, HeapImage *image, Space *space)
{
    Heap *heap = t->isolate->heap;
    const ClassList *classes = &t->isolate->classes.list;
    /* With stress_collector the old region alternates between two places. Collect until it is in
     * the one where the image will be mapped. */
    do
        heap_collect(t);
    while (heap->old.start != heap->image.start);
    if (!heap_arrange(heap))
        return false;

    size_t starts_size = (heap_card_of(heap, heap->old.top) + 1) * sizeof(Ref);
    *image = (HeapImage){
        .fd = memfd_create("atoll-template", MFD_CLOEXEC | MFD_ALLOW_SEALING),
        .size = region_used(heap->old),
        .starts = space_copy(space, heap->starts, starts_size),
        .states = space_alloc(space, classes->count * sizeof(Ref)),
    };
    if (image->fd < 0 || !image->starts || !image->states)
        return false;
    Ref *states = space_writable(image->states);
    for (uint32_t i = 0; i < classes->count; i++)
        states[i] = *class_state_slot(heap->base, classes->ids[i]);
    /* The file is sized first, because a short write would not set errno. */
    int seals = F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL;
    return ftruncate(image->fd, (off_t)image->size) == 0 &&
           write(image->fd, heap->old.start, image->size) == (ssize_t)image->size &&
           fcntl(image->fd, F_ADD_SEALS, seals) == 0;
}
