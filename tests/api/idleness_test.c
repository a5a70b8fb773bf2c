/* Which isolates count as idle, and what wakes them. */
#include "tests/api/support/dozer.h"

#define SECOND (1000 * MS)

/* Sends a request on a new connection every so often, as a health check does. */
static void poll_for(const json_t *isolate, int64_t interval_ns, int count)
{
    for (int i = 0; i < count; i++) {
        sleep_ns(interval_ns);
        cr_assert(dozer_ask(isolate, "ping"));
    }
}

/* The first few polls wake it, until they have become its routine. */
static json_t *expect_sleep_while_polled(int64_t interval_ns, int polls)
{
    json_t *isolate = load_dozer(1, "'keep:24'");
    poll_for(isolate, interval_ns, 4);
    for (int i = 0; !is_hibernated(isolate); i++) {
        cr_assert(i < 200);
        poll_for(isolate, interval_ns, 1);
    }
    int64_t wakes = figure_of(isolate, "wakes");
    poll_for(isolate, interval_ns, polls);
    cr_assert(is_hibernated(isolate) && figure_of(isolate, "wakes") == wakes);
    return isolate;
}

SERVER_TEST(idleness, health_checks_do_not_wake_it_but_a_burst_of_requests_does)
{
    server_start();
    const json_t *isolate = expect_sleep_while_polled(250 * MS, 8);
    int client = dozer_connect(isolate);
    eventually(dozer_ask_on(client, "ping") && dozer_ask_on(client, "ping") &&
               dozer_ask_on(client, "ping") && !is_hibernated(isolate));
    close(client);
}

SERVER_TEST(idleness, slow_health_checks_do_not_wake_it_but_one_costly_request_does)
{
    server_start();
    const json_t *isolate = expect_sleep_while_polled((is_full_run() ? 5000 : 1300) * MS, 2);
    int64_t wakes = figure_of(isolate, "wakes");
    cr_assert(dozer_ask(isolate, "repeat:work:100"));
    eventually(figure_of(isolate, "wakes") > wakes);
}

SERVER_TEST(idleness, a_request_that_reads_much_wakes_it_though_it_comes_like_a_health_check)
{
    server_start();
    const json_t *isolate = expect_sleep_while_polled(250 * MS, 0);
    int64_t wakes = figure_of(isolate, "wakes");
    sleep_ns(250 * MS);
    cr_assert(dozer_ask(isolate, "check"));
    cr_assert(figure_of(isolate, "wakes") == wakes + 1);
}

SERVER_TEST(idleness, one_that_ticks_sleeps_and_busy_ones_do_not)
{
    server_start();
    const json_t *working = load_dozer(1, "'keep:4', 'repeat:work:1000'");
    const json_t *starved = load_ready("Dozer", "'idle_seconds': 1, 'limits': {'cpu_percent': 5}, "
                                                "'args': ['keep:1', 'repeat:work:1000']");
    const json_t *ticking = load_dozer(1, "'keep:4', 'repeat:rest:1000,churn:1,spawn'");
    const json_t *serving = load_dozer(2, "'keep:4'");
    int client = dozer_connect(serving);
    for (int64_t asleep = 0, since = now_ns(); asleep < 60;) {
        cr_assert(now_ns() - since < 120 * SECOND);
        cr_assert(dozer_ask_on(client, "ping"));
        sleep_ns(45 * MS);
        asleep += asleep || is_hibernated(ticking);
    }
    close(client);
    expect_like(view(ticking, ""), "{'hibernated': true, 'hibernations': 1, 'wakes': 0}");
    expect_like(view(working, ""), "{'hibernations': 0}");
    expect_like(view(starved, ""), "{'hibernations': 0}");
    expect_like(view(serving, ""), "{'hibernations': 0}");
}

SERVER_TEST(idleness, a_heavy_job_every_few_seconds_does_not_make_it_flap)
{
    server_start();
    const json_t *isolate = load_dozer(1, "'keep:4', 'repeat:rest:1700,gc,work:300'");
    sleep_ns((is_full_run() ? 60 : 9) * SECOND);
    cr_assert(figure_of(isolate, "hibernations") <= 2, "%s", show(view(isolate, "")));
}
