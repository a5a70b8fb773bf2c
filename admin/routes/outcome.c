#include "admin/routes/outcome.h"

#include "admin/routes/query.h"
#include "admin/supervisor/fallback.h"
#include "admin/supervisor/registry.h"
#include "admin/support/error.h"
#include "admin/support/mark.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* A client that has not asked to wait does not wait long for other programs to start. */
#define QUEUE_PATIENCE_NS NS_PER_SECOND

bool outcome_read_query(ApiCall *call, LoadWait *wait)
{
    wait->ready_ns = FOREVER;
    return query_number(call, "wait", UNIT_DURATION, &wait->wait_ns) &&
           query_number(call, "wait_ready", UNIT_DURATION, &wait->ready_ns) &&
           (!wait->wait_ns || wait->ready_ns <= 0 ||
            reply_problem(call, 400, "give either wait or wait_ready"));
}

/* The steps, last first. */

static void report_rollback(ApiCall *call)
{
    const LoadWait *wait = call->state;
    const Run *restored = call->run;
    if (restored->stage == STAGE_ENDED && !restored->unloading && restored->row.last_error)
        reply_problem(
            call, 422,
            "isolate %s was rolled back: %s. The version before has failed too, as isolate %s: %s",
            wait->failed_id, wait->cause.message, restored->id_text, restored->row.last_error);
    else
        reply_problem(call, 422,
                      "isolate %s was rolled back, and isolate %s runs the version before: %s",
                      wait->failed_id, restored->id_text, wait->cause.message);
}

/* The answer waits for the version before, so that a client can count on it at once. */
static void await_restored(ApiCall *call)
{
    LoadWait *wait = call->state;
    const Run *failed = call->run;
    Run *latest = registry_find_latest(call->supervisor, call->run);
    const char *cause = failed->row.last_error ? failed->row.last_error
                                               : "it exited with code 0 before it had proved ready";
    if (!latest || latest == failed) {
        reply_problem(call, 422, "isolate %s has failed, and could not be rolled back: %s",
                      failed->id_text, cause);
        return;
    }
    error_set(&wait->cause, "%s", cause);
    memcpy(wait->failed_id, failed->id_text, sizeof wait->failed_id);
    int64_t limit_ns = wait->wait_ns ? wait->wait_ns : wait->ready_ns;
    int64_t left_ns = MAX(limit_ns - (clock_now_ns() - call->arrived_ns), 0);
    call_set_run(call, latest);
    call_wait(call, latest->expects_ready ? UNTIL_READY : UNTIL_LAUNCHED,
              limit_ns == FOREVER ? FOREVER : left_ns, report_rollback);
}

static void conclude(ApiCall *call)
{
    const LoadWait *wait = call->state;
    const Run *run = call->run;
    bool is_judged = wait->was_on_trial && !run->trial;
    if (run->row.rolled_back && !run->trial)
        await_restored(call);
    else if (is_judged && !wait->wait_ns && run->unloading && fallback_is_of_use(run))
        reply_problem(call, call->supervisor->closing ? 503 : 409,
                      "isolate %s did not finish its trial, since %s", run->id_text,
                      call->supervisor->closing ? "the server is shutting down"
                                                : "it was unloaded or replaced again");
    else
        wait->answer(call);
}

static void set_mark(ApiCall *call)
{
    if (!mark_set(call->supervisor->dir, MARK_PASSED, call->row.id))
        reply_problem(call, 503, "isolate %s has passed its trial, but that is not on disk yet: %s",
                      call->run->id_text, strerror(errno));
}

/* The next server would roll back a run that the database still has on trial. */
static void check_saved(ApiCall *call)
{
    if (call->sync.ok || call->run->row.fallback)
        conclude(call);
    else
        call_work(call, LANE_FILES, set_mark, conclude);
}

static void save_verdict(ApiCall *call)
{
    const LoadWait *wait = call->state;
    if (wait->was_on_trial && !call->run->trial)
        call_sync(call, check_saved);
    else
        conclude(call);
}

static void await_launch(ApiCall *call)
{
    call_wait(call, UNTIL_LAUNCHED, call->run->takeover.is_tentative ? 0 : FOREVER, conclude);
}

void outcome_await(ApiCall *call)
{
    LoadWait *wait = call->state;
    wait->was_on_trial = call->run->trial != NULL;
    if (wait->wait_ns > 0) {
        call_notice_hangup(call);
        call_wait(call, UNTIL_ENDED, wait->wait_ns, save_verdict);
    } else if (wait->ready_ns > 0) {
        call_notice_hangup(call);
        call_wait(call, UNTIL_READY, wait->ready_ns, save_verdict);
    } else if (wait->was_on_trial && wait->ready_ns == FOREVER) {
        call_wait(call, UNTIL_JUDGED, FOREVER, save_verdict);
    } else {
        call_wait(call, UNTIL_LAUNCHED, QUEUE_PATIENCE_NS, await_launch);
    }
}
