/* require_tests.c: fails a Criterion run that executes no test, as when a filter matches nothing.
 * Criterion itself calls such a run a success. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>
#include <stdlib.h>

ReportHook(POST_ALL)(struct criterion_global_stats *stats)
{
    if (stats->tests_passed + stats->tests_failed > 0)
        return;
    fputs("No test ran.\n", stderr);
    _Exit(EXIT_FAILURE);
}
