/* heap.h: allocation in an isolate's heap, and its collection.
 *
 * Allocation may collect. It returns a zeroed object, or NULL with an exception pending. */
#ifndef VM_GC_HEAP_H
#define VM_GC_HEAP_H

#include "runtime/handle.h"
#include "runtime/object.h"

typedef struct Heap Heap;

/* Allocates when heap_try_alloc has failed. size must be a multiple of OBJECT_ALIGNMENT. */
Object *heap_alloc_slow(Thread *t, uint32_t class_id, size_t size);

/* Takes memory from the thread's own buffer, or returns NULL. Never collects. */
static inline Object *heap_try_alloc(Thread *t, uint32_t class_id, size_t size)
{
    if (UNLIKELY((size_t)(t->carrier.alloc_end - t->carrier.alloc_top) < size))
        return NULL;
    Object *object = (Object *)t->carrier.alloc_top;
    t->carrier.alloc_top += size;
    object->class_id = class_id;
    return object;
}

/* Neither initialises the class nor runs a constructor. */
static inline Object *heap_alloc(Thread *t, const Class *cls)
{
    Object *object = heap_try_alloc(t, cls->id, cls->instance_size);
    return object ? object : heap_alloc_slow(t, cls->id, cls->instance_size);
}

static inline size_t array_size(const Class *array_class, size_t length)
{
    return align_up(ARRAY_DATA_OFFSET + (length << array_class->element_shift), OBJECT_ALIGNMENT);
}

/* A negative length throws NegativeArraySizeException. */
Object *heap_alloc_array(Thread *t, const Class *array_class, int64_t length);

/* An array of the primitive type whose descriptor is kind. */
Object *heap_alloc_primitives(Thread *t, char kind, int64_t length);

/* An array whose elements have the type component. */
Object *heap_alloc_refs(Thread *t, const Class *component, int64_t length);

/* A byte[] with a copy of data, which must not be in the heap. */
Object *heap_alloc_bytes(Thread *t, const void *data, size_t size);

/* An array of arrays, made to a depth of count dimensions. */
Object *heap_alloc_nested(Thread *t, const Class *array_class, const int32_t *lengths,
                          unsigned count);

/* Allocates in the old region, where only a full collection moves objects. Before it polls, the
 * caller must set the member from which heap_object_size reads the object's size. */
Object *heap_alloc_old(Thread *t, uint32_t class_id, size_t size);

/* A shallow copy of an instance, which is not an array. */
Object *heap_clone(Thread *t, Handle original);

size_t heap_object_size(const Object *object);

/* References below the result point into the template's image, and mean the same object in every
 * isolate of that template. */
Ref heap_image_end(const Thread *t);

/* The write barrier, for a row of slots. */
void heap_refs_stored(Thread *t, const Ref *slots, size_t count);

/* Copies references, which may overlap, with the write barrier. Never collects. */
void heap_copy_refs(Thread *t, Ref *to, const Ref *from, size_t count);

typedef struct {
    uint64_t used_bytes; /* All three include the template's image. */
    uint64_t committed_bytes;
    uint64_t max_bytes;
    uint64_t young_used_bytes;
    uint64_t young_committed_bytes;
    uint64_t young_collections;
    uint64_t young_pause_ns;
    uint64_t full_collections;
    uint64_t full_pause_ns;
} HeapUsage;

/* Any thread may ask. */
HeapUsage heap_usage(Heap *heap);

typedef struct {
    uint64_t before_bytes;
    uint64_t after_bytes;
    uint64_t pause_ns;
    uint64_t classes_unloaded;
} Collection;

/* A full collection. */
void heap_collect(Thread *t);

/* Collects and then, still in the same pause, visits every object. */
typedef void LiveVisitor(void *context, const Object *object);
void heap_visit_live(Thread *t, LiveVisitor *visit, void *context);

/* Like heap_collect, for a thread that has already called safepoint_begin. Ends the pause. */
Collection heap_collect_and_resume(Thread *t);

#endif
