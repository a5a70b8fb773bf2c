/* jdk.internal.misc.Unsafe: native memory and bulk operations. Java code has checked the sizes. */
#include "isolate/isolate.h"
#include "isolate/ledger.h"
#include "jdk/lang/unsafe.h"
#include "jdk/native.h"
#include "runtime/frames.h"
#include "runtime/safepoint.h"

#include <string.h>

#define SCOPED_ACCESS_CLASS "jdk/internal/misc/ScopedMemoryAccess"

static int64_t allocate_memory(Thread *t, UNUSED Handle self, int64_t size)
{
    return (int64_t)ledger_malloc(t->isolate->ledger, size);
}

static int64_t reallocate_memory(Thread *t, UNUSED Handle self, int64_t address, int64_t size)
{
    return (int64_t)ledger_realloc(t->isolate->ledger, (void *)address, size);
}

/* A double free would corrupt the allocator that all isolates share, so it is refused. */
static void free_memory(Thread *t, UNUSED Handle self, int64_t address)
{
    if (!ledger_free(t->isolate->ledger, (void *)address))
        exception_throw(t, JDK_INTERNAL_ERROR, "%p is not allocated memory", (void *)address);
}

static void set_memory(Thread *t, UNUSED Handle self, Handle base, int64_t offset, int64_t size,
                       int8_t value)
{
    memset(unsafe_address(t, handle_get(base), offset), value, size);
}

static void copy_memory(Thread *t, UNUSED Handle self, Handle from_base, int64_t from_offset,
                        Handle to_base, int64_t to_offset, int64_t size)
{
    memmove(unsafe_address(t, handle_get(to_base), to_offset),
            unsafe_address(t, handle_get(from_base), from_offset), size);
}

#define SWAP_EACH(type, swap, bytes, size)                  \
    for (int64_t at = 0; at < (size); at += sizeof(type)) { \
        type element;                                       \
        memcpy(&element, (bytes) + at, sizeof element);     \
        element = swap(element);                            \
        memcpy((bytes) + at, &element, sizeof element);     \
    }

static void copy_swap_memory(Thread *t, Handle self, Handle from_base, int64_t from_offset,
                             Handle to_base, int64_t to_offset, int64_t size, int64_t element_size)
{
    copy_memory(t, self, from_base, from_offset, to_base, to_offset, size);
    char *bytes = unsafe_address(t, handle_get(to_base), to_offset);
    if (element_size == 2) {
        SWAP_EACH(uint16_t, __builtin_bswap16, bytes, size)
    } else if (element_size == 4) {
        SWAP_EACH(uint32_t, __builtin_bswap32, bytes, size)
    } else {
        SWAP_EACH(uint64_t, __builtin_bswap64, bytes, size)
    }
}

static bool is_accessing(const Thread *thread, Ref scope)
{
    for (FrameIterator it = frames_of(thread); frames_next(&it);) {
        if (!native_class_is(it.method->holder, SCOPED_ACCESS_CLASS))
            continue;
        for (unsigned i = 0; i < it.method->info->arg_slots; i++)
            if (frames_local(&it, i) == scope)
                return true;
    }
    return false;
}

/* A shared scope closes only if no thread is between checking it and touching its memory. */
static bool close_scope(Thread *t, UNUSED Handle self, Handle scope, UNUSED Handle error)
{
    bool is_free = true;
    safepoint_begin(t);
    for (const Thread *other = t->isolate->threads; other && is_free; other = other->next)
        is_free = other == t || !is_accessing(other, ref_encode(t, handle_get(scope)));
    safepoint_end(t);
    return is_free;
}

static const Native memory_natives[] = {
    NATIVE("allocateMemory0(J)J", allocate_memory),
    NATIVE("reallocateMemory0(JJ)J", reallocate_memory),
    NATIVE("freeMemory0(J)V", free_memory),
    NATIVE("setMemory0(LJJB)V", set_memory),
    NATIVE("copyMemory0(LJLJJ)V", copy_memory),
    NATIVE("copySwapMemory0(LJLJJJ)V", copy_swap_memory),
};

static const Native scoped_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("closeScope0(LL)Z", close_scope),
};

const NativeClass unsafe_memory_natives[] = {
    NATIVE_CLASS(UNSAFE_CLASS, memory_natives),
    NATIVE_CLASS(SCOPED_ACCESS_CLASS, scoped_natives),
    {0},
};
