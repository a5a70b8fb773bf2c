/* What the compiler does when it goes wrong. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <signal.h>
#include <stdio.h>

#include "graphs.h"
#include "jit/bug_report.h"
#include "jit/passes/pipeline.h"
#include "runtime/isolate.h"
#include "runtime/resources/stdio.h"

static bool rely_on(void *condition)
{
    invariants_begin_stage("a stage");
    INVARIANT(*(const bool *)condition);
    return true;
}

Test(invariants, a_broken_one_fails_only_its_step_and_says_why)
{
    BrokenInvariant broken;
    cr_assert(!invariants_attempt(rely_on, &(bool){false}, &broken));
    cr_assert_str_eq(broken.condition, "*(const bool *)condition");
    cr_assert_str_eq(broken.file, __FILE__);
    cr_assert_str_eq(broken.stage, "a stage");
    cr_assert(!broken.is_after_stage);

    cr_assert(invariants_attempt(rely_on, &(bool){true}, &broken));
    cr_assert_null(broken.condition);
}

static bool run_out_of_memory(void *g)
{
    return arena_alloc(((Graph *)g)->arena, SIZE_MAX / 2) != NULL;
}

Test(invariants, a_lack_of_memory_is_no_bug)
{
    BrokenInvariant broken;
    cr_assert(!invariants_attempt(run_out_of_memory, new_graph(), &broken));
    cr_assert_null(broken.condition);
}

/* return -x; */
static Graph *negation(void)
{
    Graph *g = new_graph();
    Node *x = append(g, g->entry, IR_PARAMETER, TYPE_INT, NULL, NULL);
    append(g, g->entry, IR_RETURN, TYPE_VOID, append(g, g->entry, IR_NEG, TYPE_INT, x, NULL), NULL);
    return g;
}

static LooseEnds define_too_late(Graph *g)
{
    Node *first = g->entry->first;
    block_remove(first);
    block_insert(g->entry, first, g->entry->last);
    return LEFT_NOTHING;
}

static bool run_pipeline(void *pipeline)
{
    return pipeline_run(pipeline);
}

static bool run_faulty_pass(void *pipeline)
{
    pass_block_order(((Pipeline *)pipeline)->g);
    pipeline_run_pass(pipeline, "sound", pass_simplify);
    pipeline_run_pass(pipeline, "faulty", define_too_late);
    pipeline_run_pass(pipeline, "later", pass_dead_code);
    return true;
}

Test(checker, accepts_a_sound_graph_after_every_pass)
{
    BrokenInvariant broken;
    cr_assert(
        invariants_attempt(run_pipeline, &(Pipeline){negation(), &(Domain){0}, true}, &broken));
}

Test(checker, names_the_pass_after_which_the_graph_is_wrong)
{
    BrokenInvariant broken;
    cr_assert(!invariants_attempt(run_faulty_pass, &(Pipeline){negation(), NULL, true}, &broken));
    cr_assert_str_eq(broken.stage, "faulty");
    cr_assert(broken.is_after_stage);
}

Test(checker, runs_at_the_end_even_without_the_option)
{
    BrokenInvariant broken;
    for (int checks_each = 0; checks_each < 2; checks_each++) {
        Pipeline p = {negation(), &(Domain){0}, checks_each};
        define_too_late(p.g);
        cr_assert(!invariants_attempt(run_pipeline, &p, &broken));
        cr_assert(strstr(broken.stage, checks_each ? "front end" : "-Xjit:check"));
    }
}

static void report(BugAudience audience)
{
    static const Constant constants[] = {{0}, {sizeof "to\ntal"}};
    static const MethodEntry entry = {.name = 0, .descriptor = 1};
    static const ClassFile file = {
        .constants = constants, .text = "to\ntal\0()I", .methods = &entry};
    static const Class holder = {.name = "shop/Cart", .file = &file};
    static const Method method = {.holder = &holder};
    static const BrokenInvariant broken = {"a < b", "vm/jit/ir/ir_check.c", 7, "pass_hoist", true};
    Graph *g = negation();
    pass_block_order(g);
    bug_report(audience, &broken, &method, g);
}

Test(bug_report, is_one_line_and_does_not_flood_the_log, .init = cr_redirect_stderr)
{
    for (int i = 0; i < 2 * MAX_BUG_REPORTS; i++)
        report((BugAudience){0});
    fclose(stderr);
    int count = 0;
    for (char line[256]; fgets(line, sizeof line, cr_get_redirected_stderr()); count++)
        cr_assert_str_eq(line,
                         "atoll: a bug in the compiler leaves shop/Cart.to?tal()I interpreted: "
                         "after pass_hoist, ir_check.c:7 expected a < b\n");
    cr_assert_eq(count, MAX_BUG_REPORTS);
}

static void count_lines(void *count, AtollStream stream, const char *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *(int *)count += stream == ATOLL_STDERR && data[i] == '\n';
}

Test(bug_report, does_not_flood_an_isolate_either)
{
    static const Options options = {.kind = ISOLATE_HOSTED};
    static Isolate isolate = {.options = &options};
    isolate.resources.stdio = stdio_new(&options);
    for (int i = 0; i < 2 * MAX_BUG_REPORTS; i++)
        report((BugAudience){.isolate = &isolate});
    int count = 0;
    stdio_drain(isolate.resources.stdio, count_lines, &count);
    cr_assert_eq(count, MAX_BUG_REPORTS);
    stdio_destroy(isolate.resources.stdio);
}

Test(bug_report, aborts_if_it_is_fatal, .init = cr_redirect_stderr, .signal = SIGABRT)
{
    report((BugAudience){.is_fatal = true});
}

static bool is_fatal_for(Options options)
{
    static Isolate isolate;
    isolate.options = &options;
    bool is_fatal = bug_audience_of(&(Thread){.isolate = &isolate}).is_fatal;
    isolate.options = NULL;
    return is_fatal;
}

Test(bug_report, is_fatal_only_with_the_option_and_never_in_a_server)
{
    cr_assert(is_fatal_for((Options){.kind = ISOLATE_FOREGROUND, .check_compiler = true}));
    cr_assert(!is_fatal_for((Options){.kind = ISOLATE_FOREGROUND}));
    cr_assert(!is_fatal_for((Options){.kind = ISOLATE_HOSTED, .check_compiler = true}));
}
