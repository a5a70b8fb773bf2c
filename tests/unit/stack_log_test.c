/* Reading stack logs, and finding the path of a start in them. */
#include "admin/profile/account.h"
#include "admin/profile/formats.h"
#include "base/out_bytes.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { MAIN = 1, WORKER, OTHER, END_NS = 1000 };

static OutBytes log_bytes;

#define ENTRY(...)                                                    \
    do {                                                              \
        const uint64_t numbers[] = {__VA_ARGS__};                     \
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) \
            out_bytes_number(&log_bytes, numbers[i]);                 \
    } while (0)

static void begin_log(void)
{
    ENTRY(STACK_LOG_CLASS, 0);
    out_bytes_text(&log_bytes, "a.B");
    out_bytes_text(&log_bytes, "B.kt");
    for (int twice = 0; twice < 2; twice++) {
        ENTRY(STACK_LOG_METHOD, 1, 0);
        out_bytes_text(&log_bytes, "odd; name\n");
    }
    ENTRY(STACK_LOG_FRAME, 0, 1, 5);
    ENTRY(STACK_LOG_FRAME, 1, 2, 6);
    for (uint64_t id = MAIN; id <= OTHER; id++) {
        ENTRY(STACK_LOG_THREAD, id, id == MAIN ? 0 : MAIN);
        out_bytes_text(&log_bytes, "thread");
    }
}

static void end_log(void)
{
    out_bytes_free(&log_bytes);
}

TestSuite(stack_log, .init = begin_log, .fini = end_log);

static void sample(uint64_t thread, uint64_t start, uint64_t end, Activity activity, uint64_t waker)
{
    ENTRY(STACK_LOG_SAMPLE, thread, start, end - start, 0, activity, 0, 2, waker, 0);
}

static Profile read_log(size_t size)
{
    Profile profile;
    cr_assert(profile_read(&profile, (ProfileSource){.data = log_bytes.data, .size = size}));
    return profile;
}

/* Each step as its thread and end, as in "1:100 2:900". */
static void expect_path(uint32_t last_thread, const char *expected)
{
    ENTRY(STACK_LOG_END, END_NS, 1, 0);
    Profile profile = read_log(log_bytes.size);
    StartPath path = path_find(&profile, (PathEnd){.thread = last_thread});
    char found[256] = "";
    for (size_t i = 0; i < path.count; i++) {
        const PathStep *step = &path.steps[i];
        cr_assert_eq(step->start_ns, i ? step[-1].end_ns : 0);
        snprintf(strchr(found, '\0'), 16, "%s%u:%d", i ? " " : "",
                 step->sample ? profile.threads[step->sample->thread].id : 0, (int)step->end_ns);
    }
    cr_assert(!strcmp(found, expected), "%s", found);
    free(path.steps);
    profile_free(&profile);
}

Test(stack_log, work_beside_a_longer_job_is_off_the_path)
{
    sample(MAIN, 0, 100, ACTIVITY_RUNNING, 0);
    sample(MAIN, 100, 400, ACTIVITY_RUNNING, 0);
    sample(MAIN, 400, 900, ACTIVITY_WAITING, WORKER);
    sample(MAIN, 900, END_NS, ACTIVITY_RUNNING, 0);
    sample(WORKER, 100, 900, ACTIVITY_SLEEPING, 0);
    expect_path(MAIN, "1:100 2:900 1:1000");
}

Test(stack_log, a_poller_is_not_blamed_for_its_earlier_naps)
{
    sample(MAIN, 0, 800, ACTIVITY_RUNNING, 0);
    sample(MAIN, 800, END_NS, ACTIVITY_WAITING, WORKER);
    sample(WORKER, 10, 700, ACTIVITY_SLEEPING, 0);
    sample(WORKER, 700, 900, ACTIVITY_SLEEPING, 0);
    sample(WORKER, 900, END_NS, ACTIVITY_RUNNING, 0);
    expect_path(MAIN, "1:700 2:900 2:1000");
}

Test(stack_log, a_wait_in_several_tries_is_one_wait)
{
    sample(MAIN, 0, 100, ACTIVITY_RUNNING, 0);
    sample(MAIN, 100, 599, ACTIVITY_WAITING, 0);
    sample(MAIN, 599, 600, ACTIVITY_RUNNING, 0);
    sample(MAIN, 600, END_NS, ACTIVITY_WAITING, WORKER);
    sample(WORKER, 100, 500, ACTIVITY_SLEEPING, 0);
    sample(WORKER, 500, END_NS, ACTIVITY_SLEEPING, 0);
    expect_path(MAIN, "1:100 2:500 2:1000");
}

Test(stack_log, an_idle_pool_thread_leads_to_whoever_gave_it_work)
{
    sample(MAIN, 0, 600, ACTIVITY_LOCK, OTHER);
    sample(MAIN, 600, END_NS, ACTIVITY_SLEEPING, 0);
    sample(WORKER, 10, 600, ACTIVITY_WAITING, MAIN);
    sample(WORKER, 600, END_NS, ACTIVITY_RUNNING, 0);
    sample(OTHER, 10, 600, ACTIVITY_RUNNING, 0);
    expect_path(WORKER, "1:600 2:1000");
}

Test(stack_log, a_later_wake_by_the_waiter_does_not_lead_back_to_it)
{
    sample(MAIN, 0, 100, ACTIVITY_RUNNING, 0);
    sample(MAIN, 100, 900, ACTIVITY_WAITING, WORKER);
    sample(MAIN, 900, END_NS, ACTIVITY_RUNNING, 0);
    sample(WORKER, 100, 850, ACTIVITY_IO, 0);
    sample(WORKER, 850, END_NS, ACTIVITY_WAITING, MAIN);
    expect_path(MAIN, "1:100 2:850 2:900 1:1000");
}

Test(stack_log, a_virtual_thread_keeps_its_sleep_when_it_later_moves_to_an_idle_carrier)
{
    enum { VIRTUAL = OTHER + 1 };
    ENTRY(STACK_LOG_THREAD, VIRTUAL, 0);
    out_bytes_text(&log_bytes, "virtual");
    sample(MAIN, 0, 10, ACTIVITY_RUNNING, 0);
    sample(MAIN, 10, END_NS, ACTIVITY_WAITING, OTHER);
    sample(VIRTUAL, 10, 500, ACTIVITY_SLEEPING, 0);
    ENTRY(STACK_LOG_SAMPLE, WORKER, 499, 1, 0, ACTIVITY_RUNNING, STACK_LOG_TAKES_OVER, 0, VIRTUAL,
          0);
    sample(WORKER, 500, 700, ACTIVITY_RUNNING, 0);
    ENTRY(STACK_LOG_SAMPLE, OTHER, 600, 100, 0, ACTIVITY_WAITING, 0, 0, WORKER, 0);
    sample(OTHER, 700, END_NS, ACTIVITY_RUNNING, 0);
    expect_path(MAIN, "1:10 4:500 2:700 3:1000");
}

Test(stack_log, threads_that_wait_for_each_other_end_the_search)
{
    sample(MAIN, 0, END_NS, ACTIVITY_WAITING, WORKER);
    sample(WORKER, 0, END_NS, ACTIVITY_WAITING, OTHER);
    sample(OTHER, 0, END_NS, ACTIVITY_WAITING, WORKER);
    expect_path(0, "2:1000");
}

Test(stack_log, a_name_cannot_end_a_collapsed_frame_or_line)
{
    sample(MAIN, 0, 3000, ACTIVITY_LOCK, 0);
    sample(WORKER, 0, 4000, ACTIVITY_LOCK, 0);
    Profile profile = read_log(log_bytes.size);
    struct evbuffer *out = evbuffer_new();
    profile_total(&profile);
    cr_assert(profile_write_collapsed(&profile, PROFILE_BY_WALL, out) && !evbuffer_add(out, "", 1));
    cr_assert(
        !strcmp((char *)evbuffer_pullup(out, -1), "a.B.odd__name_;a.B.odd__name_;[lock] 7\n"));
    cr_assert_eq(profile.method_count, 2);
    evbuffer_free(out);
    profile_free(&profile);
}

Test(stack_log, too_many_deep_stacks_are_added_to_their_callers)
{
    enum { DEPTH = 1000, LEAVES = 5000, MICROSECONDS = 7 };
    for (int i = 0; i < DEPTH; i++)
        ENTRY(STACK_LOG_FRAME, 1, 1, 0);
    for (uint64_t i = 0; i < LEAVES; i++) {
        ENTRY(STACK_LOG_METHOD, 1, 0);
        out_bytes_text(&log_bytes, (char[]){(char)('a' + i % 26), (char)('a' + i / 26 % 26),
                                            (char)('a' + i / 26 / 26), '\0'});
        ENTRY(STACK_LOG_FRAME, i + 1, i + 3, 0);
        ENTRY(STACK_LOG_SAMPLE, MAIN, i * 10000, MICROSECONDS * UINT64_C(1000), 0, 0, 0,
              DEPTH + 3 + i, 0, 0);
    }
    Profile profile = read_log(log_bytes.size);
    struct evbuffer *out = evbuffer_new();
    profile_total(&profile);
    cr_assert(profile_prune(&profile, PROFILE_BY_WALL, true));
    cr_assert(profile_write_collapsed(&profile, PROFILE_BY_WALL, out) && !evbuffer_add(out, "", 1));
    cr_assert_eq(strtol(strchr((char *)evbuffer_pullup(out, -1), ' '), NULL, 10),
                 (long)LEAVES * MICROSECONDS);
    cr_assert(evbuffer_get_length(out) < 1 << 20);
    evbuffer_free(out);
    profile_free(&profile);
}

static void expect_whole_account(size_t size)
{
    Profile profile = read_log(size);
    StartAccount account;
    profile_clip(&profile, 0, profile.end_ns);
    cr_assert(account_make(&account, &profile, &(ClassSpans){0}, (PathEnd){0}, (StartPrelude){0}));
    int64_t ns = 0;
    for (size_t i = 0; i < account.cause_count; i++)
        ns += account.causes[i].ns;
    cr_assert_eq(ns, profile.end_ns);
    account_free(&account);
    profile_free(&profile);
}

Test(stack_log, a_damaged_log_still_adds_up)
{
    sample(MAIN, 0, 100, ACTIVITY_RUNNING, 0);
    sample(MAIN, 100, END_NS, ACTIVITY_WAITING, WORKER);
    sample(WORKER, 50, 300, ACTIVITY_IO, OTHER);
    sample(WORKER, 300, END_NS, ACTIVITY_RUNNING, 0);
    sample(OTHER, 60, 300, ACTIVITY_CLASS, 0);
    ENTRY(STACK_LOG_END, END_NS, 1, 0);
    for (size_t at = 0; at < log_bytes.size; at++) {
        expect_whole_account(at);
        for (int change = 0; change < 256; change++) {
            log_bytes.data[at] = (char)(log_bytes.data[at] + 1);
            expect_whole_account(log_bytes.size);
        }
    }
}
