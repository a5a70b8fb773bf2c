#include "admin/supervisor/fallback.h"

#include "admin/supervisor/code.h"
#include "admin/supervisor/crashes.h"
#include "admin/supervisor/restart.h"

/* A run that has ended for good, such as a job, is not to be run again behind the user's back. */
static bool has_worked(const Run *run)
{
    const RunRow *row = &run->row;
    if (row->startup_ns == ATOLL_NEVER || (run->expects_ready && row->ready_ns == ATOLL_NEVER))
        return false;
    if (run->stage != STAGE_ENDED)
        return !run->unloading && !run->condemnation && (run->is_ready || !crashes_are_a_loop(row));
    bool was_cut_short = run->state == STATE_UNLOADED || row->exit_code == ATOLL_NEVER;
    return (row->supervised || (row->declared && run->unloading && was_cut_short)) &&
           !crashes_are_a_loop(row) &&
           (!row->crashes || row->ready_ns != ATOLL_NEVER || !run->lasted_ns ||
            run->lasted_ns >= STABLE_RUN_NS);
}

static json_t *describe(const Run *run)
{
    const RunRow *row = &run->row;
    return json_pack("{so ss? sb sb sb}", "spec", spec_parse(row->spec), "code", row->code,
                     "was_ready", row->ready_ns != ATOLL_NEVER, "is_declared", row->declared != 0,
                     "is_routine", true);
}

char *fallback_after(const Run *previous, bool is_routine)
{
    json_t *whole = previous->row.fallback ? spec_parse(previous->row.fallback)
                    : has_worked(previous) ? describe(previous)
                                           : NULL;
    bool ok = whole && (is_routine || json_object_set_new(whole, "is_routine", json_false()) == 0);
    char *text = ok ? json_dumps(whole, JSON_COMPACT) : NULL;
    json_decref(whole);
    return text;
}

bool fallback_read(const RunRow *row, Fallback *fallback)
{
    json_t *whole = row->fallback ? spec_parse(row->fallback) : NULL;
    *fallback = (Fallback){
        .whole = whole,
        .spec = json_object_get(whole, "spec"),
        .code = spec_text(whole, "code"),
        .was_ready = json_is_true(json_object_get(whole, "was_ready")),
        .is_declared = json_is_true(json_object_get(whole, "is_declared")),
        .is_routine = json_is_true(json_object_get(whole, "is_routine")),
    };
    return whole != NULL;
}

bool fallback_is_of_use(const Run *run)
{
    Fallback fallback;
    json_t *spec = spec_parse(run->row.spec);
    bool differs =
        fallback_read(&run->row, &fallback) &&
        (!json_equal(spec, fallback.spec) ||
         (run->row.code && fallback.code && !code_is_same(run->row.code, fallback.code)));
    json_decref(spec);
    json_decref(fallback.whole);
    return differs || run->incumbent;
}
