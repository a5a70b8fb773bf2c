/* How programs share the code cache, and what it does when it runs short. */
#include <criterion/criterion.h>

#include "jit/code/code_cache.h"

enum { METHOD_BYTES = 256 * 1024 };

/* Compiles for one program for as long as it may, and returns what it then holds. */
static size_t fill(void)
{
    static const uint8_t bytes[METHOD_BYTES];
    size_t held = 0;
    for (; code_cache_is_within_share(held); held += METHOD_BYTES)
        cr_assert(code_cache_add(&(Compiled){.code_bytes = METHOD_BYTES}, bytes));
    return held;
}

Test(code_cache, greedy_programs_leave_room_for_a_modest_one)
{
    cr_assert(code_cache_init());
    cr_assert_geq(fill(), CODE_CACHE_BYTES / 2);
    for (int i = 0; i < 10; i++)
        cr_assert_leq(fill(), CODE_CACHE_BYTES / 32);
    cr_assert(code_cache_is_within_share(1 << 20));
}

enum { SMALL = 100000, LARGE = 1 << 20, MOST = CODE_CACHE_BYTES / SMALL + 1 };

Test(code_cache, freed_neighbours_make_room_for_larger_code)
{
    static uint8_t bytes[LARGE];
    static Compiled codes[MOST];
    cr_assert(code_cache_init());
    size_t count = 0;
    for (; codes[count].code_bytes = SMALL, code_cache_add(&codes[count], bytes); count++)
        cr_assert(!code_cache_is_full() && count + 1 < MOST);
    cr_assert(code_cache_is_full());
    cr_assert_gt(code_cache_used(), CODE_CACHE_BYTES - SMALL - 64);

    Compiled large = {.code_bytes = LARGE};
    for (size_t i = 100; i < 120; i += 2)
        code_cache_remove(&codes[i]);
    cr_assert(!code_cache_is_full());
    cr_assert(!code_cache_add(&large, bytes));
    for (size_t i = 101; i < 120; i += 2)
        code_cache_remove(&codes[i]);
    bytes[LARGE - 1] = 7;
    cr_assert(code_cache_add(&large, bytes));
    cr_assert_eq(large.entry, codes[100].entry);
    cr_assert_eq(large.entry[LARGE - 1], 7);
}
