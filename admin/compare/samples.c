#include "admin/compare/samples.h"

#include "config/units.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* A start that was broken off was still at whatever it did in this last part of its time. */
enum { LAST_PART = 10 };

/* A file that takes longer than this at a time is likely a pipe. */
enum { LONGEST_DISK_WAIT_MS = 100 };

/* Takes out the suffix of a hidden class, as STABLE_NAME does. */
static MethodName stable(MethodName name)
{
    char *slash = strchr(name.text, '/');
    const char *rest = slash ? strchrnul(slash, '.') : NULL;
    if (rest)
        memmove(slash, rest, strlen(rest) + 1);
    return name;
}

static Cost *cost_of(const Pairs *pairs, MethodName name, RunSide side)
{
    Pair *pair = pairs_find(pairs, stable(name).text);
    return pair && pair->costs[side].present ? &pair->costs[side] : NULL;
}

static bool is_stall(Activity activity)
{
    return activity == ACTIVITY_GC || activity == ACTIVITY_TURN;
}

static int64_t stalled_ns(const ProfileSample *sample)
{
    int64_t ns = sample->end_ns - sample->start_ns;
    if (activity_is_running(sample->activity))
        return MAX(0, ns - sample->cpu_ns);
    return is_stall(sample->activity) ? ns : 0;
}

/* The time of a wait that the disk's speed decides; else 0. */
static int64_t disk_ns(const Profile *profile, const ProfileSample *sample)
{
    int64_t ns = sample->end_ns - sample->start_ns;
    if (sample->activity != ACTIVITY_IO || !sample->stack || ns > LONGEST_DISK_WAIT_MS * NS_PER_MS)
        return 0;
    const char *name = profile->methods[profile->frames[sample->stack].method].class_name;
    return strstr(name, "File") || strstr(name, "sun.nio.fs.") ? ns : 0;
}

/* The first piece of the sample's thread that ends after at_ns, if it starts within the sample. */
static const SpanPiece *piece_in(SampledStart start, const ProfileSample *sample, int64_t at_ns)
{
    const SpanPiece *piece =
        spans_next(start.spans, start.profile->threads[sample->thread].id, at_ns);
    return piece && piece->start_ns < sample->end_ns ? piece : NULL;
}

static int64_t overlap_ns(const SpanPiece *piece, const ProfileSample *sample)
{
    return MIN(piece->end_ns, sample->end_ns) - MAX(piece->start_ns, sample->start_ns);
}

/* A sample does not say when in it a stall came, so each phase that is long enough may have had it.
 */
static void excuse_classes(const Pairs *classes, RunSide side, SampledStart start,
                           const ProfileSample *sample)
{
    int64_t stall_ns = stalled_ns(sample);
    bool is_disk = disk_ns(start.profile, sample) > 0;
    if (stall_ns == 0 && !is_disk)
        return;
    for (const SpanPiece *piece = piece_in(start, sample, sample->start_ns); piece;
         piece = piece_in(start, sample, piece->end_ns)) {
        int64_t ns = overlap_ns(piece, sample);
        MethodName name;
        snprintf(name.text, sizeof name.text, "%s", piece->span->class_name);
        Cost *cost = ns >= stall_ns / 2 ? cost_of(classes, name, side) : NULL;
        if (!cost)
            continue;
        cost->stalled_ns += MIN(ns, stall_ns);
        cost->disk_ns += is_disk && piece->span->phase == SPAN_INIT ? ns : 0;
    }
}

/* The sample's time in loading and linking, which is no method's. */
static int64_t setup_ns(SampledStart start, const ProfileSample *sample)
{
    int64_t ns = 0;
    for (const SpanPiece *piece = piece_in(start, sample, sample->start_ns); piece;
         piece = piece_in(start, sample, piece->end_ns))
        ns += piece->span->phase == SPAN_INIT ? 0 : overlap_ns(piece, sample);
    return ns;
}

/* The method that the account has charged the sample to. */
static uint32_t owner_of(const Profile *profile, uint32_t stack)
{
    for (uint32_t frame = stack; frame; frame = profile->frames[frame].caller) {
        if (!profile->methods[profile->frames[frame].method].is_jdk)
            return profile->frames[frame].method;
    }
    return profile->frames[stack].method;
}

/* `running` is the method that the step before found running, or NULL. Returns this step's. */
static const Cost *follow_step(Comparison *comparison, RunSide side, SampledStart start,
                               PathStep step, const Cost *running)
{
    ComparedRun *run = &comparison->runs[side];
    const ProfileSample *sample = step.sample;
    int64_t ns = step.end_ns - step.start_ns;
    int64_t stall_ns = MIN(ns, stalled_ns(sample));
    int64_t waited_ns = MIN(ns, disk_ns(start.profile, sample));
    bool is_running = activity_is_running(sample->activity);
    run->stalled_ns += stall_ns;
    run->disk_ns += waited_ns;
    run->busy_ns += is_running ? ns - stall_ns : 0;
    if (!sample->stack || is_stall(sample->activity))
        return NULL;
    MethodName name = profile_method_name(start.profile, owner_of(start.profile, sample->stack));
    Cost *cost = cost_of(&comparison->methods, name, side);
    if (!cost)
        return NULL;
    cost->stretches += is_running && cost != running;
    int64_t code_ns = MAX(0, ns - setup_ns(start, sample));
    cost->stalled_ns += MIN(code_ns, stall_ns);
    cost->disk_ns += MIN(code_ns, waited_ns);
    if (!is_running)
        cost->busy_ns = MAX(0, cost->busy_ns - code_ns);
    int64_t end_ns = start.profile->end_ns;
    bool is_broken_off = !compared_run_is_whole(run) || end_ns < run->start_ns;
    cost->open |= is_broken_off && step.end_ns > end_ns - end_ns / LAST_PART;
    return is_running ? cost : NULL;
}

bool comparison_add_samples(Comparison *comparison, RunSide side, SampledStart start)
{
    const Profile *profile = start.profile;
    for (uint32_t method = 1; method < profile->method_count; method++) {
        int64_t ns = start.account->method_ns[method];
        Cost cost = {.knows_stalls = true, .code_ns = ns, .busy_ns = ns, .shown_ns = ns};
        if (ns > 0 &&
            !pairs_add(&comparison->methods, stable(profile_method_name(profile, method)).text,
                       MAKER_PROGRAM, side, cost))
            return false;
    }
    for (size_t i = 0; i < profile->sample_count; i++) {
        if (comparison->holds_pauses || profile->samples[i].activity != ACTIVITY_GC)
            excuse_classes(&comparison->classes, side, start, &profile->samples[i]);
    }
    comparison->runs[side].is_sampled = true;
    comparison->runs[side].busy_ns = 0;
    const StartPath *path = &start.account->path;
    const Cost *running = NULL;
    for (size_t i = 0; i < path->count; i++) {
        if (path->steps[i].sample)
            running = follow_step(comparison, side, start, path->steps[i], running);
    }
    comparison->period_ns = MAX(comparison->period_ns, profile->period_ns);
    return true;
}
