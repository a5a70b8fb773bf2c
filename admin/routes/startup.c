#include "admin/routes/startup.h"

#include "admin/routes/run_start.h"

#include <stdlib.h>
#include <string.h>

#define AS_TEXT(name, text) text,
static const char *const kind_names[] = {CAUSE_KINDS(AS_TEXT)};
#undef AS_TEXT

#define AS_TEXT(name, text, ending) text,
static const char *const end_names[] = {START_ENDS(AS_TEXT)};
#undef AS_TEXT

static json_t *activity_json(StartCauseKind kind, Activity activity)
{
    bool has_none = kind == CAUSE_UNKNOWN || kind == CAUSE_RESTORE ||
                    (kind == CAUSE_LAUNCH && activity == ACTIVITY_RUNNING);
    return json_text(has_none ? NULL : activity_names[activity]);
}

static json_t *causes_json(const RunStart *start)
{
    const Profile *profile = &start->profile;
    json_t *causes = json_array();
    for (size_t i = 0; i < start->account.cause_count; i++) {
        const StartCause *cause = &start->account.causes[i];
        json_t *name = cause->span     ? json_text(cause->span->class_name)
                       : cause->method ? json_text(profile_method_name(profile, cause->method).text)
                                       : json_null();
        json_gather(
            &causes,
            json_pack("{ss so so sI sI so sb so so}", "kind", kind_names[cause->kind], "activity",
                      activity_json(cause->kind, cause->activity), "name", name, "count",
                      (json_int_t)cause->count, "ns", (json_int_t)cause->ns, "thread",
                      json_text(cause->thread ? cause->thread->name : NULL), "open",
                      cause->is_open && start->end != START_READY && start->end != START_ENDED,
                      "text", json_text(wording_of_cause(profile, cause).text), "stack",
                      profile_stack_json(profile, cause->stack)));
    }
    return causes;
}

static json_t *kinds_json(const StartAccount *account)
{
    int64_t totals[CAUSE_KIND_COUNT][ACTIVITY_COUNT] = {0};
    for (size_t i = 0; i < account->cause_count; i++)
        totals[account->causes[i].kind][account->causes[i].activity] += account->causes[i].ns;
    json_t *kinds = json_array();
    for (StartCauseKind kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
            if (totals[kind][activity])
                json_gather(&kinds, json_pack("{ss so sI}", "kind", kind_names[kind], "activity",
                                              activity_json(kind, activity), "ns",
                                              (json_int_t)totals[kind][activity]));
        }
    }
    return kinds;
}

static int compare_methods(const void *first, const void *second, void *times)
{
    int64_t a = ((const int64_t *)times)[*(const uint32_t *)first];
    int64_t b = ((const int64_t *)times)[*(const uint32_t *)second];
    return (a < b) - (a > b);
}

static json_t *methods_json(const RunStart *start)
{
    int64_t *times = start->account.method_ns;
    uint32_t *order = calloc(start->profile.method_count, sizeof *order);
    if (!order)
        return NULL;
    size_t count = 0;
    for (uint32_t method = 1; method < start->profile.method_count; method++) {
        if (times[method])
            order[count++] = method;
    }
    qsort_r(order, count, sizeof *order, compare_methods, times);
    json_t *methods = json_array();
    for (size_t i = 0; i < count; i++)
        json_gather(&methods,
                    json_pack("{so sI}", "name",
                              json_text(profile_method_name(&start->profile, order[i]).text), "ns",
                              (json_int_t)times[order[i]]));
    free(order);
    return methods;
}

static bool continues(const PathStep *step, const PathStep *next)
{
    return next->sample && next->sample->thread == step->sample->thread;
}

static json_t *path_json(const RunStart *start)
{
    const PathStep *end = start->account.path.steps + start->account.path.count;
    json_t *path = json_array();
    for (const PathStep *step = start->account.path.steps; step < end; step++) {
        int64_t start_ns = step->start_ns;
        if (!step->sample)
            continue;
        while (step + 1 < end && continues(step, step + 1))
            step++;
        json_gather(&path, json_pack("{sI sI sI}", "thread_id",
                                     (json_int_t)start->profile.threads[step->sample->thread].id,
                                     "start_ns", (json_int_t)start_ns, "ns",
                                     (json_int_t)(step->end_ns - start_ns)));
    }
    return path;
}

static int64_t explained_ns(const StartAccount *account)
{
    int64_t ns = 0;
    for (size_t i = 0; i < account->cause_count; i++)
        ns += account->causes[i].kind == CAUSE_UNKNOWN ? 0 : account->causes[i].ns;
    return ns;
}

/* The rule's path and text stay out of it, since a viewer may not see all of a spec. */
static json_t *summary_json(const ApiCall *call, const RunStart *start)
{
    bool is_unmet = call->row.ready_ns == ATOLL_NEVER && start->end != START_READY;
    json_t *spec = is_unmet ? spec_parse(call->run->row.spec) : NULL;
    const json_t *rule = json_object_get(spec, "ready");
    json_int_t port = json_integer_value(json_object_get(rule, "port"));
    Wording wording = wording_of_start(&start->profile, &start->account, start->end);
    char *end = strchr(wording.text, '\0');
    size_t room = sizeof wording.text - (size_t)(end - wording.text);
    if (spec_text(rule, "log"))
        snprintf(end, room, " It has not written the text that its ready rule waits for.");
    else if (spec_text(rule, "path"))
        snprintf(end, room, " Its ready rule's path has had no good answer on port %lld.", port);
    else if (port)
        snprintf(end, room, " It has not listened on port %lld, which its ready rule names.", port);
    json_decref(spec);
    return json_text(wording.text);
}

static void explain(ApiCall *call)
{
    RunStart *start = call->state;
    if (!run_start_require(call, start, true) || !run_start_account(call, start))
        return;
    const StartAccount *account = &start->account;
    reply_json(call, 200,
               json_pack("{ss so sI sI sI so so so so sb sI}", "state", end_names[start->end],
                         "summary", summary_json(call, start), "total_ns",
                         (json_int_t)start->profile.end_ns, "launch_ns",
                         (json_int_t)start->launch_ns, "explained_ns",
                         (json_int_t)explained_ns(account), "kinds", kinds_json(account), "causes",
                         causes_json(start), "methods", methods_json(start), "path",
                         path_json(start), "guessed", account->path.is_guessed, "off_cpu_ns",
                         (json_int_t)account->off_cpu_ns));
}

static void close_start(void *state)
{
    run_start_close(state);
}

void route_startup(ApiCall *call)
{
    RunStart *start = call_state(call, sizeof *start, close_start);
    if (!start)
        return;
    *start = run_start_open(call->supervisor, call->run, call->run->row.id);
    call_work(call, LANE_EXPORT, explain, NULL);
}
