#include "admin/routes/compare.h"

#include "admin/compare/notes.h"
#include "admin/compare/samples.h"
#include "admin/routes/query.h"
#include "admin/routes/run_start.h"
#include "admin/routes/stats.h"
#include "admin/supervisor/registry.h"

#include <inttypes.h>
#include <string.h>

static const char *const run_names[RUN_COUNT] = {"a", "b"};
static const char *const change_names[CHANGE_NONE] = {"added", "dropped", "slower", "faster"};
static const char *const verdict_names[] = {
    [VERDICT_STARTING] = "starting", [VERDICT_UNKNOWN] = "unknown", [VERDICT_SAME] = "same",
    [VERDICT_SLOWER] = "slower",     [VERDICT_FASTER] = "faster",
};

#define AS_TEXT(name, text) text,
static const char *const outcome_names[] = {START_OUTCOMES(AS_TEXT)};
#undef AS_TEXT

typedef struct {
    RunStart starts[RUN_COUNT];
    Page page;
    int64_t min_delta_ns;
    const char *field;
    int by_method;
} Question;

static json_t *run_json(const ComparedRun *run)
{
    return json_pack("{so so so ss sI sI sI sI sI sb sb}", "id", json_sprintf("%" PRId64, run->id),
                     "name", json_text(run->name), "startup_ns", json_optional(run->startup_ns),
                     "outcome", outcome_names[run->outcome], "outcome_ns",
                     (json_int_t)run->start_ns, "classes", (json_int_t)run->classes, "total_ns",
                     (json_int_t)run->classes_ns, "launch_ns", (json_int_t)run->launch_ns,
                     "queued_ns", (json_int_t)run->queued_ns, "has_ready_rule", run->has_ready_rule,
                     "restored", run->is_restored);
}

static json_t *cost_json(const Cost *cost)
{
    return cost->present ? json_integer(cost->shown_ns) : json_null();
}

static json_t *change_json(const Change *change)
{
    const Cost *costs = change->pair->costs;
    return json_pack("{so so so sI sb}", "name", json_text(change->pair->name), "a_ns",
                     cost_json(&costs[RUN_A]), "b_ns", cost_json(&costs[RUN_B]), "delta_ns",
                     (json_int_t)change->delta_ns, "open", costs[RUN_A].open || costs[RUN_B].open);
}

static void reply_comparison(ApiCall *call, const Comparison *comparison)
{
    const Question *question = call->state;
    json_t *result = json_pack(
        "{ss ss so so ss so s{} s[] s[] s[] s[]}", "field", question->field, "by",
        comparison->by_method ? "method" : "class", "a", run_json(&comparison->runs[RUN_A]), "b",
        run_json(&comparison->runs[RUN_B]), "verdict", verdict_names[comparison->verdict], "notes",
        comparison_notes(comparison), "counts", "added", "dropped", "slower", "faster");
    const char *part = query_text(call, "q");
    int64_t counts[CHANGE_NONE] = {0};
    int failures = 0;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const Change *change = &comparison->changes[i];
        bool matches = !part || strcasestr(change->pair->name, part);
        if (matches && counts[change->kind]++ < question->page.limit)
            failures |= json_array_append_new(json_object_get(result, change_names[change->kind]),
                                              change_json(change));
    }
    for (ChangeKind kind = 0; kind < CHANGE_NONE; kind++)
        failures |= json_object_set_new(json_object_get(result, "counts"), change_names[kind],
                                        json_integer(counts[kind]));
    reply_json(call, 200, failures ? NULL : json_incref(result));
    json_decref(result);
}

/* The profile was read before the row, so a start goes on until both say that it is over. */
static void follow_profile(ComparedRun *run, const RunStart *start)
{
    bool is_alive = run->outcome == OUTCOME_STARTING || run->outcome == OUTCOME_CUT;
    if (is_alive || start->end == START_GOES_ON)
        run->outcome = start->end == START_CUT ? OUTCOME_CUT : OUTCOME_STARTING;
    if (start->end != START_CUT)
        run->start_ns = start->profile.end_ns;
    run->launch_ns = start->launch_ns;
    run->queued_ns = start->queued_ns;
}

static bool read_run(ApiCall *call, sqlite3 *db, Comparison *comparison, RunSide side)
{
    const Question *question = call->state;
    const RunStart *start = &question->starts[side];
    ComparedRun *run = &comparison->runs[side];
    *run = (ComparedRun){.id = start->id, .side = side};
    if (!compared_run_read(run, db))
        return false;
    if (!run->found)
        return reply_problem(call, 404, "no isolate has the id %" PRId64, run->id);
    if (start->has_profile)
        follow_profile(run, start);
    else if (comparison->by_method)
        return reply_problem(call, 404,
                             "run %" PRId64 " has no start-up profile, and so no methods", run->id);
    return compared_run_read_classes(run, db, question->field, &comparison->classes);
}

static bool read_runs(ApiCall *call, sqlite3 *db, Comparison *comparison)
{
    const ComparedRun *runs = comparison->runs;
    return read_run(call, db, comparison, RUN_A) && read_run(call, db, comparison, RUN_B) &&
           compared_run_read_earlier(&runs[runs[RUN_A].id < runs[RUN_B].id ? RUN_A : RUN_B], db,
                                     &comparison->classes);
}

static bool judge(Comparison *comparison, const RunStart *starts)
{
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        const RunStart *start = &starts[side];
        SampledStart sampled = {&start->profile, &start->spans, &start->account};
        if (start->has_profile && !comparison_add_samples(comparison, side, sampled))
            return false;
    }
    return comparison_judge(comparison);
}

static void compare(ApiCall *call)
{
    Question *question = call->state;
    RunStart *starts = question->starts;
    for (RunStart *start = starts; start < starts + RUN_COUNT; start++) {
        if (!run_start_read(call, start, false) ||
            (start->has_profile && !run_start_account(call, start)))
            return;
    }
    ReadScope scopes[] = {{TABLE_ISOLATES, starts[RUN_A].id},
                          {TABLE_ISOLATES, starts[RUN_B].id},
                          {TABLE_CLASSES, starts[RUN_A].id},
                          {TABLE_CLASSES, starts[RUN_B].id}};
    StoreReader *reader = call_read(call, scopes, sizeof scopes / sizeof *scopes);
    if (!reader)
        return;
    Comparison comparison = {.by_method = question->by_method,
                             .holds_pauses = !strstr(question->field, "self_ns"),
                             .min_delta_ns = question->min_delta_ns};
    call_end_read(call, reader, read_runs(call, reader_db(reader), &comparison));
    if (!call->status && judge(&comparison, starts))
        reply_comparison(call, &comparison);
    else if (!call->status)
        reply_json(call, 503, NULL);
    comparison_free(&comparison);
}

static bool find_compared(ApiCall *call, const char *parameter, RunStart *start)
{
    const char *text = query_text(call, parameter);
    if (!text)
        return reply_problem(call, 400, "%s: give the id or name of an isolate", parameter);
    Run *run = registry_find(call->supervisor, text);
    int64_t id = run ? run->row.id : 0;
    if (!run && !unit_parse(UNIT_COUNT, text, &id))
        return reply_problem(call, 404, "no isolate is named '%s'", text);
    *start = run_start_open(call->supervisor, run, id);
    return true;
}

static void close_question(void *state)
{
    Question *question = state;
    for (RunSide side = RUN_A; side < RUN_COUNT; side++)
        run_start_close(&question->starts[side]);
}

void route_compare(ApiCall *call)
{
    Question *question = call_state(call, sizeof *question, close_question);
    if (!question)
        return;
    question->min_delta_ns = -1;
    bool ok = query_page(call, &question->page) && query_time_field(call, &question->field) &&
              query_choice(call, "by", "class|method", &question->by_method) &&
              query_number(call, "min_delta_ns", UNIT_COUNT, &question->min_delta_ns);
    for (RunSide side = RUN_A; ok && side < RUN_COUNT; side++)
        ok = find_compared(call, run_names[side], &question->starts[side]);
    if (ok)
        call_work(call, LANE_EXPORT, compare, NULL);
}
