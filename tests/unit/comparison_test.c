/* Runs are made up here, since real ones are as noisy as the machine happens to be. */
#include "admin/compare/comparison.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define MS INT64_C(1000000)

enum { CLASS_COUNT = 1000 };

static Comparison comparison;

static void add(const char *name, Maker maker, RunSide side, Cost cost)
{
    cost.shown_ns = cost.setup_ns + cost.code_ns;
    cr_assert(pairs_add(&comparison.classes, name, maker, side, cost));
    comparison.runs[side].classes++;
}

/* Times scatter by up to a fifth. Every 100th class is stalled, each run's at other places. */
static void add_run(RunSide side, double pace, bool parsed, int64_t stall_ns)
{
    for (int i = 0; i < CLASS_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "app.Class%d", i);
        double scale = pace * (1 + (i * (side ? 7 : 13) % 21) / 100.0);
        int64_t work_ns = (int64_t)(scale * (i == 1 ? 40 * MS : 50000 + 500 * i));
        int64_t stalled_ns = i % 100 == (side ? 30 : 60) ? stall_ns : 0;
        add(name, MAKER_PROGRAM, side,
            (Cost){.parsed = parsed,
                   .in_start = true,
                   .setup_ns = (i == 1 ? 50000 : work_ns) + (i < 700 ? stalled_ns : 0),
                   .code_ns = work_ns + (i < 700 ? 0 : stalled_ns),
                   .busy_ns = work_ns});
    }
    comparison.runs[side].start_ns = comparison.runs[side].busy_ns = (int64_t)(pace * 650 * MS);
}

static void add_quiet_runs(void)
{
    add_run(RUN_A, 1, false, 0);
    add_run(RUN_B, 1, false, 0);
}

static void add_sleeper(RunSide side, int64_t ns)
{
    add("app.Config", MAKER_PROGRAM, side, (Cost){.in_start = true, .code_ns = ns});
    comparison.runs[side].start_ns += ns;
}

/* Such as "slower app.Config;". */
static const char *changes(void)
{
    static const char *const kinds[] = {"added", "dropped", "slower", "faster"};
    static char text[4096];
    cr_assert(comparison_judge(&comparison));
    for (size_t i = 0; i < comparison.change_count && strlen(text) < sizeof text / 2; i++)
        sprintf(text + strlen(text), "%s %s;", kinds[comparison.changes[i].kind],
                comparison.changes[i].pair->name);
    return text;
}

static void set_up(void)
{
    comparison = (Comparison){.runs = {{.outcome = OUTCOME_READY}, {.outcome = OUTCOME_READY}},
                              .min_delta_ns = -1};
}

static void tear_down(void)
{
    comparison_free(&comparison);
}

TestSuite(comparison, .init = set_up, .fini = tear_down);

Test(comparison, a_first_run_and_a_later_one_do_not_differ)
{
    add_run(RUN_A, 2.5, true, 6 * MS);
    add_run(RUN_B, 1, false, 6 * MS);
    cr_assert_str_eq(changes(), "");
    cr_assert(comparison.verdict == VERDICT_SAME && comparison.noise.parsed_alone[RUN_A] > 0);
}

Test(comparison, a_real_change_stands_out_on_a_busy_machine)
{
    add_run(RUN_A, 1, false, 3 * MS);
    add_run(RUN_B, 3, false, 20 * MS);
    add_sleeper(RUN_A, 0);
    add_sleeper(RUN_B, 50 * MS);
    cr_assert_str_eq(changes(), "slower app.Config;");
}

Test(comparison, a_sleep_does_not_follow_the_pace)
{
    add_run(RUN_A, 2.5, true, 0);
    add_run(RUN_B, 1, false, 0);
    add_sleeper(RUN_A, 2100 * MS);
    add_sleeper(RUN_B, 2000 * MS);
    cr_assert_str_eq(changes(), "faster app.Config;");
}

Test(comparison, a_first_run_does_not_excuse_a_long_computation)
{
    add_run(RUN_A, 1, false, 0);
    add_run(RUN_B, 2.5, true, 0);
    add("app.Table", MAKER_PROGRAM, RUN_A, (Cost){.code_ns = 2000 * MS, .busy_ns = 2000 * MS});
    add("app.Table", MAKER_PROGRAM, RUN_B, (Cost){.code_ns = 3000 * MS, .busy_ns = 3000 * MS});
    cr_assert_str_eq(changes(), "slower app.Table;");
}

Test(comparison, a_stall_that_was_sampled_is_no_change)
{
    add_quiet_runs();
    add("app.Class5", MAKER_PROGRAM, RUN_B, (Cost){.code_ns = 90 * MS, .stalled_ns = 89 * MS});
    cr_assert_str_eq(changes(), "");
}

Test(comparison, a_method_in_one_stretch_is_timed_more_closely_than_a_scattered_one)
{
    comparison.by_method = true;
    comparison.period_ns = 3 * MS;
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        int64_t ns = side == RUN_A ? 200 * MS : 300 * MS;
        Cost cost = {.code_ns = ns, .busy_ns = ns, .shown_ns = ns, .stretches = 1};
        cr_assert(pairs_add(&comparison.methods, "App.whole", MAKER_PROGRAM, side, cost));
        cost.stretches = ns / comparison.period_ns;
        cr_assert(pairs_add(&comparison.methods, "App.scattered", MAKER_PROGRAM, side, cost));
    }
    cr_assert_str_eq(changes(), "slower App.whole;");
}

Test(comparison, stalls_in_both_runs_hide_no_change)
{
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        ComparedRun *run = &comparison.runs[side];
        run->busy_ns = side == RUN_A ? 200 * MS : 300 * MS;
        run->stalled_ns = 150 * MS;
        run->start_ns = run->busy_ns + run->stalled_ns;
    }
    cr_assert_str_eq(changes(), "");
    cr_assert(comparison.verdict == VERDICT_SLOWER);
}

Test(comparison, a_late_launch_hides_no_gain)
{
    add_sleeper(RUN_A, 900 * MS);
    add_sleeper(RUN_B, 100 * MS);
    comparison.runs[RUN_B].launch_ns = 2500 * MS;
    comparison.runs[RUN_B].start_ns += 2500 * MS;
    cr_assert_str_eq(changes(), "faster app.Config;");
    cr_assert(comparison.verdict == VERDICT_FASTER);
}

Test(comparison, the_disk_may_vary_but_not_without_bound)
{
    add_quiet_runs();
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        int64_t jitter_ns = side == RUN_A ? 30 * MS : 80 * MS;
        int64_t more_ns = side == RUN_A ? 30 * MS : 300 * MS;
        add("app.Class5", MAKER_PROGRAM, side, (Cost){.code_ns = jitter_ns, .disk_ns = jitter_ns});
        add("app.Class6", MAKER_PROGRAM, side, (Cost){.code_ns = more_ns, .disk_ns = more_ns});
    }
    cr_assert_str_eq(changes(), "slower app.Class6;");
}

Test(comparison, one_slow_load_is_a_change)
{
    add_quiet_runs();
    add("app.Class5", MAKER_PROGRAM, RUN_B, (Cost){.setup_ns = 900 * MS});
    comparison.runs[RUN_B].start_ns += 900 * MS;
    cr_assert_str_eq(changes(), "slower app.Class5;");
    cr_assert(comparison.verdict == VERDICT_SLOWER);
}

Test(comparison, earlier_runs_widen_the_margin_but_hide_nothing_large)
{
    static const int64_t restless[EARLIER_RUNS] = {10 * MS, 900 * MS, 20 * MS, 800 * MS};
    add_quiet_runs();
    add("app.Class5", MAKER_PROGRAM, RUN_B, (Cost){.code_ns = 15 * MS});
    add("app.Class6", MAKER_PROGRAM, RUN_B, (Cost){.code_ns = 15 * MS});
    add("app.Class7", MAKER_PROGRAM, RUN_B, (Cost){.code_ns = 50 * MS});
    memcpy(pairs_find(&comparison.classes, "app.Class5")->earlier_ns, restless, sizeof restless);
    memcpy(pairs_find(&comparison.classes, "app.Class7")->earlier_ns, restless, sizeof restless);
    cr_assert_str_eq(changes(), "slower app.Class7;slower app.Class6;");
}

Test(comparison, generated_names_match_without_their_numbers)
{
    static const char *const names[][RUN_COUNT] = {
        {"org.apache.derby.exe.ac560740aax01a2xcc17", "org.apache.derby.exe.acf81e0010x01a2xcc18"},
        {"jdk.proxy1.$Proxy9", "jdk.proxy2.$Proxy100"},
        {"app.Shop$$EnhancerByCGLIB$$1f2e3d4", "app.Shop$$EnhancerByCGLIB$$cafe12ab"},
        {"app.Shop$ByteBuddy$aBcDeFgh", "app.Shop$ByteBuddy$x7KqP0zz"},
        {"user$eval12", "user$eval345"},
    };
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            add(names[i][side], MAKER_GENERATOR, side, (Cost){.in_start = true});
        add(side ? "app.Http2" : "app.Http1", MAKER_PROGRAM, side, (Cost){.in_start = true});
    }
    cr_assert_str_eq(changes(), "dropped app.Http1;added app.Http2;");
}

Test(comparison, strays_and_late_classes_are_only_counted)
{
    add_quiet_runs();
    add("java.security.CodeSigner", MAKER_JDK, RUN_A, (Cost){.in_start = true});
    add("app.Request", MAKER_PROGRAM, RUN_A, (Cost){0});
    add("java.util.BitSet", MAKER_JDK, RUN_B, (Cost){.in_start = true});
    add("lib.Filter", MAKER_PROGRAM, RUN_B, (Cost){.in_start = true});
    cr_assert_str_eq(changes(), "added java.util.BitSet;added lib.Filter;");
    cr_assert(comparison.stray_classes == 1 && comparison.late_classes == 1);
}

Test(comparison, a_given_least_change_is_all_that_counts)
{
    comparison.min_delta_ns = 100;
    add_sleeper(RUN_A, 1000);
    add_sleeper(RUN_B, 1100);
    add("java.security.CodeSigner", MAKER_JDK, RUN_A, (Cost){0});
    cr_assert_str_eq(changes(), "slower app.Config;dropped java.security.CodeSigner;");
}

Test(comparison, a_run_that_is_starting_has_saved_nothing_yet)
{
    add_quiet_runs();
    add_sleeper(RUN_A, 2000 * MS);
    add_sleeper(RUN_B, 500 * MS);
    add("app.Routes", MAKER_PROGRAM, RUN_A, (Cost){.in_start = true});
    comparison.runs[RUN_B].outcome = OUTCOME_STARTING;
    cr_assert_str_eq(changes(), "");
    cr_assert(comparison.verdict == VERDICT_STARTING);
}
