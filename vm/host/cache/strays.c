#include "host/cache/strays.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/types.h"

static bool lies_in(Spans spans, uintptr_t address)
{
    for (size_t i = 0; i < spans.count; i++)
        if (address - (uintptr_t)spans.items[i].start <= spans.items[i].size)
            return true;
    return false;
}

/* User addresses have 47 bits. The kernel puts no mapping of its choice in the lowest regions. */
enum { REGION_BITS = 40, FIRST_REGION = 16, REGION_COUNT = 128 };

/* Spares is_stray most of its system calls. */
static void find_empty_regions(bool is_empty[static REGION_COUNT])
{
    FILE *maps = fopen("/proc/self/maps", "re");
    memset(is_empty, maps != NULL, REGION_COUNT);
    if (!maps)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *dash = NULL;
        uint64_t first = strtoull(line, &dash, 16) >> REGION_BITS;
        uint64_t last = strtoull(dash + 1, NULL, 16) >> REGION_BITS;
        for (uint64_t region = first; region <= last && region < REGION_COUNT; region++)
            is_empty[region] = false;
    }
    if (!feof(maps))
        memset(is_empty, false, REGION_COUNT);
    free(line);
    fclose(maps);
}

/* Other numbers hardly ever hit a page that is in use, apart from two small ones side by side,
 * which are let through: allocators like round addresses. */
static bool is_stray(uintptr_t word, Spans lasting, const bool is_empty[static REGION_COUNT])
{
    enum { SMALL = 1 << 24 };
    uintptr_t region = word >> REGION_BITS;
    unsigned char page = 0;
    return region >= FIRST_REGION && region < REGION_COUNT && !is_empty[region] &&
           (uint32_t)word >= SMALL && !lies_in(lasting, word) &&
           mincore((void *)(word - word % PAGE_BYTES), 1, &page) == 0 && (page & 1);
}

bool strays_are_in(Spans words, Spans lasting)
{
    bool is_empty[REGION_COUNT];
    find_empty_regions(is_empty);
    for (const MemorySpan *span = words.items; span < words.items + words.count; span++) {
        const uintptr_t *word = span->start;
        for (size_t i = 0; i < span->size / sizeof *word; i++)
            if (is_stray(word[i], lasting, is_empty))
                return true;
    }
    return false;
}
