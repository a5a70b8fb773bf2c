#include "admin/profile/path.h"
#include "base/vector.h"

#include <stdlib.h>
#include <sys/param.h>

/* A thread whose wait the path has left, to see what it waited for. */
typedef struct {
    const ProfileThread *thread;
    int64_t since_ns;
    const ProfileSample *wait; /* As in PathStep. */
} Waiter;

/* Following a wait only once in each way ends every circle. */
enum { FOLLOWED_TO_WAKER = 1, FOLLOWED_BY_GUESS = 2 };

typedef struct {
    const Profile *profile;
    const ProfileThread *thread;
    int64_t at_ns;
    Waiter *waiters; /* No thread is there twice. */
    size_t waiter_count;
    uint8_t *followed; /* For each sample. */
    StartPath path;    /* Backwards. */
    uint32_t capacity;
    bool has_failed;
} PathWalk;

static const Waiter *last_waiter(const PathWalk *walk)
{
    return walk->waiter_count ? &walk->waiters[walk->waiter_count - 1] : NULL;
}

/* The last that starts before at_ns, or NULL. */
static const ProfileSample *sample_before(const Profile *profile, const ProfileThread *thread,
                                          int64_t at_ns)
{
    const ProfileSample *first = profile->samples + thread->first_sample;
    size_t low = 0;
    for (size_t high = thread->sample_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (first[middle].start_ns < at_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &first[low - 1] : NULL;
}

static void step_back(PathWalk *walk, const ProfileSample *sample, int64_t to_ns)
{
    StartPath *path = &walk->path;
    if (to_ns >= walk->at_ns)
        return;
    const Waiter *waiter = last_waiter(walk);
    walk->has_failed |= !VECTOR_RESERVE(path->steps, walk->capacity, path->count + 1);
    if (!walk->has_failed)
        path->steps[path->count++] =
            (PathStep){sample, waiter ? waiter->wait : NULL, to_ns, walk->at_ns};
    walk->at_ns = to_ns;
}

/* False if the path has only come back to a waiter. Nothing waits behind the first thread, whose
 * time is all a part of the start. */
static bool pass_to(PathWalk *walk, const ProfileThread *thread)
{
    size_t count = 0;
    while (count < walk->waiter_count && walk->waiters[count].thread != thread)
        count++;
    bool is_new = count == walk->waiter_count && thread != walk->profile->threads;
    walk->waiter_count = thread == walk->profile->threads ? 0 : count;
    walk->thread = thread;
    return is_new;
}

/* A thread may wait for one thing in several tries, with a time limit on each. */
static int64_t first_try_ns(const Profile *profile, const ProfileSample *wait)
{
    const ProfileSample *first = profile->samples + profile->threads[wait->thread].first_sample;
    int64_t since_ns = wait->start_ns;
    for (const ProfileSample *sample = wait; sample > first;) {
        sample--;
        if (sample->activity == wait->activity && sample->stack == wait->stack && !sample->waker)
            since_ns = sample->start_ns;
        else if (sample->waker || since_ns - sample->start_ns > profile->period_ns)
            break;
    }
    return since_ns;
}

static bool has_own_code(const Profile *profile, uint32_t frame)
{
    while (frame && profile->methods[profile->frames[frame].method].is_jdk)
        frame = profile->frames[frame].caller;
    return frame != 0;
}

static void follow(PathWalk *walk, const ProfileSample *wait, const ProfileThread *waker)
{
    const ProfileSample *outer = walk->waiter_count ? last_waiter(walk)->wait : NULL;
    Waiter waiter = {walk->thread, first_try_ns(walk->profile, wait),
                     has_own_code(walk->profile, wait->stack) ? wait : outer};
    if (pass_to(walk, waker))
        walk->waiters[walk->waiter_count++] = waiter;
}

static uint8_t *followed(const PathWalk *walk, const ProfileSample *sample)
{
    return &walk->followed[sample - walk->profile->samples];
}

static const ProfileThread *waker_of(const PathWalk *walk, const ProfileSample *sample)
{
    bool waits = sample->activity == ACTIVITY_WAITING || sample->activity == ACTIVITY_IO;
    const ProfileThread *waker = waits && !(*followed(walk, sample) & FOLLOWED_TO_WAKER)
                                     ? profile_thread(walk->profile, sample->waker)
                                     : NULL;
    /* The sample of a short wait takes in the work before it, which may have woken the waiter. What
     * the waiter does later explains nothing. */
    const Waiter *waiter = last_waiter(walk);
    bool is_answer = waiter && waker == waiter->thread && sample->woken_ns > walk->at_ns;
    return waker != walk->thread && !is_answer ? waker : NULL;
}

static const ProfileThread *predecessor(const PathWalk *walk, const ProfileSample *sample)
{
    bool is_due = sample->takes_over && sample->end_ns == walk->at_ns &&
                  !(*followed(walk, sample) & FOLLOWED_TO_WAKER);
    return is_due ? profile_thread(walk->profile, sample->waker) : NULL;
}

static bool waits_in_own_code(const Profile *profile, const Waiter *waiter)
{
    return waiter->wait && &profile->threads[waiter->wait->thread] == waiter->thread;
}

/* A carrier waits for any work. So the time at which its wait began says nothing of when the job of
 * a virtual thread did. */
static void forget_idle_carriers(PathWalk *walk)
{
    while (walk->waiter_count && !waits_in_own_code(walk->profile, last_waiter(walk)))
        walk->waiter_count--;
}

static bool is_rest(const ProfileSample *sample)
{
    return sample->activity == ACTIVITY_SLEEPING || sample->activity == ACTIVITY_WAITING ||
           sample->activity == ACTIVITY_IO;
}

/* ---- Guessing what the first thread waits for ---- */

/* What a thread last did: work without a long rest, and the rest before that. */
typedef struct {
    const ProfileThread *thread;
    int64_t end_ns;
    int64_t weight_ns;
} LastJob;

/* If the job has made the program ready, it is over, and its thread may have gone idle since. */
static LastJob last_job(const PathWalk *walk, const ProfileThread *thread, int64_t since_ns,
                        bool is_over)
{
    enum { PERIODS_IN_LONG_REST = 3 };
    const Profile *profile = walk->profile;
    const ProfileSample *first = profile->samples + thread->first_sample;
    const ProfileSample *last = sample_before(profile, thread, walk->at_ns);
    size_t count = last ? (size_t)(last - first) + 1 : 0;
    count -= count && is_over && is_rest(last) && last->end_ns >= walk->at_ns;
    LastJob job = {thread, count ? MIN(first[count - 1].end_ns, walk->at_ns) : 0, 0};
    while (count-- > 0 && first[count].end_ns > since_ns) {
        const ProfileSample *sample = &first[count];
        int64_t ns = MIN(sample->end_ns, job.end_ns) - MAX(sample->start_ns, since_ns);
        /* Pool threads wait when they have no job, and selectors do so in I/O. */
        job.weight_ns += sample->activity == ACTIVITY_WAITING ? 0
                         : sample->activity == ACTIVITY_IO    ? ns / 2
                                                              : ns;
        if (is_rest(sample) && ns > PERIODS_IN_LONG_REST * profile->period_ns)
            break;
    }
    return job;
}

/* Passes to the thread with the longest job that ends about now. False if there is none. */
static bool guess(PathWalk *walk, const ProfileSample *wait, bool is_over)
{
    enum {
        LATENESS_DIVISOR = 16,
        LATE_PERIODS = 4
    }; /* A probe may come this long after the job. */
    const Profile *profile = walk->profile;
    int64_t since_ns = first_try_ns(profile, wait);
    int64_t least_end_ns =
        walk->at_ns - MAX(walk->at_ns / LATENESS_DIVISOR, LATE_PERIODS * profile->period_ns);
    LastJob best = {0};
    for (uint32_t i = 1; i < profile->thread_count; i++) {
        LastJob job = last_job(walk, &profile->threads[i], since_ns, is_over);
        if (job.end_ns >= least_end_ns && job.weight_ns > best.weight_ns)
            best = job;
    }
    *followed(walk, wait) |= FOLLOWED_BY_GUESS;
    if (!best.thread)
        return false;
    walk->path.is_guessed = true;
    step_back(walk, wait, MAX(best.end_ns, wait->start_ns));
    follow(walk, wait, best.thread);
    return true;
}

static void guess_end(PathWalk *walk, PathEnd end)
{
    const ProfileSample *last = sample_before(walk->profile, walk->thread, walk->at_ns);
    if (last && last->is_open && !waker_of(walk, last) &&
        (end.is_ready ? is_rest(last) : last->activity == ACTIVITY_WAITING))
        guess(walk, last, end.is_ready);
}

/* After main has returned, the first thread waits for the others with an empty stack. Whoever ends
 * that wait may have had no part in it, as when the program is unloaded. */
static bool awaits_the_others(const PathWalk *walk, const ProfileSample *sample)
{
    const ProfileThread *first = walk->profile->threads;
    return walk->thread == first && !sample->stack && sample->activity == ACTIVITY_WAITING &&
           !(*followed(walk, sample) & FOLLOWED_BY_GUESS);
}

/* ---- The walk ---- */

/* The path stays with a thread for as long as that was busy. What it did before the wait for it
 * began and before a rest of its own is another job. */
static void take_sample(PathWalk *walk, const ProfileSample *sample)
{
    const Waiter *waiter = last_waiter(walk);
    const ProfileThread *waker = waker_of(walk, sample);
    const ProfileThread *before = predecessor(walk, sample);
    if (before) {
        *followed(walk, sample) |= FOLLOWED_TO_WAKER;
        forget_idle_carriers(walk);
        pass_to(walk, before);
    } else if (waker) {
        *followed(walk, sample) |= FOLLOWED_TO_WAKER;
        step_back(walk, sample, MAX(sample->woken_ns, sample->start_ns));
        follow(walk, sample, waker);
    } else if (waiter && is_rest(sample) && walk->at_ns <= waiter->since_ns) {
        pass_to(walk, waiter->thread);
    } else if (waiter && sample->activity == ACTIVITY_WAITING) {
        step_back(walk, sample, MAX(sample->start_ns, waiter->since_ns));
    } else if (!awaits_the_others(walk, sample) || !guess(walk, sample, false)) {
        step_back(walk, sample, sample->start_ns);
    }
}

static void walk_back(PathWalk *walk)
{
    const Profile *profile = walk->profile;
    while (!walk->has_failed) {
        const ProfileThread *thread = walk->thread;
        const ProfileSample *sample = sample_before(profile, thread, walk->at_ns);
        const ProfileThread *starter = profile_thread(profile, thread->starter);
        if (sample && sample->end_ns < walk->at_ns)
            step_back(walk, NULL, sample->end_ns);
        else if (sample)
            take_sample(walk, sample);
        else if (thread == profile->threads)
            return;
        else
            pass_to(walk, starter && starter < thread ? starter : profile->threads);
    }
}

StartPath path_find(const Profile *profile, PathEnd end)
{
    const ProfileThread *last = profile_thread(profile, end.thread);
    PathWalk walk = {.profile = profile,
                     .thread = last ? last : profile->threads,
                     .at_ns = profile->end_ns,
                     .waiters = calloc(profile->thread_count + 1, sizeof(Waiter)),
                     .followed = calloc(profile->sample_count + 1, sizeof(uint8_t))};
    walk.has_failed =
        !walk.waiters || !walk.followed || !VECTOR_RESERVE(walk.path.steps, walk.capacity, 1);
    if (!walk.has_failed && profile->thread_count) {
        if (!last)
            guess_end(&walk, end);
        walk_back(&walk);
    }
    free(walk.waiters);
    free(walk.followed);
    if (walk.has_failed) {
        free(walk.path.steps);
        return (StartPath){0};
    }

    PathStep *steps = walk.path.steps;
    for (size_t i = 0, j = walk.path.count; i + 1 < j; i++, j--) {
        PathStep step = steps[i];
        steps[i] = steps[j - 1];
        steps[j - 1] = step;
    }
    return walk.path;
}
