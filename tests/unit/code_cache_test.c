/* How programs share the code cache. */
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
