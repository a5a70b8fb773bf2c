/* reservation.h: making and destroying a heap, and saving one as an image. */
#ifndef VM_GC_RESERVATION_H
#define VM_GC_RESERVATION_H

#include "runtime/class_set.h"

typedef struct Heap Heap;

#define HEAP_MIN_BYTES ((uint64_t)2 << 20)
#define HEAP_MAX_BYTES ((uint64_t)28 << 30) /* References reach 32 GiB, with the nursery. */

typedef struct {
    int fd; /* A sealed memfd, in the host's descriptor table. */
    size_t size;
    Ref *starts;
    Ref *states; /* For each of the classes, in the order of the template's list. */
} HeapImage;

/* Reserves a heap for the isolate's limit, starting from a template's image and its classes unless
 * those are NULL. The caller must share the host's descriptors. Sets errno on failure. */
Heap *heap_create(Isolate *isolate, const HeapImage *image, const ClassList *classes);
void heap_destroy(Heap *heap);

/* Makes the heap a thread's own. */
void heap_attach(const Heap *heap, Thread *t);

/* Collects t's heap, which has no image, and saves it. Sets errno on failure. */
bool heap_save_image(Thread *t, HeapImage *image);
void heap_image_destroy(HeapImage *image);

#endif
