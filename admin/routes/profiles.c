#include "admin/routes/profiles.h"

#include "admin/profile/formats.h"
#include "admin/routes/inspect.h"
#include "admin/routes/query.h"
#include "admin/routes/run_start.h"

#include <stdlib.h>

enum { FORMAT_COLLAPSED, FORMAT_PPROF, FORMAT_JSON };
enum { MOST_SECONDS = 600 };

/* A profile of the next seconds. It outlives the call, since a worker must end it. */
typedef struct {
    WorkerTask task;
    Run *pinned;
    AtollProfileId id;
    int64_t began_ns;
    int64_t began_epoch_ns;
} Session;

typedef struct {
    int format;
    int mode;
    int64_t duration_ns;
    Session *session; /* NULL for the start. */
    RunStart start;
} ProfileQuery;

static void reply_profile(ApiCall *call, Profile *profile, int64_t began_epoch_ns)
{
    static const char *const types[] = {[FORMAT_COLLAPSED] = "text/plain; charset=utf-8",
                                        [FORMAT_PPROF] = "application/octet-stream",
                                        [FORMAT_JSON] = "application/json"};
    const ProfileQuery *query = call->state;
    ProfileMode mode = (ProfileMode)query->mode;
    if (query->format != FORMAT_JSON || query->session)
        profile_total(profile);
    bool ok = query->format == FORMAT_JSON
                  ? profile_write_json(profile, call->body)
                  : profile_prune(profile, mode, query->format == FORMAT_COLLAPSED);
    if (ok && query->format == FORMAT_PPROF)
        ok = profile_write_pprof(profile, mode, began_epoch_ns, call->body);
    else if (ok && query->format == FORMAT_COLLAPSED)
        ok = profile_write_collapsed(profile, mode, call->body);
    if (ok)
        reply_body(call, 200, types[query->format]);
    else
        reply_json(call, 503, NULL);
}

static void read_start(ApiCall *call)
{
    ProfileQuery *query = call->state;
    if (run_start_require(call, &query->start, query->format != FORMAT_COLLAPSED))
        reply_profile(call, &query->start.profile, query->start.requested_epoch_ns);
}

/* ---- The next seconds ---- */

static void read_session(ApiCall *call)
{
    const ProfileQuery *query = call->state;
    const Session *session = query->session;
    Guest *guest = session->pinned->guest;
    AtollStatus status;
    guest_status(guest, &status);
    ProfileSource source = {.offset_ns = status.started_at_ns - session->began_ns,
                            .keeps_lines = query->format != FORMAT_COLLAPSED};
    char *log = guest_profile_read(guest, session->id, PATIENCE_NS, &source.size);
    source.data = log;
    Profile profile = {0};
    if (log && profile_read(&profile, source)) {
        profile_clip(&profile, 0, query->duration_ns);
        reply_profile(call, &profile, session->began_epoch_ns);
    } else {
        reply_json(call, 503, NULL);
    }
    profile_free(&profile);
    free(log);
}

static void collect_session(ApiCall *call)
{
    call_work(call, LANE_INSPECT, read_session, NULL);
}

static void await_samples(ApiCall *call)
{
    call_notice_hangup(call);
    call_wait(call, UNTIL_ENDED, ((ProfileQuery *)call->state)->duration_ns, collect_session);
}

static void begin_session(ApiCall *call)
{
    Session *session = ((ProfileQuery *)call->state)->session;
    session->id = guest_profile_begin(session->pinned->guest);
    session->began_ns = clock_now_ns();
    session->began_epoch_ns = clock_epoch_ns();
    if (!session->id)
        reply_json(call, 503, NULL);
}

static void end_session(WorkerTask *task)
{
    const Session *session = CONTAINER_OF(task, Session, task);
    guest_profile_end(session->pinned->guest, session->id);
}

static void free_session(WorkerTask *task)
{
    Session *session = CONTAINER_OF(task, Session, task);
    run_unpin(session->pinned);
    free(session);
}

static void open_session(ApiCall *call)
{
    ProfileQuery *query = call->state;
    if (call->run->stage != STAGE_ALIVE) {
        reply_problem(call, 409, "isolate %s is not running, so only its start can be profiled",
                      call->run->id_text);
        return;
    }
    query->session = malloc(sizeof *query->session);
    if (!query->session) {
        reply_json(call, 503, NULL);
        return;
    }
    *query->session =
        (Session){.task = {.work = end_session, .done = free_session}, .pinned = call->run};
    run_pin(call->run);
    call_work(call, LANE_INSPECT, begin_session, await_samples);
}

/* ---- The route ---- */

static void close_query(void *state)
{
    ProfileQuery *query = state;
    Session *session = query->session;
    run_start_close(&query->start);
    if (session)
        workers_submit(session->pinned->supervisor->workers, LANE_INSPECT, &session->task);
}

static bool read_query(ApiCall *call, ProfileQuery *query)
{
    int phase = 0;
    if (!query_choice(call, "format", "collapsed|pprof|json", &query->format) ||
        !query_choice(call, "mode", "wall|cpu", &query->mode) ||
        !query_choice(call, "phase", "startup", &phase) ||
        !query_number(call, "seconds", UNIT_DURATION, &query->duration_ns))
        return false;
    if (!query_text(call, "seconds"))
        return true;
    if (query_text(call, "phase"))
        return reply_problem(call, 400, "give phase or seconds, not both");
    return (query->duration_ns > 0 && query->duration_ns <= MOST_SECONDS * NS_PER_SECOND) ||
           reply_problem(call, 400, "seconds: must be above 0, and %d at most", MOST_SECONDS);
}

void route_profile(ApiCall *call)
{
    ProfileQuery *query = call_state(call, sizeof *query, close_query);
    if (!query || !read_query(call, query))
        return;
    if (query->duration_ns) {
        call_wait(call, UNTIL_LAUNCHED, FOREVER, open_session);
    } else {
        query->start = run_start_open(call->supervisor, call->run, call->run->row.id);
        call_work(call, LANE_EXPORT, read_start, NULL);
    }
}
