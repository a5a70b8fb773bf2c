/* native_memory.h: the memory that a program allocates through Unsafe, direct buffers included.
 *
 * An isolate that shares its process gets it from a range of its own that holds none of the VM's
 * data, so an overrun or a use after free spoils only what the same program has put there. One that
 * owns the process uses malloc, as java does, so that its libraries can free what it has allocated.
 */
#ifndef VM_RUNTIME_RESOURCES_NATIVE_MEMORY_H
#define VM_RUNTIME_RESOURCES_NATIVE_MEMORY_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/options.h"
#include "runtime/types.h"

enum { NULL_PAGE_BYTES = 4096 };

typedef struct NativeBlock NativeBlock;
struct NativeBlock {
    NativeBlock *halves; /* NULL unless it is split. */
    size_t largest_free; /* The largest free block inside it. */
    size_t size;         /* What was asked for, if it is allocated. */
};

typedef struct {
    char *start;           /* Part of the heap's mapping. */
    _Atomic size_t extent; /* How many bytes from start on have ever been in use. */
    /* Zero if malloc is used. start and extent then cover every address but the null page. */
    size_t capacity;
    pthread_mutex_t lock;
    NativeBlock root;
} NativeMemory;

void native_memory_init(NativeMemory *memory, const Options *options);
void native_memory_destroy(NativeMemory *memory);

/* Whether the program may read and write these bytes. Once true, it stays so. */
static inline bool native_memory_holds(const NativeMemory *memory, uintptr_t address, size_t size)
{
    size_t extent = atomic_load_explicit(&memory->extent, memory_order_relaxed);
    size_t offset = address - (uintptr_t)memory->start;
    return offset <= extent && size <= extent - offset;
}

/* As realloc. NULL past limits.native_bytes, or if address is neither NULL nor allocated. May
 * collect. */
void *native_memory_resize(Thread *t, void *address, size_t size);

/* False if address is not allocated. With native code, one from elsewhere is taken for malloc's. */
bool native_memory_free(Thread *t, void *address);

/* Zeroes a large range without taking its pages, since a program often uses little of a new buffer.
 * False, with nothing done, if memset would serve as well or the range is not in this memory. */
bool native_memory_clear(const NativeMemory *memory, char *start, size_t size);

/* Gives back the pages that hold nothing, and returns how many bytes stay in memory; 0 if malloc is
 * used. Any thread may call while the isolate has its heap. */
size_t native_memory_trim(Isolate *isolate);

/* If size more bytes would pass the limit, collects and gives cleaners a moment to free some. */
void native_memory_make_room(Thread *t, size_t size);

/* For a snapshot. The first visits what is allocated, by offset, while the isolate is paused. The
 * second allocates one of those again, and is false past a limit. */
void native_memory_visit(const NativeMemory *memory,
                         void (*visit)(void *context, size_t offset, size_t size), void *context);
bool native_memory_retake(Isolate *isolate, size_t offset, size_t size);

#endif
