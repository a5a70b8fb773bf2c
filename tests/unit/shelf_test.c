/* A shelf's blocks, the reuse of its space, and its moves. */
#include <sys/param.h>

#include "os/shelf.h"
#include "paging.h"

enum { BLOCKS = 2000, LARGEST = 2000 };

static Shelf *shelf;
static size_t most_used;

static struct {
    char *start;
    size_t size;
} blocks[BLOCKS];

static void make_shelf(void)
{
    begin_paging();
    shelf = shelf_new(true);
    cr_assert(shelf);
}

static void drop_shelf(void)
{
    shelf_release(shelf);
    shelves_reap();
    end_paging();
}

TestSuite(shelf, .init = make_shelf, .fini = drop_shelf);

static char mark_of(size_t index)
{
    return (char)(index % 255 + 1);
}

/* False if the block has changed since it was made. */
static bool free_block(size_t index)
{
    bool is_whole = is_filled_with(blocks[index].start, blocks[index].size, mark_of(index));
    shelf_free(shelf, blocks[index].start, blocks[index].size);
    return is_whole;
}

/* Replaces blocks at random, and returns how far apart those that it makes lie. */
static size_t churn(int count, unsigned *seed)
{
    uintptr_t lowest = UINTPTR_MAX;
    uintptr_t highest = 0;
    bool is_sound = true;
    while (count--) {
        size_t index = (size_t)rand_r(seed) % BLOCKS;
        is_sound &= free_block(index);
        size_t size = blocks[index].size = (size_t)rand_r(seed) % LARGEST;
        char *start = blocks[index].start = shelf_alloc(shelf, SIDE_WARM, size);
        is_sound &= (uintptr_t)start % 8 == 0 && is_filled_with(start, size, 0);
        memset(start, mark_of(index), size);
        most_used = MAX(most_used, shelf_used_bytes(shelf, SIDE_WARM));
        lowest = MIN(lowest, (uintptr_t)start);
        highest = MAX(highest, (uintptr_t)start);
    }
    cr_assert(is_sound);
    return highest - lowest;
}

static void free_all(void)
{
    for (size_t i = 0; i < BLOCKS; i++)
        cr_assert(free_block(i));
    cr_assert_eq(shelf_used_bytes(shelf, SIDE_WARM), 0);
}

Test(shelf, churn_takes_bounded_space)
{
    unsigned seed = 1;
    size_t span = churn(1000 * BLOCKS, &seed);
    cr_assert_lt(span, 2 * most_used + LARGEST, "%zu bytes are spread over %zu", most_used, span);
    free_all();
    cr_assert_leq(shelf_resident_bytes(shelf, SIDE_WARM), PAGE);
}

Test(shelf, blocks_survive_moves_and_reused_ones_are_zeroed)
{
    unsigned seed = 2;
    for (int move = 1; move <= 9; move++) {
        churn(BLOCKS, &seed);
        cr_assert_eq(move % 3 ? shelf_move_out(shelf, SIDE_WARM) : shelf_move_in(shelf), 0);
        cr_assert_eq(shelf_has_files(shelf), move % 3 != 0);
        shelf_wake(shelf);
    }
    free_all();
}

Test(shelf, a_page_is_given_back_when_its_last_block_goes)
{
    char *first = shelf_alloc(shelf, SIDE_COLD, PAGE + 8);
    char *second = shelf_alloc(shelf, SIDE_COLD, PAGE);
    char *third = shelf_alloc(shelf, SIDE_COLD, 8);
    *third = 'x';
    cr_assert_eq(shelf_resident_bytes(shelf, SIDE_COLD), (size_t)3 * PAGE);
    shelf_free(shelf, first, PAGE + 8);
    cr_assert_eq(shelf_resident_bytes(shelf, SIDE_COLD), (size_t)2 * PAGE);
    shelf_free(shelf, second, PAGE);
    cr_assert_eq(shelf_resident_bytes(shelf, SIDE_COLD), PAGE);
    cr_assert_eq(*third, 'x');
}

Test(shelf, a_block_grows_only_into_free_space)
{
    size_t size = 16;
    char *first = shelf_alloc(shelf, SIDE_WARM, size);
    char *second = memset(shelf_alloc(shelf, SIDE_WARM, 32), 'x', 32);
    shelf_alloc(shelf, SIDE_WARM, 8);
    cr_assert_null(shelf_extend(shelf, first, &size, 8));
    shelf_free(shelf, second, 32);
    cr_assert_null(shelf_extend(shelf, first, &size, 40));
    cr_assert_eq(shelf_extend(shelf, first, &size, 32), second);
    cr_assert(size == 48 && is_filled_with(first, size, 0));
}

Test(shelf, a_small_shelf_takes_no_mapping)
{
    Shelf *small = shelf_new(false);
    void *first = shelf_alloc(small, SIDE_WARM, 128 << 10);
    cr_assert_null(shelves_reap());
    void *second = shelf_alloc(small, SIDE_WARM, 8);
    cr_assert_eq(shelves_reap(), small);
    shelf_free(small, first, 128 << 10);
    shelf_free(small, second, 8);
    shelf_release(small);
    cr_assert_null(shelves_reap());
}

Test(shelf, its_files_go_with_its_last_reference)
{
    shelf_alloc(shelf, SIDE_COLD, MIB);
    cr_assert_eq(shelf_move_out(shelf, SIDE_COLD), 0);
    cr_assert(shelves_reap() == shelf && page_files_bytes() == MIB);
    shelf_release(shelf);
    shelf = NULL;
    cr_assert(!shelves_reap() && page_files_bytes() == 0);
}
