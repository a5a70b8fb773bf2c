/* profile_read. One pass counts the entries, and a second fills arrays of those sizes. */
#include "admin/profile/profile.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { TAG_COUNT = STACK_LOG_END + 1, MOST_NUMBERS = 9, MOST_TEXTS = 2 };

/* No sum of two numbers or times overflows. */
#define LARGEST_NUMBER (UINT64_C(1) << 60)

/* In every entry the numbers come before the texts. */
static const struct {
    int numbers;
    int texts;
} shapes[TAG_COUNT] = {
    [STACK_LOG_CLASS] = {1, 2},  [STACK_LOG_METHOD] = {2, 1}, [STACK_LOG_FRAME] = {3, 0},
    [STACK_LOG_THREAD] = {2, 1}, [STACK_LOG_SAMPLE] = {9, 0}, [STACK_LOG_END] = {3, 0},
};

typedef struct {
    const char *at;
    const char *end;
    StackLogTag tag;
    int64_t numbers[MOST_NUMBERS];
    const char *texts[MOST_TEXTS];
} LogEntry;

static bool read_number(LogEntry *entry, int64_t *result)
{
    uint64_t number = 0;
    for (unsigned shift = 0; entry->at < entry->end && shift < 63; shift += 7) {
        uint8_t byte = (uint8_t)*entry->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *result = (int64_t)number;
            return number < LARGEST_NUMBER;
        }
    }
    return false;
}

static bool next_entry(LogEntry *entry)
{
    int64_t tag;
    if (!read_number(entry, &tag) || tag < STACK_LOG_CLASS || tag >= TAG_COUNT)
        return false;
    entry->tag = (StackLogTag)tag;
    for (int i = 0; i < shapes[tag].numbers; i++) {
        if (!read_number(entry, &entry->numbers[i]))
            return false;
    }
    for (int i = 0; i < shapes[tag].texts; i++) {
        const char *zero = memchr(entry->at, '\0', (size_t)(entry->end - entry->at));
        if (!zero)
            return false;
        entry->texts[i] = entry->at;
        entry->at = zero + 1;
    }
    return true;
}

/* Open addressing, for the numbers of methods or frames. It is never more than half full. */
typedef struct {
    uint32_t *slots;
    size_t mask;
} NumberSet;

static NumberSet number_set(size_t count)
{
    size_t capacity = 2;
    while (capacity < 2 * count)
        capacity *= 2;
    return (NumberSet){calloc(capacity, sizeof(uint32_t)), capacity - 1};
}

typedef struct {
    Profile *profile;
    ProfileSource source;
    ProfileMethod *classes; /* With no name. */
    uint32_t class_count;
    uint32_t *logged_methods;
    uint32_t logged_method_count;
    NumberSet methods;
    NumberSet frames;
} StackLogReader;

/* Overloads, and classes of one name from several loaders, count as one. */
static uint32_t unique_method(StackLogReader *reader, ProfileMethod method)
{
    Profile *profile = reader->profile;
    size_t at = hash_text(hash_text(HASH_START, method.class_name), method.name);
    for (;; at++) {
        uint32_t *slot = &reader->methods.slots[at & reader->methods.mask];
        if (!*slot)
            profile->methods[ *slot = profile->method_count++] = method;
        const ProfileMethod *found = &profile->methods[*slot];
        if (!strcmp(found->name, method.name) && !strcmp(found->class_name, method.class_name))
            return *slot;
    }
}

static uint32_t unique_frame(StackLogReader *reader, ProfileFrame frame)
{
    Profile *profile = reader->profile;
    for (size_t at = hash_bytes(HASH_START, (const char *)&frame, sizeof frame);; at++) {
        uint32_t *slot = &reader->frames.slots[at & reader->frames.mask];
        if (!*slot)
            profile->frames[ *slot = profile->frame_count++] = frame;
        if (!memcmp(&profile->frames[*slot], &frame, sizeof frame))
            return *slot;
    }
}

static bool take_method(StackLogReader *reader, const LogEntry *entry)
{
    int64_t cls = entry->numbers[0];
    if (cls < 1 || cls >= reader->class_count)
        return false;
    ProfileMethod method = reader->classes[cls];
    method.name = entry->texts[0];
    method.is_relay = entry->numbers[1] & STACK_LOG_IS_RELAY;
    reader->logged_methods[reader->logged_method_count++] = unique_method(reader, method);
    return true;
}

static bool take_frame(StackLogReader *reader, const LogEntry *entry)
{
    Profile *profile = reader->profile;
    int64_t distance = entry->numbers[0];
    int64_t method = entry->numbers[1];
    if (distance >= profile->logged_frame_count || method < 1 ||
        method >= reader->logged_method_count || entry->numbers[2] > INT32_MAX)
        return false;
    ProfileFrame frame = {
        .caller = distance ? profile->logged_frames[profile->logged_frame_count - distance] : 0,
        .method = reader->logged_methods[method],
        .line = reader->source.keeps_lines ? (int32_t)entry->numbers[2] - 1 : -1};
    profile->logged_frames[profile->logged_frame_count++] = unique_frame(reader, frame);
    return true;
}

/* For now its `thread` is the thread's id. */
static bool take_sample(StackLogReader *reader, const LogEntry *entry)
{
    enum { THREAD, START, LENGTH, CPU, ACTIVITY, FLAGS, STACK, WAKER, LATENESS };
    Profile *profile = reader->profile;
    const int64_t *numbers = entry->numbers;
    if (numbers[ACTIVITY] >= ACTIVITY_COUNT || numbers[STACK] >= profile->logged_frame_count)
        return false;
    int64_t start_ns = numbers[START] + reader->source.offset_ns;
    int64_t end_ns = start_ns + numbers[LENGTH];
    profile->samples[profile->sample_count] =
        (ProfileSample){.thread = (uint32_t)numbers[THREAD],
                        .activity = (Activity)numbers[ACTIVITY],
                        .start_ns = start_ns,
                        .end_ns = end_ns,
                        .cpu_ns = numbers[CPU],
                        .stack = profile->logged_frames[numbers[STACK]],
                        .waker = (uint32_t)numbers[WAKER],
                        .woken_ns = end_ns - numbers[LATENESS],
                        .is_open = numbers[FLAGS] & STACK_LOG_IS_OPEN,
                        .takes_over = numbers[FLAGS] & STACK_LOG_TAKES_OVER};
    profile->sample_count += end_ns > start_ns;
    return true;
}

static bool take_entry(StackLogReader *reader, const LogEntry *entry)
{
    Profile *profile = reader->profile;
    const int64_t *numbers = entry->numbers;
    switch (entry->tag) {
    case STACK_LOG_CLASS:
        reader->classes[reader->class_count++] =
            (ProfileMethod){.class_name = entry->texts[0],
                            .file = entry->texts[1],
                            .is_jdk = numbers[0] & STACK_LOG_IS_JDK};
        return true;
    case STACK_LOG_METHOD:
        return take_method(reader, entry);
    case STACK_LOG_FRAME:
        return take_frame(reader, entry);
    case STACK_LOG_THREAD:
        profile->threads[profile->thread_count++] = (ProfileThread){
            .id = (uint32_t)numbers[0], .starter = (uint32_t)numbers[1], .name = entry->texts[0]};
        return true;
    case STACK_LOG_SAMPLE:
        return take_sample(reader, entry);
    default:
        profile->end_ns = numbers[0] + reader->source.offset_ns;
        profile->period_ns = numbers[1];
        profile->is_cut = numbers[2] & STACK_LOG_IS_CUT;
        return true;
    }
}

/* Names lie in the log in the order in which they were given. */
static int compare_threads(const void *first, const void *second)
{
    const ProfileThread *a = first;
    const ProfileThread *b = second;
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->name, b->name);
}

static int compare_samples(const void *first, const void *second)
{
    const ProfileSample *a = first;
    const ProfileSample *b = second;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(a->start_ns, b->start_ns);
}

static void keep_last_names(Profile *profile)
{
    ProfileThread *threads = profile->threads;
    qsort(threads, profile->thread_count, sizeof *threads, compare_threads);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        if (i + 1 == profile->thread_count || threads[i + 1].id != threads[i].id)
            threads[kept++] = threads[i];
    }
    profile->thread_count = kept;
}

/* Joins the parts of a wait that pauses have split. */
static void give_samples_to_threads(Profile *profile)
{
    ProfileSample *samples = profile->samples;
    qsort(samples, profile->sample_count, sizeof *samples, compare_samples);
    size_t kept = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        ProfileSample sample = samples[i];
        ProfileThread *thread = (ProfileThread *)profile_thread(profile, sample.thread);
        if (!thread)
            continue;
        sample.thread = (uint32_t)(thread - profile->threads);
        if (thread->sample_count && samples[kept - 1].is_open) {
            const ProfileSample *before = &samples[--kept];
            sample.start_ns = before->start_ns;
            sample.cpu_ns += before->cpu_ns;
        } else if (thread->sample_count++ == 0) {
            thread->first_sample = kept;
        }
        samples[kept++] = sample;
    }
    profile->sample_count = kept;
    for (ProfileSample *sample = samples; sample < samples + kept; sample++) {
        if (sample->is_open)
            sample->end_ns = sample->woken_ns = MAX(sample->end_ns, profile->end_ns);
    }
}

bool profile_read(Profile *profile, ProfileSource source)
{
    const LogEntry start = {.at = source.data, .end = source.data + source.size};
    size_t counts[TAG_COUNT] = {0};
    for (LogEntry entry = start; next_entry(&entry);)
        counts[entry.tag]++;
    *profile = (Profile){
        .methods = calloc(counts[STACK_LOG_METHOD] + 1, sizeof(ProfileMethod)),
        .frames = calloc(counts[STACK_LOG_FRAME] + 1, sizeof(ProfileFrame)),
        .logged_frames = calloc(counts[STACK_LOG_FRAME] + 1, sizeof(uint32_t)),
        .threads = calloc(counts[STACK_LOG_THREAD] + 1, sizeof(ProfileThread)),
        .samples = calloc(counts[STACK_LOG_SAMPLE] + 1, sizeof(ProfileSample)),
        .method_count = 1,
        .frame_count = 1,
        .logged_frame_count = 1,
    };
    StackLogReader reader = {
        .profile = profile,
        .source = source,
        .classes = calloc(counts[STACK_LOG_CLASS] + 1, sizeof(ProfileMethod)),
        .logged_methods = calloc(counts[STACK_LOG_METHOD] + 1, sizeof(uint32_t)),
        .class_count = 1,
        .logged_method_count = 1,
        .methods = number_set(counts[STACK_LOG_METHOD]),
        .frames = number_set(counts[STACK_LOG_FRAME]),
    };
    bool ok = profile->methods && profile->frames && profile->logged_frames && profile->threads &&
              profile->samples && reader.classes && reader.logged_methods && reader.methods.slots &&
              reader.frames.slots;
    for (LogEntry entry = start; ok && next_entry(&entry) && take_entry(&reader, &entry);)
        continue;
    if (ok) {
        keep_last_names(profile);
        give_samples_to_threads(profile);
    }
    free(reader.classes);
    free(reader.logged_methods);
    free(reader.methods.slots);
    free(reader.frames.slots);
    return ok;
}
