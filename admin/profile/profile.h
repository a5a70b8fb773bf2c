/* profile.h: a stack log (base/stack_log.h), read into arrays.
 *
 * Each method and each frame is there once. They are numbered from 1, so that 0 means none, and a
 * frame's caller has a lower number than the frame. A Profile points into the log's bytes. */
#ifndef ADMIN_PROFILE_PROFILE_H
#define ADMIN_PROFILE_PROFILE_H

#include "base/stack_log.h"

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *class_name; /* Empty for the frame that stands for those of too deep a stack. */
    const char *name;
    const char *file; /* Empty if unknown. */
    bool is_jdk;
    bool is_relay;
} ProfileMethod;

typedef struct {
    uint32_t caller;
    uint32_t method;
    int32_t line; /* Negative if unknown. */
} ProfileFrame;

typedef struct {
    uint32_t thread; /* An index into the profile's threads. */
    Activity activity;
    int64_t start_ns;
    int64_t end_ns;
    int64_t cpu_ns;
    uint32_t stack;
    uint32_t waker; /* The id of the thread that ended the wait, or 0. */
    int64_t woken_ns;
    bool is_open;
    bool takes_over; /* From the waker. */
} ProfileSample;

typedef struct {
    uint32_t id;
    uint32_t starter; /* The id of the thread that started it, or 0. */
    const char *name;
    size_t first_sample;
    size_t sample_count;
} ProfileThread;

typedef struct {
    ProfileMethod *methods;
    uint32_t method_count; /* These two count the unused item 0. */
    uint32_t frame_count;
    ProfileFrame *frames;
    uint32_t *logged_frames; /* The number of each frame of the log, by its number there. */
    uint32_t logged_frame_count;
    ProfileThread *threads; /* By id. */
    uint32_t thread_count;
    ProfileSample *samples; /* By thread, and then by time. */
    size_t sample_count;
    int64_t start_ns;
    int64_t end_ns;
    int64_t period_ns;
    bool is_cut; /* Sampling stopped at end_ns because the log was full. */
} Profile;

typedef struct {
    const char *data;
    size_t size;
    int64_t offset_ns; /* Added to every time. */
    bool keeps_lines;  /* If not, frames that differ only in their lines become one. */
} ProfileSource;

/* Reads up to the first entry that is not sound. False when out of memory. Free it in either case.
 */
bool profile_read(Profile *profile, ProfileSource source);
void profile_free(Profile *profile);

/* Drops the time before start_ns and after end_ns. */
void profile_clip(Profile *profile, int64_t start_ns, int64_t end_ns);

/* NULL if there is none. */
const ProfileThread *profile_thread(const Profile *profile, uint32_t id);

extern const char *const activity_names[ACTIVITY_COUNT];

static inline bool activity_is_running(Activity activity)
{
    return activity == ACTIVITY_RUNNING || activity == ACTIVITY_CLASS;
}

/* For qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* "a.B.c" */
typedef struct {
    char text[1024];
} MethodName;

MethodName profile_method_name(const Profile *profile, uint32_t method);

/* A stack as the API shows it, innermost first. */
json_t *profile_stack_json(const Profile *profile, uint32_t stack);

#endif
