#include "runtime/timing/sampler.h"

#include <sys/param.h>

#include "runtime/class_state.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"
#include "runtime/threads/scheduler.h"
#include "runtime/timing/recording.h"
#include "runtime/timing/ticker.h"

/* A wait that is shorter is sampled as running code is. */
#define LONG_WAIT_NS (2 * NS_PER_MS)

enum {
    /* A thread may run for a while between two long waits and meet no tick. That time goes to the
     * stack at its last tick, which may so stand for this many periods. */
    CREDIT_PERIODS = 4,
    NAME_BYTES = 256,
    /* The library's own virtual threads may come before the one that they wake. */
    RETURNS_AFTER_REST = 4,
};

/* In a log, this sets virtual threads apart from serials. */
#define VIRTUAL_ID (UINT32_C(1) << 31)

typedef struct {
    int64_t end;
    int64_t cpu_ns;
    Activity activity;
    uint32_t stack;
    uint32_t flags;
    uint32_t waker;
    int64_t woken_at;
} Stretch;

static void put_thread(OutBytes *log, uint32_t id, uint32_t starter, const char *name)
{
    out_bytes_number(log, STACK_LOG_THREAD);
    out_bytes_number(log, id);
    out_bytes_number(log, starter);
    out_bytes_text(log, name);
}

static void put_sample(OutBytes *log, const Isolate *isolate, uint32_t id, int64_t start,
                       Stretch stretch)
{
    const int64_t members[] = {
        STACK_LOG_SAMPLE,
        id,
        start - isolate->started_at,
        stretch.end - start,
        stretch.cpu_ns,
        stretch.activity,
        stretch.flags,
        stretch.stack,
        stretch.waker,
        stretch.waker ? MAX(stretch.end - stretch.woken_at, 0) : 0,
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        out_bytes_number(log, (uint64_t)members[i]);
}

/* The functions from here to `account` are for t's own use, or for whoever has paused it. */

static void write_thread(Recording *recording, Thread *t)
{
    const Object *string = t->object ? library_carrier_name(t) : NULL;
    char name[NAME_BYTES] = "main"; /* The first thread has no object yet. */
    if (string)
        string_copy_utf8(t, string, name, sizeof name);
    else if (t->serial != 1)
        *name = '\0';
    put_thread(&recording->samples, t->serial, t->sampling.starter, name);
    t->sampling.is_named = *name;
}

static void write_sample(Recording *recording, Thread *t, Stretch stretch)
{
    put_sample(&recording->samples, t->isolate, t->serial, t->sampling.since, stretch);
    t->sampling.since = stretch.end;
    t->sampling.partings = 0;
}

static int64_t cpu_now(const Thread *t)
{
    return t == carrier_current() ? clock_read(CLOCK_THREAD_CPUTIME_ID) : threads_cpu_ns(t);
}

/* Whatever the thread is doing, it has been at it since the recording began, or it was made. */
static void join(Recording *recording, Thread *t, bool is_waiting)
{
    ThreadSampling *sampling = &t->sampling;
    bool is_new = !sampling->recording && sampling->since >= recording->began_at;
    sampling->recording = recording->id;
    sampling->since = MAX(sampling->since, recording->began_at);
    sampling->cpu_since = sampling->cpu_at_start;
    sampling->waiting_since = is_waiting && !is_new ? sampling->since : 0;
    sampling->was_due = sampling->is_noted = false;
    sampling->credit_ns = 0;
    write_thread(recording, t);
}

/* The JDK parks for locks and for other waits alike. */
static Activity activity_of_wait(const Thread *t)
{
    const Object *blocker = t->sampling.activity == ACTIVITY_WAITING && t->wait.kind == WAIT_PARK
                                ? library_park_blocker(t)
                                : NULL;
    return blocker && library_is_lock(blocker) ? ACTIVITY_LOCK : t->sampling.activity;
}

/* For a wait that is still open or has timed out: who it is for, where that is certain; else 0. */
static uint32_t awaited_thread(const Thread *t)
{
    const Object *object = t->wait.object;
    if (object && t->wait.kind == WAIT_CLASS)
        return ((const ClassState *)object)->initializer;
    bool joins = object && t->wait.kind == WAIT_NOTIFY && object_is_instance(object, known.thread);
    const Thread *joined = joins ? threads_find(t->isolate, object) : NULL;
    return joined ? joined->serial : 0;
}

static Stretch describe_wait(const Thread *t, Stretch stretch)
{
    const ThreadSampling *sampling = &t->sampling;
    stretch.activity = activity_of_wait(t);
    stretch.woken_at = sampling->woken_at;
    stretch.waker = stretch.woken_at >= sampling->waiting_since ? sampling->waker : 0;
    if (!stretch.waker) {
        stretch.waker = awaited_thread(t);
        stretch.woken_at = stretch.end;
    }
    return stretch;
}

/* Running time in which no tick fell. Without credit it goes to the stack that it ended in. */
static void write_unticked(Recording *recording, Thread *t, Stretch stretch)
{
    ThreadSampling *sampling = &t->sampling;
    if (sampling->credit_ns > 0)
        stretch.stack = sampling->last_stack;
    sampling->credit_ns -= stretch.end - sampling->since;
    write_sample(recording, t, stretch);
}

typedef enum {
    AT_TICK,       /* In what `activity` says. */
    AT_SHORT_WAIT, /* A tick fell in it. */
    AT_LONG_WAIT,
    AT_PAUSE, /* The wait goes on. */
    AT_END,
} Occasion;

static void account(Recording *recording, Thread *t, Occasion occasion, Activity activity)
{
    ThreadSampling *sampling = &t->sampling;
    if (!sampling->is_named && t->object)
        write_thread(recording, t);
    int64_t now = clock_now();
    /* A wait begins by the quick clock, which may be a little ahead. */
    now = MAX(now, MAX(sampling->since, sampling->waiting_since));
    int64_t cpu = MAX(cpu_now(t), sampling->cpu_since);
    FrameIterator it = frames_of(t);
    Stretch stretch = {.end = now,
                       .cpu_ns = MIN(cpu - sampling->cpu_since, now - sampling->since),
                       .activity = activity,
                       .stack = frames_next(&it) ? stack_table_add(&recording->table, it) : 0,
                       .flags = occasion == AT_PAUSE ? STACK_LOG_IS_OPEN : 0};
    sampling->cpu_since = cpu;

    if ((occasion == AT_LONG_WAIT || occasion == AT_PAUSE) &&
        sampling->waiting_since > sampling->since) {
        /* The processor's clock is too slow to read at each wait, so running comes first. */
        Stretch before = {.end = sampling->waiting_since, .stack = stretch.stack};
        before.cpu_ns = MIN(stretch.cpu_ns, before.end - sampling->since);
        stretch.cpu_ns -= before.cpu_ns;
        write_unticked(recording, t, before);
    }
    if (occasion == AT_END) {
        write_unticked(recording, t, stretch);
    } else if (occasion == AT_TICK) {
        sampling->last_stack = stretch.stack;
        sampling->credit_ns = CREDIT_PERIODS * recording_period_ns(recording, now);
        write_sample(recording, t, stretch);
    } else {
        write_sample(recording, t, describe_wait(t, stretch));
    }
}

static bool is_sampled(const Thread *t)
{
    return t->sampling.is_admitted && !t->isolate->life.is_lost;
}

static bool is_past_end(const Recording *recording, const Thread *t)
{
    return recording->cut_at && t->sampling.since >= recording->cut_at;
}

static void sample(Thread *t, Occasion occasion, Activity activity)
{
    ThreadSampling *sampling = &t->sampling;
    t->carrier.attention &= ~(uint32_t)ATTENTION_SAMPLE;
    Recording *recording = is_sampled(t) ? recording_open(t->isolate) : NULL;
    if (recording && is_past_end(recording, t)) {
        recording_close(t->isolate, recording);
        recording = NULL;
    }
    if (!recording) {
        sampling->recording = 0;
        return;
    }
    bool is_in = sampling->recording == recording->id;
    if (!is_in) {
        join(recording, t, occasion != AT_TICK && occasion != AT_END);
        occasion = sampling->waiting_since ? AT_LONG_WAIT : occasion;
    }
    if (is_in || occasion == AT_LONG_WAIT || occasion == AT_END)
        account(recording, t, occasion, activity);
    int64_t period_ns = recording_period_ns(recording, sampling->since);
    recording_close(t->isolate, recording);
    if (occasion == AT_LONG_WAIT)
        sampling->returns_left = RETURNS_AFTER_REST;
    if (occasion == AT_END)
        return;
    /* Nothing would ask for a later tick on behalf of a thread that the scheduler leaves alone. */
    bool takes_next = occasion == AT_LONG_WAIT || !t->carrier.turn;
    ticker_ask(t, takes_next ? 0 : sampling->since + period_ns - SCHEDULER_TICK_NS);
    if (!t->carrier.turn)
        scheduler_ask_tick();
}

void sampler_admit(Thread *thread, int64_t now)
{
    if (thread->listing.is_visitor || !isolate_is_hosted(thread->isolate))
        return;
    const Thread *starter = carrier_current();
    thread->sampling.starter = starter && starter->isolate == thread->isolate ? starter->serial : 0;
    thread->sampling.since = now;
    thread->sampling.is_admitted = true;
    thread->carrier.attention |= ATTENTION_SAMPLE;
}

void sampler_dismiss(Thread *thread)
{
    ticker_cancel(thread);
}

void sampler_take(Thread *t, Activity activity)
{
    sample(t, AT_TICK, activity);
}

void sampler_finish(Thread *t)
{
    sample(t, AT_END, ACTIVITY_RUNNING);
    t->sampling.is_admitted = false;
}

void sampler_wait_end_slowly(Thread *t)
{
    ThreadSampling *sampling = &t->sampling;
    if (sampling->is_aside)
        return;
    int64_t since = sampling->waiting_since;
    if (since &&
        (sampling->is_noted || quick_clock_now(&t->timeline.clock) - since >= LONG_WAIT_NS))
        sample(t, AT_LONG_WAIT, sampling->activity);
    else if (sampler_is_due(t) && sampling->recording && (!since || sampling->was_due))
        sample(t, AT_TICK, ACTIVITY_RUNNING);
    else if (sampler_is_due(t))
        sample(t, AT_SHORT_WAIT, sampling->activity);
    sampling->waiting_since = 0;
    sampling->is_noted = false;
}

static Stretch takeover(int64_t at, uint32_t from)
{
    return (Stretch){.end = at, .flags = STACK_LOG_TAKES_OVER, .waker = from, .woken_at = at};
}

static void write_return(Recording *recording, Thread *t, const VirtualWait *wait, int64_t now)
{
    const ThreadSampling *sampling = &t->sampling;
    OutBytes *log = &recording->samples;
    uint32_t id = VIRTUAL_ID | (uint32_t)wait->thread_id;
    int64_t start = MAX(wait->left_at, recording->began_at + 1);
    Stretch stretch = {.end = now,
                       .activity = wait->activity,
                       .stack = stack_table_add(&recording->table, wait->frames),
                       .woken_at = sampling->woken_at};
    if (wait->activity == ACTIVITY_WAITING && stretch.woken_at >= start)
        stretch.waker = sampling->waker;
    put_thread(log, id, 0, wait->name);
    if (start == wait->left_at)
        put_sample(log, t->isolate, id, start - 1, takeover(start, wait->left_from));
    put_sample(log, t->isolate, id, start, stretch);

    int64_t cpu = MAX(cpu_now(t), sampling->cpu_since);
    stretch = takeover(now, id);
    stretch.cpu_ns = MIN(cpu - sampling->cpu_since, now - sampling->since);
    t->sampling.cpu_since = cpu;
    write_unticked(recording, t, stretch);
}

void sampler_note_return(Thread *t, const VirtualWait *wait)
{
    /* Whoever woke the carrier did so for the first. A later one was woken by what ran since. */
    bool is_first = t->sampling.returns_left == RETURNS_AFTER_REST - 1;
    int64_t now = MAX(clock_now(), t->sampling.since + 1);
    if (now - wait->left_at < LONG_WAIT_NS || (wait->activity == ACTIVITY_WAITING && !is_first))
        return;
    Recording *recording = is_sampled(t) ? recording_open(t->isolate) : NULL;
    if (!recording)
        return;
    if (recording->id == t->sampling.recording && !recording->cut_at)
        write_return(recording, t, wait, now);
    recording_close(t->isolate, recording);
}

static void note_waker(Thread *waiter, uint32_t waker, int64_t at)
{
    atomic_store_explicit(&waiter->sampling.waker, waker, memory_order_relaxed);
    atomic_store_explicit(&waiter->sampling.woken_at, at, memory_order_relaxed);
}

void sampler_note_wake(Thread *waiter)
{
    const Thread *waker = waiter->isolate->sampling.current ? carrier_current() : NULL;
    if (waker && waker != waiter && waker->isolate == waiter->isolate && !waker->listing.is_visitor)
        note_waker(waiter, waker->serial, clock_now());
}

void sampler_ring(Thread *t, int fd)
{
    if (!t->sampling.recording)
        return;
    Doorbell *bell = &t->isolate->sampling.doorbells[(unsigned)fd % DOORBELLS];
    bell->fd = fd;
    bell->writer = t->serial;
    bell->at = clock_now();
}

void sampler_hear(Thread *t, int fd)
{
    const Doorbell *bell = &t->isolate->sampling.doorbells[(unsigned)fd % DOORBELLS];
    if (bell->fd == fd && bell->writer != t->serial)
        note_waker(t, bell->writer, bell->at);
}

void sampler_note_all(Isolate *isolate)
{
    Recording *recording = recording_open(isolate);
    if (!recording)
        return;
    EACH_THREAD (thread, isolate) {
        ThreadSampling *sampling = &thread->sampling;
        if (!is_sampled(thread) || is_past_end(recording, thread))
            continue;
        if (sampling->recording != recording->id)
            join(recording, thread, true);
        if (!sampling->waiting_since && thread->library.is_in_native_code)
            sampling->waiting_since = sampling->since;
        bool is_as_it_was = sampling->is_noted && sampling->activity != ACTIVITY_RUNNING;
        if (is_as_it_was || !sampling->waiting_since) /* In the latter case it has yet to start. */
            continue;
        account(recording, thread, AT_PAUSE, sampling->activity);
        sampling->is_noted = true;
    }
    recording_close(isolate, recording);
}
