/* unsafe.h: how Unsafe and method handles address memory, as a base object and an offset.
 *
 * With a null base, the offset is an address. The class library expects the base of a static
 * field to be its holder's mirror, while the field is in the ClassState; a bit in the offset
 * says to go from the one to the other. */
#ifndef VM_JDK_LANG_UNSAFE_H
#define VM_JDK_LANG_UNSAFE_H

#include "jdk/known.h"
#include "runtime/object.h"

#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"
#define UNSAFE_STATIC_BIT (INT64_C(1) << 62)

/* May collect. NULL means an exception is pending. */
Object *unsafe_static_base(Thread *t, const Field *field);
int64_t unsafe_static_offset(const Field *field);

/* Valid until the next collection. */
static inline void *unsafe_address(const Thread *t, const Object *base, int64_t offset)
{
    if (UNLIKELY(offset & UNSAFE_STATIC_BIT) && base) {
        base = object_get_ref(t, base, known.mirror_state);
        offset ^= UNSAFE_STATIC_BIT;
    }
    return (void *)((uintptr_t)base + (uintptr_t)offset);
}

#endif
