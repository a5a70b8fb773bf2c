#include "admin/supervisor/starts.h"

#include "admin/supervisor/lineage.h"
#include "admin/supervisor/stages.h"

#include <stdlib.h>
#include <sys/param.h>

/* A start is over once it has used no processor for a quarter of its age, within these bounds, or
 * has loaded no class for the longer of them. */
#define SHORTEST_LULL_NS (3 * NS_PER_MS)
#define LONGEST_LULL_NS (300 * NS_PER_MS)

/* A run that has yet to be ready may wait for something else, which must get its turn too. */
#define LONGEST_STALL_NS (10 * NS_PER_SECOND)
#define LONGEST_START_NS (60 * NS_PER_SECOND)

/* Longer than the second by which the figures of a cell may lag. */
#define LATELY_NS (1500 * NS_PER_MS)

typedef struct StartSlot {
    TAILQ_ENTRY(StartSlot) link;
    Run *run; /* Holds a reference. */
    bool is_waiting;
    bool is_wanted;
    bool is_asked_for;
    bool gives_way;
    int64_t launched_at; /* These are 0 until it has been seen alive. */
    int64_t busy_at;
    int64_t loading_at;
    uint64_t cpu_ns;
    uint64_t classes;
} StartSlot;

static Starts *starts_of(const Supervisor *supervisor)
{
    return &supervisor->deployments->starts;
}

static void schedule_round(Starts *starts, int64_t pause_ns)
{
    struct timeval pause = timeval_from_ns(pause_ns);
    evtimer_add(starts->round, &pause);
}

/* The order is repeated, since an isolate that is still booting ignores it. */
static void give_way(StartSlot *slot, bool gives_way)
{
    if ((gives_way || slot->gives_way) && slot->run->stage == STAGE_ALIVE)
        guest_give_way(slot->run->guest, gives_way);
    slot->gives_way = gives_way;
}

static void free_slot(struct StartQueue *queue, StartSlot *slot)
{
    TAILQ_REMOVE(queue, slot, link);
    give_way(slot, false);
    slot->run->start_slot = NULL;
    run_release(slot->run);
    free(slot);
}

/* ---- Those that are starting ---- */

static int64_t lull_of(const StartSlot *slot, int64_t now)
{
    int64_t age = slot->launched_at ? now - slot->launched_at : 0;
    return MIN(MAX(age / 4, SHORTEST_LULL_NS), LONGEST_LULL_NS);
}

static bool is_still_starting(StartSlot *slot, int64_t now)
{
    const Run *run = slot->run;
    if (run->stage != STAGE_ALIVE || run->unloading)
        return run->stage < STAGE_ALIVE;
    if (run->row.restored && run->is_ready)
        return false;
    AtollStatus status;
    guest_status(run->guest, &status);
    if (!slot->launched_at)
        slot->launched_at = slot->busy_at = slot->loading_at = now;
    /* Timers and health checks alone do not make it busy. */
    if (status.cpu_ns - slot->cpu_ns > (uint64_t)lull_of(slot, now) / 16)
        slot->busy_at = now;
    if (status.classes_loaded != slot->classes)
        slot->busy_at = slot->loading_at = now;
    slot->cpu_ns = status.cpu_ns;
    slot->classes = status.classes_loaded;

    bool is_awaited = run->expects_ready && run->row.ready_ns == ATOLL_NEVER && !run->has_timed_out;
    if (now - slot->launched_at > LONGEST_START_NS)
        return false;
    if (is_awaited || run->is_withheld || slot->gives_way || status.state == ATOLL_STARTING)
        return now - slot->busy_at < LONGEST_STALL_NS;
    return now - slot->busy_at < lull_of(slot, now) && now - slot->loading_at < LONGEST_LULL_NS;
}

/* ---- Those that wait ---- */

static bool goes_before(const StartSlot *a, const StartSlot *b)
{
    if (a->is_wanted != b->is_wanted)
        return a->is_wanted;
    if (a->run->priority != b->run->priority)
        return a->run->priority > b->run->priority;
    return a->is_asked_for && !b->is_asked_for;
}

static void enqueue(Starts *starts, StartSlot *slot)
{
    StartSlot *before = TAILQ_LAST(&starts->waiting, StartQueue);
    while (before && goes_before(slot, before))
        before = TAILQ_PREV(before, StartQueue, link);
    if (before)
        TAILQ_INSERT_AFTER(&starts->waiting, before, slot, link);
    else
        TAILQ_INSERT_HEAD(&starts->waiting, slot, link);
    schedule_round(starts, 0);
}

typedef struct {
    int64_t taken;
    int64_t wanted;
    bool is_wanted_busy;
    int64_t shortest_lull_ns;
} SlotCount;

static void count_slot(SlotCount *count, const StartSlot *slot, int64_t now)
{
    count->taken++;
    count->wanted += slot->is_wanted;
    count->is_wanted_busy |= slot->is_wanted && now - slot->busy_at < LATELY_NS;
    count->shortest_lull_ns = MIN(count->shortest_lull_ns, lull_of(slot, now));
}

/* One that is wanted does not wait for those that are not, and none of those starts beside it. */
static bool has_room(const SlotCount *count, const StartSlot *slot, int64_t slots)
{
    return slot->is_wanted ? count->wanted < slots : !count->wanted && count->taken < slots;
}

/* While a client waits for a start that is at work, the others leave it the processors. One that
 * has been ready may have clients of its own. */
static void clear_way(Starts *starts, const SlotCount *count, int64_t slots)
{
    bool is_crowded = count->is_wanted_busy && count->taken > slots;
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not see TAILQ_REMOVE change the head. */
    for (StartSlot *slot = TAILQ_FIRST(&starts->starting); slot; slot = TAILQ_NEXT(slot, link))
        give_way(slot, is_crowded && !slot->is_wanted &&
                           (slot->gives_way || slot->run->row.ready_ns == ATOLL_NEVER));
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}

/* Only this takes a slot out of a list for good. */
static void on_round(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Supervisor *supervisor = argument;
    Starts *starts = starts_of(supervisor);
    int64_t now = clock_now_ns();
    SlotCount count = {.shortest_lull_ns = LONGEST_LULL_NS};
    for (StartSlot *slot = TAILQ_FIRST(&starts->starting), *next; slot; slot = next) {
        next = TAILQ_NEXT(slot, link);
        if (is_still_starting(slot, now))
            count_slot(&count, slot, now);
        else
            free_slot(&starts->starting, slot);
    }
    const Tunables *tunables = supervisor->tunables;
    int64_t slots = tunables->max_starting ? tunables->max_starting : atoll_processors();
    for (StartSlot *slot = TAILQ_FIRST(&starts->waiting), *next; slot; slot = next) {
        next = TAILQ_NEXT(slot, link);
        if (!slot->run->takeover.is_tentative) { /* Something else has confirmed or ended it. */
            free_slot(&starts->waiting, slot);
            continue;
        }
        if (!has_room(&count, slot, slots))
            break;
        TAILQ_REMOVE(&starts->waiting, slot, link);
        TAILQ_INSERT_TAIL(&starts->starting, slot, link);
        slot->is_waiting = false;
        count_slot(&count, slot, now);
        stages_confirm(supervisor, slot->run);
    }
    clear_way(starts, &count, slots);
    if (count.taken && !evtimer_pending(starts->round, NULL))
        schedule_round(starts, count.shortest_lull_ns / 2);
}

/* The round comes in a later turn of the loop, so that all who ask in this one are ranked. */
void starts_request(Run *run, bool is_asked_for)
{
    if (!run->takeover.is_tentative || run->start_slot)
        return;
    StartSlot *slot = run_is_kept_up(run) ? malloc(sizeof *slot) : NULL;
    if (!slot) {
        stages_confirm(run->supervisor, run);
        return;
    }
    *slot = (StartSlot){.run = run_retain(run), .is_waiting = true, .is_asked_for = is_asked_for};
    run->start_slot = slot;
    enqueue(starts_of(run->supervisor), slot);
    berths_listen_again(&run->lineage->berths);
}

void starts_hurry(Run *run)
{
    StartSlot *slot = run->start_slot;
    if (!slot || slot->is_wanted)
        return;
    slot->is_wanted = true;
    if (slot->is_waiting) {
        TAILQ_REMOVE(&starts_of(run->supervisor)->waiting, slot, link);
        enqueue(starts_of(run->supervisor), slot);
    }
    schedule_round(starts_of(run->supervisor), 0);
}

bool starts_open(Supervisor *supervisor)
{
    Starts *starts = starts_of(supervisor);
    TAILQ_INIT(&starts->waiting);
    TAILQ_INIT(&starts->starting);
    starts->round = evtimer_new(supervisor->base, on_round, supervisor);
    return starts->round != NULL;
}

static void free_all(struct StartQueue *queue)
{
    for (StartSlot *slot = TAILQ_FIRST(queue), *next; slot; slot = next) {
        next = TAILQ_NEXT(slot, link);
        free_slot(queue, slot);
    }
}

void starts_free(Supervisor *supervisor)
{
    Starts *starts = starts_of(supervisor);
    free_all(&starts->waiting);
    free_all(&starts->starting);
    if (starts->round)
        event_free(starts->round);
}
