#include "os/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>

void pages_discard(const void *start, const void *end)
{
    uintptr_t first = roundup((uintptr_t)start, PAGE_BYTES);
    uintptr_t last = (uintptr_t)end / PAGE_BYTES * PAGE_BYTES;
    if (first < last)
        madvise((void *)first, last - first, MADV_DONTNEED);
}

size_t pages_resident_bytes(const void *start, size_t size)
{
    unsigned char flags[2048];
    size_t resident = 0;
    for (size_t done = 0; done < size; done += sizeof flags * PAGE_BYTES) {
        size_t part = MIN(size - done, sizeof flags * PAGE_BYTES);
        if (mincore((char *)start + done, part, flags) != 0)
            continue;
        for (size_t i = 0; i < howmany(part, PAGE_BYTES); i++)
            resident += flags[i] & 1 ? PAGE_BYTES : 0;
    }
    return resident;
}

/* The pages are first mapped elsewhere, as a refusal in place may leave a hole. */
bool pages_make_anonymous(char *start, size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    madvise(pages, size, MADV_NOHUGEPAGE);
    if (mremap(pages, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED)
        return true;
    munmap(pages, size);
    return false;
}
