/* Each isolate has a CpuShare, and each of its threads a Turn. Each tick, the scheduler charges the
 * threads that have run, and gives each isolate room: the processor time that its threads may use
 * in the next tick. Queued threads are served first.
 *
 * A thread is watched, which means that its CPU clock is read every tick, until it spends a whole
 * tick idle. A thread that might not fit in the room, or that has dropped off the watched list, is
 * sent ATTENTION_TURN. At its next poll it takes room or joins the queue. So idle isolates cost
 * nothing, and a thread that competes with no other is never interrupted.
 *
 * Ticks are far apart while every share is *drowsy*: its isolate is hibernated, and has run only
 * for moments. */
#include "runtime/threads/scheduler.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "atoll.h"
#include "os/allowance.h"
#include "os/futex.h"
#include "os/lock.h"
#include "os/precedence.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"
#include "runtime/threads/blocking.h"
#include "runtime/timing/ticker.h"

#define TICK_NS SCHEDULER_TICK_NS
/* The tick while only hibernated isolates have run, and only for moments. */
#define DROWSY_TICK_NS (100 * NS_PER_MS)
#define LIGHT_NS (TICK_NS / 8)       /* A thread that needs less per tick may overdraw the room. */
#define SAVINGS_NS (100 * NS_PER_MS) /* How far back unused quota counts. */
#define MAX_SLACK_NS (5 * TICK_NS)
/* An isolate's threads run at PRECEDENCE_PATIENT until none of them has had to queue for this
 * long. */
#define CALM_NS NS_PER_SECOND
#define RECOUNT_NS NS_PER_SECOND /* How soon a change of the cgroup's limits is noticed. */

enum { PERCENT = 100, CROWDING = 2 /* Busy threads allowed per processor, without competition. */ };

typedef enum { TURN_IDLE, TURN_WATCHED, TURN_QUEUED } TurnState;

/* The first four members belong to the thread, and the rest is under its share's lock. */
struct Turn {
    CpuShare *share;
    Thread *thread;
    _Atomic bool is_waiting; /* It has been queued, and has not run since. */
    Precedence precedence;
    _Atomic TurnState state;
    TAILQ_ENTRY(Turn) link;
    clockid_t clock;
    int64_t charged_ns; /* The reading of clock up to which the share has been charged. */
    int64_t spent_ns;   /* Processor time used in this turn. */
    int64_t need_ns;    /* What it is expected to use in a tick. */
    int64_t served_at;  /* When it last left the queue. */
    bool is_busy;       /* At the last tick, it was running or ready to. */
};

TAILQ_HEAD(Turns, Turn);

struct CpuShare {
    pthread_mutex_t lock;
    struct Turns watched;
    struct Turns queue;
    _Atomic uint32_t queue_length;
    _Atomic uint32_t percent;
    uint32_t own_percent; /* What that is unless the share gives way. */
    _Atomic int64_t used_ns;
    _Atomic int64_t busy_ns;
    int64_t balance_ns; /* With a quota: processor time earned, less time used. */
    int64_t earned_at;
    int64_t room_ns;
    int64_t demand_ns; /* What the threads would use in a tick, if nothing held them. */
    int64_t slack_ns;  /* Credit from recent ticks in which demand was below the fair level. */
    int64_t greedy_until;
    /* In the last tick in which any of the threads ran, at least one used a quarter of the tick or
     * more and was still busy at its end. */
    bool is_spinning;
    bool is_drowsy; /* It can do with DROWSY_TICK_NS. */
    /* The share is on one of the scheduler thread's lists. If it is released meanwhile, that thread
     * frees it. */
    bool is_active;
    bool is_released;
    CpuShare *next;
};

static struct {
    pthread_mutex_t start_lock;
    _Atomic int64_t processors; /* Zero until scheduler_start has been called. */
    CpuShare *_Atomic arrivals;
    _Atomic bool is_parked;
    _Atomic bool is_roused; /* Since the last tick began, a share has ceased to be drowsy. */
    _Atomic bool is_dozing;
    _Atomic bool is_tick_asked;
    _Atomic uint32_t news; /* A futex. */
} scheduler = {.start_lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- One share, under its lock ---- */

static int64_t quota_in(const CpuShare *share, int64_t duration_ns)
{
    return duration_ns / PERCENT * share->percent;
}

static int64_t charge(Turn *turn)
{
    int64_t used = clock_read(turn->clock) - turn->charged_ns;
    turn->charged_ns += used;
    turn->spent_ns += used;
    turn->share->balance_ns -= used;
    turn->share->used_ns += used;
    return used;
}

static void give_room(CpuShare *share, int64_t processors, int64_t now)
{
    share->room_ns = processors * TICK_NS;
    if (!share->percent)
        return;
    int64_t earned = quota_in(share, MIN(now - share->earned_at, 10 * NS_PER_SECOND));
    share->balance_ns = MIN(share->balance_ns + earned, quota_in(share, SAVINGS_NS));
    share->earned_at = now;
    share->room_ns = share->balance_ns > 0 ? MIN(share->room_ns, share->balance_ns) : -TICK_NS;
}

static void set_state(Turn *turn, TurnState state)
{
    CpuShare *share = turn->share;
    if (turn->state != TURN_IDLE)
        TAILQ_REMOVE(turn->state == TURN_QUEUED ? &share->queue : &share->watched, turn, link);
    share->queue_length += (state == TURN_QUEUED) - (turn->state == TURN_QUEUED);
    turn->state = state;
    if (state == TURN_WATCHED)
        TAILQ_INSERT_HEAD(&share->watched, turn, link);
}

static bool try_begin_turn(Turn *turn)
{
    CpuShare *share = turn->share;
    if (share->room_ns <= (turn->need_ns < LIGHT_NS ? -TICK_NS : 0))
        return false;
    /* Under a quota, a crowd of threads that have been idle must not all start at once. */
    share->room_ns -= share->percent ? MAX(turn->need_ns, LIGHT_NS / 2) : turn->need_ns;
    turn->spent_ns = 0;
    set_state(turn, TURN_WATCHED);
    return true;
}

/* Whoever has gone longest without queueing comes first, so a thread that mostly sleeps does not
 * wait behind all those that spin. */
static void enqueue(Turn *turn, int64_t now)
{
    CpuShare *share = turn->share;
    set_state(turn, TURN_QUEUED);
    Turn *ahead = TAILQ_LAST(&share->queue, Turns);
    while (ahead && ahead->served_at > turn->served_at)
        ahead = TAILQ_PREV(ahead, Turns, link);
    if (ahead)
        TAILQ_INSERT_AFTER(&share->queue, ahead, turn, link);
    else
        TAILQ_INSERT_HEAD(&share->queue, turn, link);
    turn->is_waiting = true;
    share->greedy_until = now + CALM_NS;
}

static void serve_queue(CpuShare *share, int64_t now)
{
    for (Turn *turn = NULL; (turn = TAILQ_FIRST(&share->queue));) {
        /* If the last threads to run were spinning, the queued threads may spin too, though they
         * were idle before. Expect each to use a whole tick, or too many would start and take every
         * processor until the next tick. */
        if (share->percent && share->is_spinning)
            turn->need_ns = TICK_NS;
        if (!try_begin_turn(turn))
            return;
        turn->served_at = now;
        thread_wake(turn->thread);
    }
}

static void activate(CpuShare *share, int64_t now)
{
    give_room(share, CROWDING * scheduler.processors, now);
    share->slack_ns = MAX_SLACK_NS;
    share->is_active = true;
    share->next = scheduler.arrivals;
    while (!atomic_compare_exchange_weak(&scheduler.arrivals, &share->next, share))
        continue;
    if (scheduler.is_parked)
        futex_advance(&scheduler.news);
}

/* ---- A tick ---- */

static void measure(CpuShare *share, int64_t tick_ns)
{
    bool has_run = false;
    bool has_spun = false;
    bool is_busy = share->queue_length;
    share->demand_ns = share->queue_length * TICK_NS;
    for (Turn *turn = TAILQ_FIRST(&share->watched), *next = NULL; turn; turn = next) {
        next = TAILQ_NEXT(turn, link);
        Thread *thread = turn->thread;
        int64_t used = charge(turn);
        turn->is_busy = !thread->carrier.is_safe || turn->is_waiting;
        is_busy |= turn->is_busy;
        share->is_drowsy &=
            thread->isolate->rest.is_hibernated && (!turn->is_busy || used < TICK_NS);
        has_run |= used > 0;
        has_spun |= turn->is_busy && used >= TICK_NS / 4;
        if (!turn->is_busy && (!used || share->is_drowsy)) {
            set_state(turn, TURN_IDLE);
            thread->carrier.attention |= ATTENTION_TURN;
            continue;
        }
        if (turn->is_busy && thread->isolate->rest.inputs.counts_faults)
            thread->carrier.attention |= ATTENTION_TURN;
        if (!turn->is_waiting && !(thread->carrier.attention & ATTENTION_PAUSE))
            turn->need_ns = turn->is_busy ? TICK_NS : MIN(used, TICK_NS);
        share->demand_ns += turn->is_busy ? TICK_NS : MIN(used, TICK_NS);
    }
    if (has_run)
        share->is_spinning = has_spun;
    if (is_busy)
        share->busy_ns += tick_ns;
}

/* The fair level: the smallest cap on processors per isolate at which the isolates' demand still
 * fills every processor. If only one isolate is active, or demand is too low, the cap is CROWDING
 * times the processors. */
static int64_t fair_level(const CpuShare *active)
{
    for (int64_t level = 1; active && active->next && level <= scheduler.processors; level++) {
        int64_t taken = 0;
        for (const CpuShare *share = active; share; share = share->next)
            taken += MIN(MIN(share->demand_ns, level * TICK_NS),
                         share->percent ? quota_in(share, TICK_NS) : INT64_MAX);
        if (taken >= scheduler.processors * TICK_NS)
            return level;
    }
    return CROWDING * scheduler.processors;
}

static void allot(CpuShare *share, int64_t level, int64_t now)
{
    /* An isolate that stays within the fair level on average may exceed it in a single tick. */
    int64_t slack = share->slack_ns + level * TICK_NS - share->demand_ns;
    share->slack_ns = MAX(MIN(slack, MAX_SLACK_NS), 0);
    give_room(share, share->slack_ns ? CROWDING * scheduler.processors : level, now);
    for (Turn *turn = TAILQ_FIRST(&share->watched); turn; turn = TAILQ_NEXT(turn, link)) {
        /* On a crowded machine a thread may need several ticks to get half a tick of processor
         * time, and it keeps its turn until then. */
        bool is_owed = turn->is_busy && turn->spent_ns < TICK_NS / 2;
        if (share->room_ns > 0 && (is_owed || !share->queue_length))
            share->room_ns -= turn->need_ns;
        else
            turn->thread->carrier.attention |= ATTENTION_TURN;
    }
    serve_queue(share, now);
}

static void free_share(CpuShare *share)
{
    pthread_mutex_destroy(&share->lock);
    free(share);
}

/* Measures the shares of a list, and puts those that are still active in front of kept. */
static CpuShare *survey(CpuShare *list, CpuShare *kept, int64_t tick_ns)
{
    for (CpuShare *share = list, *next = NULL; share; share = next) {
        lock_acquire(&share->lock);
        next = share->next;
        measure(share, tick_ns);
        share->is_active = share->queue_length || !TAILQ_EMPTY(&share->watched);
        if (share->is_active) {
            share->next = kept;
            kept = share;
        }
        bool is_over = !share->is_active && share->is_released;
        lock_release(&share->lock);
        if (is_over)
            free_share(share);
    }
    return kept;
}

static void await_arrival(void)
{
    scheduler.is_parked = true;
    for (uint32_t seen = scheduler.news; !scheduler.arrivals && !scheduler.is_tick_asked;
         seen = scheduler.news)
        futex_wait(&scheduler.news, seen, NO_DEADLINE);
    scheduler.is_parked = false;
}

static void await_tick(bool is_drowsy, int64_t tick_ns)
{
    scheduler.is_dozing = is_drowsy;
    uint32_t seen = scheduler.news;
    if (is_drowsy && !scheduler.is_roused)
        futex_wait(&scheduler.news, seen, clock_after(1, DROWSY_TICK_NS));
    scheduler.is_dozing = false;
    if (atomic_exchange(&scheduler.is_roused, false) || !is_drowsy)
        nanosleep(&(struct timespec){.tv_nsec = tick_ns}, NULL);
}

static void *run(__attribute__((unused)) void *unused)
{
    pthread_setname_np(pthread_self(), "atoll-scheduler");
    precedence_set(PRECEDENCE_PROMPT);
    int64_t counted_at = clock_now();
    int64_t ticked_at = 0;
    bool is_drowsy = true;
    unsigned short seed[3] = {0};
    for (CpuShare *active = NULL;;) {
        if (!active) {
            await_arrival();
            ticked_at = clock_now();
        }
        /* The first tick comes at random, or a thread that works for moments would never be
         * sampled. */
        await_tick(is_drowsy, active ? TICK_NS : nrand48(seed) % TICK_NS);
        int64_t now = clock_now();
        scheduler.is_tick_asked = false;
        ticker_tick(now);
        int64_t tick_ns = now - ticked_at; /* On a crowded machine, far more than TICK_NS. */
        ticked_at = now;
        active = survey(active, NULL, tick_ns);
        active = survey(atomic_exchange(&scheduler.arrivals, NULL), active, TICK_NS);
        if (now - counted_at > RECOUNT_NS) {
            allowance_refresh();
            scheduler.processors = allowance_processors();
            counted_at = now;
        }
        int64_t level = fair_level(active);
        is_drowsy = true;
        for (CpuShare *share = active; share; share = share->next) {
            lock_acquire(&share->lock);
            allot(share, level, now);
            is_drowsy &= share->is_drowsy;
            lock_release(&share->lock);
        }
    }
    return NULL;
}

/* ---- The interface ---- */

int scheduler_start(void)
{
    int error = 0;
    lock_acquire(&scheduler.start_lock);
    if (!scheduler.processors) {
        pthread_t thread;
        scheduler.processors = allowance_processors();
        error = atoll_thread_create(&thread, run, NULL);
        if (error)
            scheduler.processors = 0;
        else
            pthread_detach(thread);
    }
    lock_release(&scheduler.start_lock);
    return error;
}

CpuShare *scheduler_share_new(uint32_t percent)
{
    CpuShare *share = calloc(1, sizeof *share);
    if (!share)
        return NULL;
    pthread_mutex_init(&share->lock, NULL);
    TAILQ_INIT(&share->watched);
    TAILQ_INIT(&share->queue);
    share->percent = share->own_percent = percent;
    return share;
}

void scheduler_give_way(CpuShare *share, bool gives_way)
{
    enum { LITTLE_PERCENT = 10 };
    uint32_t own = share->own_percent;
    lock_acquire(&share->lock);
    uint32_t percent = gives_way && (!own || own > LITTLE_PERCENT) ? LITTLE_PERCENT : own;
    if (percent && !share->percent) /* Without a quota it has only been charged. */
        share->balance_ns = 0;
    share->percent = percent;
    lock_release(&share->lock);
}

void scheduler_share_release(CpuShare *share)
{
    if (!share)
        return;
    lock_acquire(&share->lock);
    share->is_released = true;
    bool is_active = share->is_active;
    lock_release(&share->lock);
    if (!is_active)
        free_share(share);
}

int64_t scheduler_used_ns(const CpuShare *share)
{
    return share->used_ns;
}

int64_t scheduler_busy_ns(const CpuShare *share)
{
    return share->busy_ns;
}

bool scheduler_admit(CpuShare *share, Thread *thread)
{
    thread->carrier.turn = malloc(sizeof *thread->carrier.turn);
    if (!thread->carrier.turn)
        return false;
    *thread->carrier.turn =
        (Turn){.share = share, .thread = thread, .precedence = PRECEDENCE_INHERITED};
    thread->carrier.turn->need_ns = share->queue_length ? TICK_NS : 0;
    thread->carrier.attention |= ATTENTION_TURN;
    return true;
}

void scheduler_dismiss(Thread *thread)
{
    Turn *turn = thread->carrier.turn;
    if (!turn)
        return;
    if (turn->clock) {
        scheduler_pass_turn(thread);
        lock_acquire(&turn->share->lock);
        charge(turn);
        set_state(turn, TURN_IDLE);
        lock_release(&turn->share->lock);
    }
    thread->carrier.turn = NULL;
    free(turn);
}

static bool may_be_drowsy(const Turn *turn)
{
    const Rest *rest = &turn->thread->isolate->rest;
    return rest->is_hibernated && !rest->inputs.counts_faults && !turn->share->percent &&
           !turn->share->queue_length;
}

static void rouse(void)
{
    if (!atomic_exchange(&scheduler.is_roused, true) && scheduler.is_dozing)
        futex_advance(&scheduler.news);
}

/* Takes room or joins the queue, and returns the precedence that the thread should have. */
static Precedence check_in(Turn *turn)
{
    CpuShare *share = turn->share;
    int64_t now = clock_now();
    lock_acquire(&share->lock);
    turn->thread->carrier.attention &= ~(uint32_t)ATTENTION_TURN;
    if (!turn->clock)
        pthread_getcpuclockid(pthread_self(), &turn->clock);
    bool was_drowsy = share->is_drowsy || !share->is_active;
    bool stays_drowsy = was_drowsy && may_be_drowsy(turn);
    if (was_drowsy && !stays_drowsy)
        rouse(); /* First, so that a scheduler that is parked wakes only once. */
    if (!share->is_active)
        activate(share, now);
    if (!try_begin_turn(turn)) {
        charge(turn);
        enqueue(turn, now);
    }
    share->is_drowsy = stays_drowsy && may_be_drowsy(turn);
    if (stays_drowsy && !share->is_drowsy)
        rouse();
    bool is_overdrawn = share->own_percent && share->percent == share->own_percent &&
                        turn->state == TURN_QUEUED && share->balance_ns < 0;
    Precedence precedence = !share->greedy_until        ? PRECEDENCE_INHERITED
                            : now < share->greedy_until ? PRECEDENCE_PATIENT
                                                        : PRECEDENCE_NORMAL;
    lock_release(&share->lock);
    if (is_overdrawn)
        notice_met(turn->thread->isolate, MET_CPU, NULL);
    return precedence;
}

void scheduler_await_turn(Thread *t)
{
    Turn *turn = t->carrier.turn;
    if (!turn || turn->is_waiting) /* Re-entered from thread_sleep below. */
        return;
    Precedence precedence = check_in(turn);
    if (precedence != turn->precedence)
        precedence_set(turn->precedence = precedence);
    for (uint32_t seen = thread_wakeups(t); turn->state == TURN_QUEUED; seen = thread_wakeups(t))
        if (!thread_sleep(t, seen, NO_DEADLINE))
            return;
    turn->is_waiting = false;
    rest_note_faults(t);
}

void scheduler_ask_tick(void)
{
    scheduler.is_tick_asked = true;
    rouse();
    if (scheduler.is_parked)
        futex_advance(&scheduler.news);
}

bool scheduler_holds_back(const Thread *t)
{
    return t->carrier.turn && t->carrier.turn->is_waiting;
}

void scheduler_pass_turn(Thread *t)
{
    Turn *turn = t->carrier.turn;
    if (!turn || !turn->share->queue_length || turn->is_waiting ||
        (t->carrier.attention & ATTENTION_TURN))
        return;
    CpuShare *share = turn->share;
    lock_acquire(&share->lock);
    charge(turn);
    share->room_ns += MAX(turn->need_ns - turn->spent_ns, 0);
    turn->need_ns = MIN(turn->spent_ns, TICK_NS);
    t->carrier.attention |= ATTENTION_TURN;
    serve_queue(share, clock_now());
    lock_release(&share->lock);
}
