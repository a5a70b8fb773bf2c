/* unsafe.h: how Unsafe and method handles address memory, as a base object and an offset.
 *
 * With a null base, the offset is an address. The class library expects the base of a static
 * field to be its holder's mirror, while the field is in the ClassState; a bit in the offset
 * says to go from the one to the other. */
#ifndef VM_JDK_LANG_UNSAFE_H
#define VM_JDK_LANG_UNSAFE_H

#include "gc/heap.h"
#include "runtime/intrinsic.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/object.h"

#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"

/* May collect. NULL means an exception is pending. */
Object *unsafe_static_base(Thread *t, const Field *field);
int64_t unsafe_static_offset(const Field *field);

typedef enum {
    UNSAFE_READ,
    UNSAFE_WRITE,
    UNSAFE_REFERENCE, /* Read or written. */
} UnsafeUse;

/* Code that hashes or compares arrays by the word may read this far past their end. */
enum { UNSAFE_READ_SLACK = 64 };

bool unsafe_check_foreign(Thread *t, uintptr_t address, size_t size, UnsafeUse use);
void unsafe_throw_outside_object(Thread *t, int64_t offset, size_t size);

/* Whether the program may use these bytes of native memory, until the next poll. If not, throws
 * InternalError. */
static inline bool unsafe_check_native(Thread *t, uintptr_t address, size_t size, UnsafeUse use)
{
    return native_memory_holds(&t->isolate->resources.native_memory, address, size) ||
           unsafe_check_foreign(t, address, size, use);
}

static inline bool unsafe_is_within(const Object *base, int64_t offset, size_t size, UnsafeUse use)
{
    size_t start = use == UNSAFE_READ                   ? 0
                   : class_is_array(object_class(base)) ? ARRAY_DATA_OFFSET
                                                        : sizeof *base;
    size_t end = heap_object_size(base) + (use == UNSAFE_READ ? UNSAFE_READ_SLACK : 0);
    return (size_t)offset >= start && (size_t)offset <= end && size <= end - offset;
}

/* The address of size bytes, valid until the next poll. NULL, with InternalError pending, unless
 * they are in the body of the base object or, without one, in the isolate's native memory. */
static inline void *unsafe_locate(Thread *t, const Object *base, int64_t offset, size_t size,
                                  UnsafeUse use)
{
    if (!base)
        return unsafe_check_native(t, offset, size, use) ? (void *)offset : NULL;
    if (UNLIKELY(offset & UNSAFE_STATIC_BIT) && object_class(base) == known.mirror &&
        object_get_ref(t, base, known.mirror_state)) {
        base = object_get_ref(t, base, known.mirror_state);
        offset ^= UNSAFE_STATIC_BIT;
    }
    if (LIKELY(unsafe_is_within(base, offset, size, use)))
        return (char *)base + offset;
    unsafe_throw_outside_object(t, offset, size);
    return NULL;
}

#endif
