/* Memory keeps its contents while it moves to a file and back. */
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "paging.h"

enum {
    WINDOW = 32 * MIB,
    SMALL = MIB,
    LARGE = 2 * WINDOW + 3 * PAGE,
    STRIDE = 16 * PAGE, /* Between the counters of a writer. */
    WRITERS = 2,
};

static Paged paged;
static pthread_rwlock_t writing = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Atomic bool is_over;

static void map_range(void)
{
    begin_paging();
    paged.start = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(paged.start != MAP_FAILED);
}

TestSuite(paged, .init = map_range, .fini = end_paging);

static size_t *word_at(size_t offset)
{
    return (size_t *)(paged.start + offset);
}

static void number_pages(size_t size)
{
    for (size_t at = 0; at < size; at += PAGE)
        *word_at(at) = at + 1;
}

static bool has_numbered_pages(size_t size)
{
    paged_read_ahead(&paged, 0, size);
    for (size_t at = 0; at < size; at += PAGE)
        if (*word_at(at) != at + 1)
            return false;
    return true;
}

static bool stop(__attribute__((unused)) void *context)
{
    return pthread_rwlock_wrlock(&writing) == 0;
}

static void resume(__attribute__((unused)) void *context)
{
    pthread_rwlock_unlock(&writing);
}

Test(paged, several_windows_go_out_and_come_back)
{
    number_pages(LARGE);
    cr_assert_eq(paged_move_out(&paged, LARGE - 1, NULL), 0);
    cr_assert(paged.size == LARGE && page_files_bytes() == LARGE);
    cr_assert_eq(paged_copied_bytes(paged.start, LARGE), 0);
    cr_assert(has_numbered_pages(LARGE));

    cr_assert_eq(paged_move_in(&paged, NULL), 0);
    cr_assert(paged.size == 0 && page_files_bytes() == 0);
    cr_assert(has_numbered_pages(LARGE));
}

Test(paged, a_second_move_takes_what_has_changed_and_what_has_been_added)
{
    number_pages(SMALL);
    cr_assert_eq(paged_move_out(&paged, SMALL / 2, NULL), 0);
    paged.start[PAGE - 1] = 'x';
    cr_assert_eq(paged_copied_bytes(paged.start, paged.size), PAGE);

    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), 0);
    cr_assert_eq(paged_copied_bytes(paged.start, paged.size), 0);
    cr_assert(has_numbered_pages(SMALL) && paged.start[PAGE - 1] == 'x');
    paged_close(&paged);
    cr_assert_eq(page_files_bytes(), 0);
}

Test(paged, what_has_been_cut_stays_zero)
{
    enum { KEPT = 3 * PAGE + 100 };
    memset(paged.start, 'x', SMALL);
    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), 0);
    paged_cut(&paged, KEPT);
    cr_assert_eq(paged.size, (size_t)4 * PAGE);
    cr_assert(is_filled_with(paged.start + KEPT, SMALL - KEPT, 0));

    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), 0);
    cr_assert(is_filled_with(paged.start, KEPT, 'x'));
    cr_assert(is_filled_with(paged.start + KEPT, SMALL - KEPT, 0));
}

/* As a collection does, between the writing of a window and its pause. */
static bool cut_and_stop(void *context)
{
    if (paged.size > PAGE)
        paged_cut(&paged, PAGE);
    return stop(context);
}

Test(paged, a_cut_during_a_move_out_is_kept)
{
    memset(paged.start, 'x', SMALL);
    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), 0);
    cr_assert_eq(paged_move_out(&paged, SMALL, &(Writers){cut_and_stop, resume, NULL}), 0);
    cr_assert(is_filled_with(paged.start, PAGE, 'x'));
    cr_assert(is_filled_with(paged.start + PAGE, SMALL - PAGE, 0));
}

Test(paged, a_cut_below_the_window_cancels_a_move)
{
    number_pages(LARGE);
    cr_assert_eq(paged_move_out(&paged, LARGE, NULL), 0);
    cr_assert_eq(paged_move_in(&paged, &(Writers){cut_and_stop, resume, NULL}), ECANCELED);
    cr_assert(has_numbered_pages(PAGE) && page_files_bytes() == PAGE);
    cr_assert(is_filled_with(paged.start + PAGE, LARGE - PAGE, 0));
}

static bool stop_once(void *context)
{
    return (*(int *)context)++ == 0 && stop(NULL);
}

Test(paged, writers_that_do_not_stop_leave_a_part_moved)
{
    int stops = 0;
    number_pages(LARGE);
    cr_assert_eq(paged_move_out(&paged, LARGE, &(Writers){stop_once, resume, &stops}), ECANCELED);
    cr_assert(paged.size == WINDOW && page_files_bytes() == WINDOW);
    cr_assert(has_numbered_pages(LARGE));
}

Test(paged, nothing_moves_past_the_limit)
{
    number_pages(SMALL);
    page_files_set_limit(SMALL - 1);
    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), PAGE_FILE_PAST_LIMIT);
    cr_assert(paged.size == 0 && page_files_bytes() == 0 && has_numbered_pages(SMALL));
}

Test(paged, a_range_that_cannot_be_read_is_lost)
{
    number_pages(SMALL);
    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), 0);
    cr_assert_eq(ftruncate(paged.file.fd, PAGE), 0);
    cr_assert_eq(paged_move_in(&paged, NULL), EIO);
    cr_assert(paged.is_lost);
    cr_assert_eq(paged_move_out(&paged, SMALL, NULL), EIO);
    paged_abandon(&paged);
    cr_assert_eq(page_files_bytes(), 0);
}

typedef struct {
    pthread_t thread;
    size_t first;
    bool can_stop;
    _Atomic size_t passes;
    size_t lost_writes;
} Counter;

static void *count(void *context)
{
    Counter *counter = context;
    for (; !is_over; counter->passes++) {
        for (size_t at = counter->first; at < WINDOW + SMALL; at += STRIDE) {
            if (counter->can_stop)
                pthread_rwlock_rdlock(&writing);
            counter->lost_writes += (*word_at(at))++ != counter->passes;
            if (counter->can_stop)
                pthread_rwlock_unlock(&writing);
        }
    }
    return NULL;
}

static void move_under_writers(const Writers *writers)
{
    Counter counters[WRITERS];
    for (size_t i = 0; i < WRITERS; i++) {
        counters[i] = (Counter){.first = i * sizeof(size_t), .can_stop = writers != NULL};
        cr_assert_eq(pthread_create(&counters[i].thread, NULL, count, &counters[i]), 0);
    }
    for (int move = 1; move <= 6; move++) {
        for (size_t passes = counters[0].passes; counters[0].passes == passes;)
            usleep(100);
        cr_assert_eq(move % 3 ? paged_move_out(&paged, WINDOW + SMALL, writers)
                              : paged_move_in(&paged, writers),
                     0);
    }
    is_over = true;
    for (size_t i = 0; i < WRITERS; i++) {
        pthread_join(counters[i].thread, NULL);
        cr_assert_eq(counters[i].lost_writes, 0);
        cr_assert_eq(*word_at(counters[i].first), counters[i].passes);
    }
}

Test(paged, no_write_is_lost_if_writers_stop)
{
    move_under_writers(&(Writers){stop, resume, NULL});
}

Test(paged, no_write_is_lost_if_writers_fault)
{
    move_under_writers(NULL);
}
