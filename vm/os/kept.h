/* kept.h: what a cache file hands from one process to the next; see host/cache/boot_cache.h.
 *
 * That is the method area, the symbols, a template's heap, and the variables marked KEPT. None of
 * these may hold an address that differs between processes, such as one in the executable or from
 * malloc. They may point at one another and into the JDK's image, which have fixed places. */
#ifndef VM_OS_KEPT_H
#define VM_OS_KEPT_H

#include <stddef.h>
#include <stdint.h>

/* For a variable that describes the method area, and so must come with it. It must hold no lock. */
#define KEPT __attribute__((section("atoll_kept")))

/* Far from where the kernel and AddressSanitizer put things. These are only wishes: a process that
 * gets other places works as well, but has no use for a cache file. */
#define KEPT_PLACE(index) ((const void *)((UINT64_C(0x2000) + (index)) << 32))
#define METHOD_AREA_PLACE KEPT_PLACE(0)
#define SYMBOLS_PLACE KEPT_PLACE(1)
#define IMAGE_PLACE KEPT_PLACE(2)

typedef struct {
    const void *start;
    size_t size;
} MemorySpan;

/* Whole pages of a file. */
typedef struct {
    int fd;
    size_t offset;
    size_t size;
} FilePages;

#endif
