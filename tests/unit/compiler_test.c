/* What the compiler does when it runs short, or goes wrong. */
#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>

#include "jit/code/code_cache.h"
#include "jit/ir/invariant.h"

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

static bool rely_on(void *condition)
{
    INVARIANT(*(const bool *)condition);
    return true;
}

Test(invariants, a_broken_one_fails_only_its_step)
{
    cr_assert(!invariants_attempt(rely_on, &(bool){false}, false));
    cr_assert(invariants_attempt(rely_on, &(bool){true}, false));
}

Test(invariants, a_broken_one_aborts_a_strict_run, .signal = SIGABRT)
{
    invariants_attempt(rely_on, &(bool){false}, true);
}
