#include "host/hibernator.h"

#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include "classes/image.h"
#include "host/faults.h"
#include "host/pleas.h"
#include "host/relief.h"
#include "host/shelving.h"
#include "host/snapshot/loaded.h"
#include "host/vigil.h"
#include "interp/compiled.h"
#include "os/futex.h"
#include "os/lock.h"
#include "runtime/refusal.h"

#define LONGEST_SLEEP_NS NS_PER_SECOND
#define SHED_PATIENCE_NS (100 * NS_PER_MS)
#define SHED_WAIT_NS (5 * NS_PER_SECOND)
#define ASKED_WAIT_NS (60 * NS_PER_SECOND)
/* How often the process's own spare memory is given back: if all isolates are calm, and if not. */
#define CALM_TIDY_GAP_NS (500 * NS_PER_MS)
#define BUSY_TIDY_GAP_NS (30 * NS_PER_SECOND)
#define TIDY_AFTER_END_NS (10 * NS_PER_SECOND) /* Another run would use the same pages. */

static struct {
    pthread_mutex_t lock; /* Guards the list. It is taken before any lock of an isolate. */
    LIST_HEAD(, AtollIsolate) watched;
    _Atomic uint32_t news; /* A futex. */
    _Atomic bool has_lost_user;

    /* These belong to the thread. */
    bool is_untidy;
    int64_t tidied_at;
    int64_t ended_at; /* When an isolate last ended; 0 once that has been tidied up after. */
} hibernator = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define EACH_WATCHED(isolate)                                           \
    for (Isolate *isolate = LIST_FIRST(&hibernator.watched); (isolate); \
         (isolate) = LIST_NEXT(isolate, rest.vigil.link))

void hibernator_watch(Isolate *isolate)
{
    if (!page_files_are_enabled())
        return;
    lock_acquire(&hibernator.lock);
    LIST_INSERT_HEAD(&hibernator.watched, isolate, rest.vigil.link);
    isolate->rest.vigil.is_listed = true;
    lock_release(&hibernator.lock);
    if (isolate->options->stress_hibernation)
        futex_advance(&hibernator.news);
}

void hibernator_forget(Isolate *isolate)
{
    lock_acquire(&hibernator.lock);
    if (isolate->rest.vigil.is_listed)
        LIST_REMOVE(isolate, rest.vigil.link);
    isolate->rest.vigil.is_listed = false;
    lock_release(&hibernator.lock);
    rest_end(isolate);
}

void hibernator_note_end(void)
{
    hibernator.has_lost_user = true;
    if (page_files_bytes())
        futex_advance(&hibernator.news);
}

static bool use_if_open(Isolate *isolate)
{
    bool is_open = threads_use_if_open(isolate);
    isolate->rest.hibernator_uses += is_open;
    return is_open;
}

static void end_use(Isolate *isolate)
{
    if (!isolate)
        return;
    isolate->rest.hibernator_uses--;
    threads_drop_user(isolate);
}

static void tend_shelves(void)
{
    bool has_lost_user = atomic_exchange(&hibernator.has_lost_user, false);
    if (has_lost_user)
        hibernator.ended_at = clock_now();
    if (!shelving_begin(has_lost_user))
        return;
    lock_acquire(&hibernator.lock);
    EACH_WATCHED (isolate)
        shelving_count(isolate);
    lock_release(&hibernator.lock);
    hibernator.is_untidy |= shelving_finish();
}

/* Once all that share compiled code are hibernated, that can go too. For a crowd it is not worth
 * the pauses. The caller is a user of the isolate. */
static void put_code_away(Isolate *sleeper)
{
    enum { CROWD = 32 };
    Isolate *sharers[CROWD];
    size_t count = 0;
    const Domain *domain = sleeper->tiering.domain;
    bool is_wanted = domain != NULL;
    lock_acquire(&hibernator.lock);
    EACH_WATCHED (isolate) {
        if (!is_wanted || isolate->tiering.domain != domain)
            continue;
        is_wanted = count < CROWD &&
                    (isolate->rest.is_hibernated || isolate->options->stress_hibernation) &&
                    use_if_open(isolate);
        if (is_wanted)
            sharers[count++] = isolate;
    }
    lock_release(&hibernator.lock);
    if (is_wanted)
        compiled_put_away(sharers, count, SHED_PATIENCE_NS);
    while (count)
        end_use(sharers[--count]);
}

static void note_gain(Isolate *isolate)
{
    hibernator.is_untidy = true;
    if (isolate->rest.is_hibernated)
        put_code_away(isolate);
}

/* The caller becomes a user of the result. */
static Isolate *take_longest_idle(void)
{
    int64_t now = clock_now();
    Isolate *found = NULL;
    int64_t found_at = INT64_MAX;
    lock_acquire(&hibernator.lock);
    EACH_WATCHED (isolate) {
        int64_t active_at = MAX(isolate->rest.active_at, isolate->started_at);
        if (active_at < found_at && vigil_may_hasten(isolate, now) && threads_are_open(isolate)) {
            found = isolate;
            found_at = active_at;
        }
    }
    found = found && use_if_open(found) ? found : NULL;
    lock_release(&hibernator.lock);
    return found;
}

static StepOutcome grant(const Plea *plea)
{
    Isolate *isolate = plea->isolate ? plea->isolate : take_longest_idle();
    if (!isolate)
        return STEP_PUT_OFF;
    StepOutcome outcome = vigil_hibernate(isolate, plea->patience_ns, plea->isolate != NULL);
    if (outcome == STEP_DONE)
        note_gain(isolate);
    end_use(isolate);
    tend_shelves();
    /* One that would not pause is no reason to spare the rest. */
    return plea->isolate || outcome == STEP_FAILED ? outcome : STEP_DONE;
}

static void answer_one_plea(void)
{
    Plea *plea = pleas_take();
    if (plea && plea_is_awaited(plea)) {
        plea_answer(plea, grant(plea));
    } else if (plea) {
        end_use(plea->isolate);
        plea_answer(plea, STEP_PUT_OFF);
    }
}

/* An isolate stays in the list while the thread is one of its users, so the walk can go on from it.
 * Returns when the next isolate is due. */
static int64_t tend_isolates(bool *is_calm)
{
    int64_t now = clock_now();
    int64_t due_at = now + LONGEST_SLEEP_NS;
    answer_one_plea();
    lock_acquire(&hibernator.lock);
    EACH_WATCHED (isolate) {
        const Vigil *vigil = &isolate->rest.vigil;
        Chore chore = vigil->due_at <= now ? vigil_look(isolate, now) : CHORE_NONE;
        if (chore != CHORE_NONE && use_if_open(isolate)) {
            lock_release(&hibernator.lock);
            if (vigil_do(isolate, chore))
                note_gain(isolate);
            answer_one_plea();
            lock_acquire(&hibernator.lock);
            end_use(isolate);
            now = clock_now();
        }
        due_at = MIN(due_at, vigil->due_at);
        *is_calm &= !vigil->is_in_burst;
        if (isolate->snapshot.status.is_restored && !isolate->rest.heap.size)
            loaded_note_use(isolate->snapshot.origin);
    }
    lock_release(&hibernator.lock);
    return due_at;
}

static void tidy(bool is_calm)
{
    int64_t now = clock_now();
    if (hibernator.ended_at && now - hibernator.ended_at >= TIDY_AFTER_END_NS) {
        hibernator.is_untidy = true;
        hibernator.ended_at = 0;
    }
    if (!hibernator.is_untidy ||
        now - hibernator.tidied_at < (is_calm ? CALM_TIDY_GAP_NS : BUSY_TIDY_GAP_NS))
        return;
    image_give_back_pages();
    relief_trim();
    hibernator.is_untidy = false;
    hibernator.tidied_at = now;
}

static void *run(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    faults_exempt(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_setname_np(pthread_self(), "atoll-hibernate");
    for (;;) {
        uint32_t seen = hibernator.news;
        bool is_calm = true;
        int64_t due_at = tend_isolates(&is_calm);
        if (loaded_expire())
            hibernator.has_lost_user = true;
        tend_shelves();
        tidy(is_calm);
        if (!pleas_are_waiting() && !shelving_is_behind())
            futex_wait(&hibernator.news, seen, due_at);
    }
    return unused;
}

int hibernator_start(const char *paging_dir)
{
    if (!paging_dir)
        return 0;
    pthread_t thread;
    int error = page_files_init(paging_dir);
    if (!error)
        error = atoll_thread_create(&thread, run, NULL);
    return error ? error : pthread_detach(thread);
}

/* Takes over the caller's use of the isolate. */
static AtollHibernation plead(Isolate *isolate, int64_t patience_ns, int64_t wait_ns,
                              AtollError *error)
{
    Plea *plea = pleas_add(isolate, patience_ns);
    if (!plea) {
        end_use(isolate);
        (void)REFUSE(error, "out of memory");
        return ATOLL_NOT_WRITTEN;
    }
    futex_advance(&hibernator.news);
    return plea_await(plea, wait_ns, error);
}

bool hibernator_shed(void)
{
    AtollError unused;
    return page_files_are_allowed() && paged_writing_for_ns() < SHED_WAIT_NS &&
           plead(NULL, SHED_PATIENCE_NS, SHED_WAIT_NS, &unused) == ATOLL_HIBERNATED;
}

/* A survey may last seconds, which the caller can spare and the hibernator's thread cannot. */
static bool outwait_survey(Isolate *isolate, int64_t patience_ns)
{
    if (!isolate->pause.is_survey)
        return true;
    if (!safepoint_await_end(isolate, clock_after(patience_ns, 1)))
        return false;
    lock_release(&isolate->threads.lock);
    return true;
}

AtollHibernation atoll_isolate_hibernate(AtollIsolate *isolate, int64_t patience_ns,
                                         AtollError *error)
{
    AtollHibernation result = ATOLL_NOT_WRITTEN;
    if (!page_files_are_allowed())
        (void)REFUSE(error, "hibernation is off, as hibernation_bytes is 0");
    else
        result = outwait_survey(isolate, patience_ns) && use_if_open(isolate)
                     ? plead(isolate, patience_ns, ASKED_WAIT_NS, error)
                     : ATOLL_NOT_PAUSED;
    return result == ATOLL_NOT_WRITTEN && isolate->rest.is_hibernated ? ATOLL_HIBERNATED : result;
}

void atoll_limit_paging(uint64_t bytes)
{
    page_files_set_limit(bytes);
}

AtollPaging atoll_paging(void)
{
    AtollPaging paging = {.disk_bytes = page_files_bytes()};
    rest_count(&paging);
    hibernation_count(&paging);
    return paging;
}
