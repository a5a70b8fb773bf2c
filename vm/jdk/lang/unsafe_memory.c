/* jdk.internal.misc.Unsafe: native memory and bulk operations. Java code has checked the sizes. */
#include "jdk/lang/unsafe.h"
#include "jdk/native.h"
#include "runtime/resources/mappings.h"
#include "runtime/threads/blocking.h"

#include <string.h>
#include <sys/param.h>

enum { BYTES_PER_POLL = 1 << 20 };

static int64_t allocate_memory(Thread *t, UNUSED Handle self, int64_t size)
{
    return (int64_t)native_memory_resize(t, NULL, size);
}

static int64_t reallocate_memory(Thread *t, UNUSED Handle self, int64_t address, int64_t size)
{
    return (int64_t)native_memory_resize(t, (void *)address, size);
}

static void free_memory(Thread *t, UNUSED Handle self, int64_t address)
{
    if (!native_memory_free(t, (void *)address))
        exception_throw(t, JDK_INTERNAL_ERROR, "%p is not allocated memory", (void *)address);
}

/* Long jobs are done in parts, between which objects can move and files can be unmapped. */
typedef struct {
    char *to;
    const char *from;
    size_t size;
    int64_t operand; /* The byte to set, or the size of the elements to swap. */
} Part;

static bool do_part(Thread *t, MappedAccess *action, Part part, int64_t left)
{
    return part.to && mappings_attempt(t, action, &part) &&
           (left <= BYTES_PER_POLL || thread_poll(t));
}

static void set_part(void *context)
{
    const Part *part = context;
    memset(part->to, (int)part->operand, part->size);
}

static void set_memory(Thread *t, UNUSED Handle self, Handle base, int64_t offset, int64_t size,
                       int8_t value)
{
    for (int64_t done = 0; done < size; done += BYTES_PER_POLL) {
        size_t part = MIN(size - done, BYTES_PER_POLL);
        void *to = unsafe_locate(t, handle_get(base), offset + done, part, UNSAFE_WRITE);
        if (!value && native_memory_clear(&t->isolate->resources.native_memory, to, part))
            part = 0;
        if (!do_part(t, set_part, (Part){to, NULL, part, value}, size - done))
            return;
    }
}

#define SWAP_EACH(type, swap, bytes, size)                 \
    for (size_t at = 0; at < (size); at += sizeof(type)) { \
        type element;                                      \
        memcpy(&element, (bytes) + at, sizeof element);    \
        element = swap(element);                           \
        memcpy((bytes) + at, &element, sizeof element);    \
    }

static void swap_elements(char *bytes, size_t size, int64_t element_size)
{
    if (element_size == 2) {
        SWAP_EACH(uint16_t, __builtin_bswap16, bytes, size)
    } else if (element_size == 4) {
        SWAP_EACH(uint32_t, __builtin_bswap32, bytes, size)
    } else if (element_size == 8) {
        SWAP_EACH(uint64_t, __builtin_bswap64, bytes, size)
    }
}

static void copy_part(void *context)
{
    const Part *part = context;
    memmove(part->to, part->from, part->size);
    swap_elements(part->to, part->size, part->operand);
}

static void copy_swap_memory(Thread *t, UNUSED Handle self, Handle from_base, int64_t from_offset,
                             Handle to_base, int64_t to_offset, int64_t size, int64_t element_size)
{
    bool is_backward = handle_get(from_base) == handle_get(to_base) && to_offset > from_offset;
    for (int64_t done = 0; done < size; done += BYTES_PER_POLL) {
        int64_t part = MIN(size - done, BYTES_PER_POLL);
        int64_t at = is_backward ? size - done - part : done;
        const char *from =
            unsafe_locate(t, handle_get(from_base), from_offset + at, part, UNSAFE_READ);
        char *to =
            from ? unsafe_locate(t, handle_get(to_base), to_offset + at, part, UNSAFE_WRITE) : NULL;
        if (!do_part(t, copy_part, (Part){to, from, part, element_size}, size - done))
            return;
    }
}

static void copy_memory(Thread *t, Handle self, Handle from_base, int64_t from_offset,
                        Handle to_base, int64_t to_offset, int64_t size)
{
    copy_swap_memory(t, self, from_base, from_offset, to_base, to_offset, size, 1);
}

static const Native memory_natives[] = {
    NATIVE("allocateMemory0(J)J", allocate_memory),
    NATIVE("reallocateMemory0(JJ)J", reallocate_memory),
    NATIVE("freeMemory0(J)V", free_memory),
    NATIVE("setMemory0(LJJB)V", set_memory),
    NATIVE("copyMemory0(LJLJJ)V", copy_memory),
    NATIVE("copySwapMemory0(LJLJJJ)V", copy_swap_memory),
};

const NativeClass unsafe_memory_natives[] = {
    NATIVE_CLASS(UNSAFE_CLASS, memory_natives),
    {0},
};
