/* Where Unsafe may reach. A null base means native memory; see runtime/resources/native_memory.h.
 */
#include "classes/image.h"
#include "jdk/lang/unsafe.h"
#include "runtime/exception.h"
#include "runtime/resources/mappings.h"

static bool is_in_image(uintptr_t address, size_t size)
{
    Bytes image = image_bytes();
    size_t offset = address - (uintptr_t)image.data;
    return offset <= image.length && size <= image.length - offset;
}

bool unsafe_check_foreign(Thread *t, uintptr_t address, size_t size, UnsafeUse use)
{
    if (!size ||
        (use != UNSAFE_REFERENCE && mappings_allow(t, address, size, use == UNSAFE_WRITE)) ||
        (use == UNSAFE_READ && is_in_image(address, size)))
        return true;
    exception_throw(t, JDK_INTERNAL_ERROR,
                    "unsafe %s of %zu bytes at 0x%zx, outside this isolate's native memory",
                    use == UNSAFE_READ ? "read" : "write", size, address);
    return false;
}

void unsafe_throw_outside_object(Thread *t, int64_t offset, size_t size)
{
    exception_throw(t, JDK_INTERNAL_ERROR,
                    "unsafe access to %zu bytes at offset %lld, outside the object", size,
                    (long long)offset);
}
