/* reservation.h: making and destroying a heap, and saving one as an image. */
#ifndef VM_GC_RESERVATION_H
#define VM_GC_RESERVATION_H

#include "os/space.h"
#include "runtime/class_set.h"

typedef struct Heap Heap;

#define HEAP_MIN_BYTES ((uint64_t)2 << 20)
/* A Ref reaches 32 GiB, which must hold the young regions too. */
#define HEAP_MAX_BYTES ((uint64_t)28 << 30)

typedef struct {
    int fd;      /* A sealed memfd or a cache file, in the host's descriptor table. */
    uint64_t id; /* Unique in the process, and never 0; its owner sets it. */
    size_t offset;
    size_t size;
    const Ref *starts;
    const Ref *states; /* Each class's state, in the order of the template's class list. */
    /* Only a snapshot's has these: the size of the old objects that follow from the next page on,
     * for which `starts` has entries too, and the image's cards. */
    size_t old_size;
    const uint8_t *cards;
} HeapImage;

/* Reserves a heap for the isolate's limit, starting from a template's image and its classes unless
 * both are NULL. The caller must share the host's descriptor table, which holds the image's fd.
 * Sets errno on failure. */
Heap *heap_create(Isolate *isolate, const HeapImage *image, const ClassList *classes);
void heap_destroy(Heap *heap);

/* Points a thread at the heap: sets its heap_base and cards. */
void heap_attach(const Heap *heap, Thread *t);

/* Collects t's heap, which has no image, and saves it, with its tables in `space`. Sets errno on
 * failure. Even then the caller must close image->fd, unless it is negative. */
bool heap_save_image(Thread *t, HeapImage *image, Space *space);

/* For a pause in which a full collection has run: all objects, and the image's cards. The image
 * starts one page above the heap's base, and the old objects on the page after its end. */
typedef struct {
    const char *start;
    size_t image_size;
    size_t old_size;
    const uint8_t *cards;
    size_t card_count;
} HeapContents;

HeapContents heap_contents(const Heap *heap);

/* For the image of a snapshot: how many entries `starts` has, and entering an object there. */
size_t heap_image_card_count(const HeapImage *image);
void heap_image_note_start(Ref *starts, size_t offset, size_t size);

#endif
