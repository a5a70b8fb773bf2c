/* How a heap takes pages from the system and gives them back, for ranges that are not aligned. */
#include <criterion/criterion.h>
#include <sys/mman.h>

#include "gc/layout.h"

enum { PAGES = 8, BYTES = PAGES * PAGE_BYTES };

static char *pages;

static void map_pages(void)
{
    pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED);
    madvise(pages, BYTES, MADV_NOHUGEPAGE);
}

static char *page(size_t index)
{
    return pages + index * PAGE_BYTES;
}

/* One character for each page: '#' if it is in memory. */
static const char *residency(void)
{
    static char picture[PAGES + 1];
    unsigned char flags[PAGES];
    cr_assert(mincore(pages, BYTES, flags) == 0);
    for (size_t i = 0; i < PAGES; i++)
        picture[i] = flags[i] & 1 ? '#' : '.';
    return picture;
}

TestSuite(heap_pages, .init = map_pages);

Test(heap_pages, populating_takes_the_pages_of_a_region_and_keeps_their_contents)
{
    if (madvise(NULL, 0, MADV_POPULATE_WRITE) != 0)
        cr_skip_test("needs Linux 5.14");
    *page(2) = 1;
    heap_populate((Region){page(2) + 8, page(5) + 8});
    cr_assert_str_eq(residency(), "..####..");
    cr_assert_eq(*page(2), 1);
}

Test(heap_pages, populating_an_empty_region_takes_nothing)
{
    heap_populate((Region){page(2) + 8, page(2) + 8});
    cr_assert_str_eq(residency(), "........");
}

Test(heap_pages, discarding_frees_whole_pages_and_zeroes_just_the_range)
{
    memset(pages, 1, BYTES);
    char *start = page(2) + 8;
    char *end = page(5) + 8;
    heap_discard(start, (size_t)(end - start));
    cr_assert_str_eq(residency(), "###..###");
    for (const char *byte = pages; byte < pages + BYTES; byte++)
        cr_assert_eq(*byte, byte < start || byte >= end, "at %td", byte - pages);
}
