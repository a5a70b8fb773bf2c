#include "admin/profile/profile.h"

#include "admin/support/json.h"
#include "vm/atoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define AS_TEXT(name, text) text,
const char *const activity_names[ACTIVITY_COUNT] = {ACTIVITIES(AS_TEXT)};
#undef AS_TEXT

void profile_free(Profile *profile)
{
    free(profile->methods);
    free(profile->frames);
    free(profile->logged_frames);
    free(profile->threads);
    free(profile->samples);
    *profile = (Profile){0};
}

static ProfileSample clip_sample(ProfileSample sample, int64_t start_ns, int64_t end_ns)
{
    double cpu_share = (double)sample.cpu_ns / (double)(sample.end_ns - sample.start_ns);
    if (sample.start_ns >= start_ns && sample.end_ns <= end_ns)
        return sample;
    sample.is_open |= sample.end_ns > end_ns;
    sample.start_ns = MAX(sample.start_ns, start_ns);
    sample.end_ns = MIN(sample.end_ns, end_ns);
    sample.cpu_ns = (int64_t)(cpu_share * (double)(sample.end_ns - sample.start_ns));
    return sample;
}

void profile_clip(Profile *profile, int64_t start_ns, int64_t end_ns)
{
    profile->is_cut &= profile->end_ns < end_ns;
    profile->start_ns = start_ns;
    profile->end_ns = end_ns = MAX(MIN(profile->end_ns, end_ns), start_ns);
    size_t kept = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        ProfileThread *thread = &profile->threads[i];
        const ProfileSample *first = profile->samples + thread->first_sample;
        thread->first_sample = kept;
        for (const ProfileSample *sample = first; sample < first + thread->sample_count; sample++) {
            if (MIN(sample->end_ns, end_ns) > MAX(sample->start_ns, start_ns))
                profile->samples[kept++] = clip_sample(*sample, start_ns, end_ns);
        }
        thread->sample_count = kept - thread->first_sample;
    }
    profile->sample_count = kept;
}

static int compare_id(const void *id, const void *thread)
{
    uint32_t a = *(const uint32_t *)id;
    uint32_t b = ((const ProfileThread *)thread)->id;
    return (a > b) - (a < b);
}

const ProfileThread *profile_thread(const Profile *profile, uint32_t id)
{
    return bsearch(&id, profile->threads, profile->thread_count, sizeof *profile->threads,
                   compare_id);
}

MethodName profile_method_name(const Profile *profile, uint32_t method)
{
    const ProfileMethod *it = &profile->methods[method];
    MethodName name;
    snprintf(name.text, sizeof name.text, "%s%s%s", it->class_name, *it->class_name ? "." : "",
             it->name);
    return name;
}

json_t *profile_stack_json(const Profile *profile, uint32_t stack)
{
    json_t *frames = json_array();
    for (; stack && frames; stack = profile->frames[stack].caller) {
        const ProfileFrame *frame = &profile->frames[stack];
        const ProfileMethod *method = &profile->methods[frame->method];
        json_t *item = json_pack("{so so so so}", "class", json_text(method->class_name), "method",
                                 json_text(method->name), "file",
                                 json_text(*method->file ? method->file : NULL), "line",
                                 json_optional(frame->line < 0 ? ATOLL_NEVER : frame->line));
        json_gather(&frames, item);
    }
    return frames;
}
