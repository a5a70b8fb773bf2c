/* Making and copying arrays and other objects, on top of heap_alloc_slow. */
#include <string.h>

#include "classes/array_class.h"
#include "gc/layout.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/threads/blocking.h"

enum { MAX_ARRAY_LENGTH = INT32_MAX - 2 };

size_t heap_object_size(const Object *object)
{
    return object_size_as(object, object_class(object));
}

static Object *alloc_sized(Thread *t, const Class *cls, size_t size)
{
    Object *object = heap_try_alloc(t, cls->id, size);
    return object ? object : heap_alloc_slow(t, cls->id, size);
}

static bool check_length(Thread *t, int64_t length)
{
    if (length < 0)
        exception_throw(t, JDK_NEGATIVE_ARRAY_SIZE_EXCEPTION, "%d", (int32_t)length);
    return length >= 0;
}

Object *heap_alloc_array(Thread *t, const Class *array_class, int64_t length)
{
    if (!check_length(t, length))
        return NULL;
    if (length > MAX_ARRAY_LENGTH) {
        exception_throw_out_of_memory(t, "Requested array size exceeds VM limit");
        return NULL;
    }
    Object *array = alloc_sized(t, array_class, array_size(array_class, (size_t)length));
    if (array)
        FIELD(array, int32_t, ARRAY_LENGTH_OFFSET) = (int32_t)length;
    return array;
}

Object *heap_alloc_primitives(Thread *t, char kind, int64_t length)
{
    return heap_alloc_array(t, primitive_class(kind)->array_class, length);
}

Object *heap_alloc_refs(Thread *t, const Class *component, int64_t length)
{
    const Class *array_class = array_class_of(t, component);
    return array_class ? heap_alloc_array(t, array_class, length) : NULL;
}

Object *heap_alloc_bytes(Thread *t, const void *data, size_t size)
{
    Object *array = heap_alloc_primitives(t, 'B', (int64_t)size);
    if (array && size)
        memcpy(ARRAY_DATA(array, char), data, size);
    return array;
}

Object *heap_alloc_nested(Thread *t, const Class *array_class, const int32_t *lengths,
                          unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!check_length(t, lengths[i]))
            return NULL;
    HANDLE_SCOPE(t);
    Handle array = handle_new(t, heap_alloc_array(t, array_class, lengths[0]));
    for (int32_t i = 0; count > 1 && i < lengths[0] && handle_get(array); i++) {
        if (!thread_poll(t))
            return NULL;
        Object *inner = heap_alloc_nested(t, array_class->component, lengths + 1, count - 1);
        if (!inner)
            return NULL;
        array_set(t, handle_get(array), (size_t)i, inner);
    }
    return handle_get(array);
}

RACES void heap_refs_stored(Thread *t, const Ref *slots, size_t count)
{
    const Heap *heap = t->isolate->heap;
    if ((const char *)slots >= heap->young_start || !count)
        return;
    size_t first = heap_card_of(heap, slots);
    size_t last = heap_card_of(heap, slots + count - 1);
    if (first != last || t->cards[first] != CARD_DIRTY)
        memset(t->cards + first, CARD_DIRTY, last - first + 1);
}

/* Other threads may read the elements meanwhile, and must never see half a reference. glibc's
 * memmove does not promise that, so this copies aligned words. */
void heap_copy_refs(Thread *t, Ref *to, const Ref *from, size_t count)
{
    typedef Ref Block __attribute__((vector_size(16), aligned(4)));
    enum { PER_BLOCK = sizeof(Block) / sizeof(Ref) };
    if ((uintptr_t)to - (uintptr_t)from >= count * sizeof(Ref)) {
        size_t i = 0;
        for (; i + PER_BLOCK <= count; i += PER_BLOCK)
            *(volatile Block *)(to + i) = *(const Block *)(from + i);
        for (; i < count; i++)
            *(volatile Ref *)(to + i) = from[i];
    } else {
        size_t i = count;
        for (; i >= PER_BLOCK; i -= PER_BLOCK)
            *(volatile Block *)(to + i - PER_BLOCK) = *(const Block *)(from + i - PER_BLOCK);
        while (i--)
            *(volatile Ref *)(to + i) = from[i];
    }
    heap_refs_stored(t, to, count);
}

Object *heap_clone(Thread *t, Handle original)
{
    const Class *cls = object_class(handle_get(original));
    Object *copy = heap_alloc(t, cls);
    if (copy)
        heap_copy_refs(t, (Ref *)(copy + 1), (const Ref *)(handle_get(original) + 1),
                       (cls->instance_size - sizeof *copy) / sizeof(Ref));
    return copy;
}
