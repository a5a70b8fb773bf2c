#include "admin/profile/formats.h"

#include "admin/support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NS_PER_MICROSECOND = 1000, MOST_STACK_BYTES = 16 << 20, NUMBER_BYTES = 3 };

static int compare_keys(const void *first, const void *second)
{
    const ProfileSample *a = first;
    const ProfileSample *b = second;
    return a->stack != b->stack         ? COMPARE(a->stack, b->stack)
           : a->activity != b->activity ? COMPARE(a->activity, b->activity)
                                        : COMPARE(a->thread, b->thread);
}

void profile_total(Profile *profile)
{
    ProfileSample *samples = profile->samples;
    qsort(samples, profile->sample_count, sizeof *samples, compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        ProfileSample sample = samples[i];
        if (!kept || compare_keys(&samples[kept - 1], &sample) != 0)
            samples[kept++] = (ProfileSample){
                .thread = sample.thread, .activity = sample.activity, .stack = sample.stack};
        samples[kept - 1].end_ns += sample.end_ns - sample.start_ns;
        samples[kept - 1].cpu_ns += sample.cpu_ns;
    }
    profile->sample_count = kept;
}

typedef struct {
    int64_t ns;    /* With that of its callees. */
    size_t bytes;  /* Of the stack that ends in it. */
    uint32_t heir; /* The frame that stands for it: itself, or a caller. */
} FrameWeight;

static size_t stack_bytes(const Profile *profile, const FrameWeight *weights, bool per_thread)
{
    size_t bytes = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        const ProfileSample *sample = &profile->samples[i];
        if (per_thread || !i || sample[-1].stack != sample->stack ||
            sample[-1].activity != sample->activity)
            bytes += weights[sample->stack].bytes;
    }
    return bytes;
}

bool profile_prune(Profile *profile, ProfileMode mode, bool with_names)
{
    FrameWeight *weights = calloc(profile->frame_count, sizeof *weights);
    if (!weights)
        return false;
    for (size_t i = 0; i < profile->sample_count; i++)
        weights[profile->samples[i].stack].ns += profile_time(&profile->samples[i], mode);
    for (uint32_t i = profile->frame_count; i-- > 1;)
        weights[profile->frames[i].caller].ns += weights[i].ns;
    for (uint32_t i = 1; i < profile->frame_count; i++) {
        const ProfileMethod *method = &profile->methods[profile->frames[i].method];
        weights[i].bytes = weights[profile->frames[i].caller].bytes + NUMBER_BYTES +
                           (with_names ? strlen(method->class_name) + strlen(method->name) : 0);
    }
    for (int64_t least_ns = NS_PER_MICROSECOND;
         stack_bytes(profile, weights, !with_names) > MOST_STACK_BYTES; least_ns *= 2) {
        for (uint32_t i = 1; i < profile->frame_count; i++)
            weights[i].heir =
                weights[i].ns >= least_ns ? i : weights[profile->frames[i].caller].heir;
        for (size_t i = 0; i < profile->sample_count; i++)
            profile->samples[i].stack = weights[profile->samples[i].stack].heir;
        profile_total(profile);
    }
    free(weights);
    return true;
}

const char *profile_leaf(const ProfileSample *sample)
{
#define AS_LEAF(name, text) "[" text "]",
    static const char *const leaves[] = {ACTIVITIES(AS_LEAF)};
#undef AS_LEAF
    return sample->activity != ACTIVITY_RUNNING || !sample->stack ? leaves[sample->activity] : NULL;
}

/* ---- Collapsed stacks ---- */

/* A method's name may hold what ends a frame or a line here. */
static bool write_name(const Profile *profile, uint32_t method, struct evbuffer *out)
{
    MethodName name = profile_method_name(profile, method);
    for (char *at = name.text; *at; at++) {
        if ((unsigned char)*at <= ' ' || *at == ';' || *at == '\x7f')
            *at = '_';
    }
    return evbuffer_add(out, name.text, strlen(name.text)) == 0;
}

/* path has room for the deepest stack. */
static bool write_line(const Profile *profile, const ProfileSample *sample, int64_t microseconds,
                       uint32_t *path, struct evbuffer *out)
{
    size_t depth = 0;
    for (uint32_t frame = sample->stack; frame; frame = profile->frames[frame].caller)
        path[depth++] = profile->frames[frame].method;
    const char *leaf = profile_leaf(sample);
    bool ok = true;
    while (ok && depth-- > 0)
        ok = write_name(profile, path[depth], out) && evbuffer_add(out, ";", depth || leaf) == 0;
    return ok && evbuffer_add_printf(out, "%s %" PRId64 "\n", leaf ? leaf : "", microseconds) > 0;
}

bool profile_write_collapsed(const Profile *profile, ProfileMode mode, struct evbuffer *out)
{
    uint32_t *path = calloc(profile->frame_count, sizeof *path);
    const ProfileSample *end = profile->samples + profile->sample_count;
    bool ok = path != NULL;
    int64_t ns = 0;
    for (const ProfileSample *sample = profile->samples; ok && sample < end; sample++) {
        ns += profile_time(sample, mode);
        const ProfileSample *next = sample + 1;
        if (next < end && next->stack == sample->stack && next->activity == sample->activity)
            continue;
        if (ns >= NS_PER_MICROSECOND)
            ok = write_line(profile, sample, ns / NS_PER_MICROSECOND, path, out);
        ns = 0;
    }
    free(path);
    return ok;
}

/* ---- JSON ---- */

static const char *comma(size_t index)
{
    return index ? "," : "";
}

static bool write_threads(const Profile *profile, struct evbuffer *out)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < profile->thread_count; i++)
        ok = evbuffer_add_printf(out, "%s", comma(i)) >= 0 &&
             json_write(out, json_pack("{sI so}", "id", (json_int_t)profile->threads[i].id, "name",
                                       json_text(profile->threads[i].name)));
    return ok;
}

static bool write_methods(const Profile *profile, struct evbuffer *out)
{
    bool ok = true;
    for (uint32_t i = 1; ok && i < profile->method_count; i++) {
        const ProfileMethod *method = &profile->methods[i];
        ok = evbuffer_add_printf(out, "%s", comma(i - 1)) >= 0 &&
             json_write(out, json_pack("{so so so sb}", "class", json_text(method->class_name),
                                       "method", json_text(method->name), "file",
                                       json_text(*method->file ? method->file : NULL), "jdk",
                                       method->is_jdk));
    }
    return ok;
}

static bool write_frames(const Profile *profile, struct evbuffer *out)
{
    bool ok = true;
    for (uint32_t i = 1; ok && i < profile->frame_count; i++) {
        const ProfileFrame *frame = &profile->frames[i];
        ok = evbuffer_add_printf(out, "%s[%" PRId64 ",%" PRIu32 ",%" PRId32 "]", comma(i - 1),
                                 (int64_t)frame->caller - 1, frame->method - 1, frame->line) > 0;
    }
    return ok;
}

static bool write_activities(const Profile *profile, struct evbuffer *out)
{
    (void)profile;
    bool ok = true;
    for (size_t i = 0; ok && i < ACTIVITY_COUNT; i++)
        ok = evbuffer_add_printf(out, "%s\"%s\"", comma(i), activity_names[i]) > 0;
    return ok;
}

static bool write_samples(const Profile *profile, struct evbuffer *out)
{
    bool ok = true;
    for (size_t i = 0; ok && i < profile->sample_count; i++) {
        const ProfileSample *sample = &profile->samples[i];
        ok = evbuffer_add_printf(
                 out, "%s[%" PRIu32 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%" PRId64 "]",
                 comma(i), profile->threads[sample->thread].id, sample->start_ns,
                 sample->end_ns - sample->start_ns, sample->cpu_ns, (int)sample->activity,
                 (int64_t)sample->stack - 1) > 0;
    }
    return ok;
}

bool profile_write_json(const Profile *profile, struct evbuffer *out)
{
    static const struct {
        const char *name;
        bool (*write_items)(const Profile *profile, struct evbuffer *out);
    } lists[] = {{"threads", write_threads},
                 {"methods", write_methods},
                 {"frames", write_frames},
                 {"activities", write_activities},
                 {"samples", write_samples}};
    bool ok = evbuffer_add_printf(out, "{\"duration_ns\":%" PRId64 ",\"period_ns\":%" PRId64,
                                  profile->end_ns - profile->start_ns, profile->period_ns) > 0;
    for (size_t i = 0; ok && i < sizeof lists / sizeof *lists; i++)
        ok = evbuffer_add_printf(out, ",\"%s\":[", lists[i].name) > 0 &&
             lists[i].write_items(profile, out) && evbuffer_add(out, "]", 1) == 0;
    return ok && evbuffer_add_printf(out, "}\n") > 0;
}
