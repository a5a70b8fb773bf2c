#include "admin/supervisor/fallback.h"

#include "admin/supervisor/code.h"
#include "admin/supervisor/crashes.h"
#include "admin/supervisor/restart.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A run that has ended for good, such as a job, is not to be run again behind the user's back. */
static bool is_meant_to_run(const Run *run)
{
    const RunRow *row = &run->row;
    if (run->stage != STAGE_ENDED)
        return !run->unloading && (!run->condemnation || row->supervised);
    bool was_cut_short = run->state == STATE_UNLOADED || row->exit_code == ATOLL_NEVER;
    return row->supervised || (row->declared && run->unloading && was_cut_short);
}

static bool has_crashed_at_once(const Run *run)
{
    return run->row.crashes && run->lasted_ns && run->lasted_ns < STABLE_RUN_NS;
}

Proof fallback_proof(const Run *run)
{
    const RunRow *row = &run->row;
    if (!is_meant_to_run(run) || (crashes_are_a_loop(row) && !run->is_ready))
        return PROOF_NONE;
    Proof own = !run_has_come_up(run)          ? PROOF_NONE
                : row->ready_ns != ATOLL_NEVER ? PROOF_READY
                : has_crashed_at_once(run)     ? PROOF_NONE
                                               : PROOF_RAN;
    return MAX(own, (Proof)row->proof);
}

static json_t *describe(const Run *run)
{
    const RunRow *row = &run->row;
    Proof proof = fallback_proof(run);
    if (proof == PROOF_NONE)
        return NULL;
    return json_pack("{so ss? si sb sb}", "spec", spec_parse(row->spec), "code", row->code, "proof",
                     proof, "is_declared", row->declared != 0, "is_routine", true);
}

char *fallback_after(const Run *previous, bool is_routine)
{
    json_t *whole =
        previous->row.fallback ? spec_parse(previous->row.fallback) : describe(previous);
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
        .proof = (Proof)json_integer_value(json_object_get(whole, "proof")),
        .is_declared = json_is_true(json_object_get(whole, "is_declared")),
        .is_routine = json_is_true(json_object_get(whole, "is_routine")),
    };
    return whole != NULL;
}

/* A run whose code is not known yet has none that differs. */
static bool differs(const RunRow *row, const Fallback *fallback)
{
    json_t *spec = spec_parse(row->spec);
    bool is_same = json_equal(spec, fallback->spec) &&
                   (!row->code || !fallback->code || code_is_same(row->code, fallback->code));
    json_decref(spec);
    return !is_same;
}

bool fallback_is_of_use(const Run *run)
{
    Fallback fallback;
    bool is_other = fallback_read(&run->row, &fallback) && differs(&run->row, &fallback);
    json_decref(fallback.whole);
    return is_other || run->incumbent;
}

void fallback_drop(Run *run)
{
    RunRow *row = &run->row;
    Fallback fallback;
    if (fallback_read(row, &fallback) && !differs(row, &fallback)) {
        row->proof = fallback.proof;
        if (!row->code && fallback.code) /* It was refused before it had looked. */
            row->code = strdup(fallback.code);
    }
    json_decref(fallback.whole);
    free(row->fallback);
    row->fallback = NULL;
}
