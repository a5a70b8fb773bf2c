#include "admin/supervisor/readiness.h"

#include "admin/supervisor/captures.h"
#include "admin/supervisor/checkups.h"
#include "admin/supervisor/deployment_state.h"
#include "admin/supervisor/probe.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/retirement.h"
#include "admin/supervisor/start_profile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The pause between probes is this part of the time that the port has been open, within bounds. */
enum { PAUSE_DIVISOR = 32 };
#define SHORTEST_PAUSE_NS (2 * NS_PER_MS)
#define LONGEST_PAUSE_NS (250 * NS_PER_MS)

/* A listener that is closed sooner than this was only a test of whether its port is free, unless
 * the run ends within LAST_ACT_NS of that. */
#define BRIEF_NS (20 * NS_PER_MS)
#define LAST_ACT_NS (500 * NS_PER_MS)

/* A disk that hangs must not keep a run from being ready. */
#define LONGEST_WITHHOLDING_NS (60 * NS_PER_SECOND)

/* The last bytes of one stream, in which a text that is split across writes may have begun. */
typedef struct {
    char *bytes; /* Has room for twice the text. */
    size_t size;
} StreamTail;

struct Readiness {
    json_t *rule; /* Holds path and text. */
    int port;     /* 0 for any. */
    const char *path;
    const char *text;
    int64_t timeout_ns;
    int64_t deadline_ns;
    struct event *timeout; /* While the run is withheld, it limits that instead. */

    bool is_listening; /* On the rule's port. */
    AtollListener listener;

    /* For a rule that a listener meets. A thread_serial of 0 means that there is none. */
    AtollListener candidate; /* The first that has not proved brief. */
    AtollListener brief;     /* The last that has. */
    struct event *confirmation;

    struct event *next_probe; /* NULL unless there is a path, and probing has not ended. */
    Probe *probe;
    bool is_probing; /* A probe is under way or due. */

    StreamTail tails[2];
    int64_t text_seen_at_ns;
    char tail_bytes[];
};

static bool has_been_ready(const Run *run)
{
    return run->row.ready_ns != ATOLL_NEVER;
}

static void judge(Run *run)
{
    run->is_ready = has_been_ready(run) && !run->is_withheld && !run->is_unhealthy &&
                    (run->readiness->text || run->readiness->is_listening);
}

static void stop_probing(Readiness *readiness)
{
    if (readiness->next_probe)
        event_free(readiness->next_probe);
    readiness->next_probe = NULL;
}

/* ---- The two outcomes ---- */

static void set_timeout(Readiness *readiness, int64_t ns)
{
    struct timeval timeout = timeval_from_ns(MAX(ns, 0));
    evtimer_add(readiness->timeout, &timeout);
}

static void announce(Run *run)
{
    Readiness *readiness = run->readiness;
    if (run->is_withheld)
        set_timeout(readiness, readiness->deadline_ns - clock_now_ns());
    run->is_withheld = false;
    judge(run);
    if (readiness->path)
        checkups_begin(run, readiness->rule, &readiness->listener);
    run->supervisor->became_ready(run->supervisor->context, run);
    supervisor_notify(run);
}

/* Happens at most once for a run, perhaps after its timeout. thread_serial is that of the thread
 * whose listener has made it ready, or ATOLL_NEVER. */
static void become_ready(Run *run, int64_t at_ns, int64_t thread_serial)
{
    Supervisor *supervisor = run->supervisor;
    run->row.ready_ns = at_ns - run->requested_ns;
    run->row.ready_thread = thread_serial;
    stop_probing(run->readiness);
    histogram_observe(&supervisor->totals.ready, run->row.ready_ns);
    registry_save(supervisor, run);
    start_profile_end(run);
    captures_begin(run);
    run->is_withheld = run->capture.is_awaited;
    if (run->is_withheld)
        set_timeout(run->readiness, LONGEST_WITHHOLDING_NS);
    else
        announce(run);
}

ReadyNote readiness_note(const Run *run)
{
    const Readiness *readiness = run->readiness;
    const json_t *other = json_object_get(json_array_get(run->ports, 0), "port");
    ReadyNote note = {""};
    if (!readiness || run->is_ready || !(run->has_timed_out || has_been_ready(run)))
        return note;
    if (run->is_withheld)
        return (ReadyNote){"its snapshot is being taken"};
    if (readiness->text)
        return (ReadyNote){"it has not written the text in ready.log"};
    if (readiness->is_listening && run->probe_status)
        snprintf(note.text, sizeof note.text, "its last check got the status %d",
                 run->probe_status);
    else if (readiness->is_listening)
        return (ReadyNote){"its last check got no answer"};
    else if (readiness->port && other)
        snprintf(note.text, sizeof note.text, "it listens on port %d, but not on %d",
                 (int)json_integer_value(other), readiness->port);
    else
        return (ReadyNote){"it listens on no TCP port"};
    return note;
}

void readiness_condemn(Run *run)
{
    retirement_condemn(run, "it was not ready within ready.timeout_seconds: %s",
                       readiness_note(run).text);
}

/* Happens at most once, for a run that is alive and has not been ready. */
static void time_out(Run *run)
{
    Readiness *readiness = run->readiness;
    stop_probing(readiness);
    probe_free(readiness->probe);
    readiness->probe = NULL;
    start_profile_end(run);
    if (readiness->path && run->policy != RESTART_NEVER)
        readiness_condemn(run);
}

static void on_timeout(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Run *run = argument;
    if (run->is_withheld) {
        announce(run);
        return;
    }
    readiness_update(run);
    if (run->is_withheld)
        return;
    run->has_timed_out = true;
    if (!has_been_ready(run))
        time_out(run);
    supervisor_notify(run);
}

/* ---- Listeners ---- */

typedef struct {
    int wanted_port;
    json_t *ports;
    AtollListener first;      /* On the wanted port. Its thread_serial is 0 if there is none. */
    AtollListener first_open; /* Likewise. */
    AtollListener brief;      /* The last of those, which `first` passes over. */
} ListenerSurvey;

static void survey_listener(void *context, const AtollListener *listener)
{
    ListenerSurvey *survey = context;
    int port = listener->port;
    if (listener->is_open) {
        survey->ports = survey->ports ? survey->ports : json_array();
        json_array_append_new(survey->ports,
                              json_pack("{si si ss}", "port", port, "host_port",
                                        listener->host_port, "address", listener->address));
    }
    if (survey->wanted_port ? port != survey->wanted_port : listener->is_for_agent)
        return;
    if (listener->closed_at_ns && listener->closed_at_ns - listener->opened_at_ns < BRIEF_NS)
        survey->brief = *listener;
    else if (!survey->first.thread_serial)
        survey->first = *listener;
    if (!survey->first_open.thread_serial && listener->is_open)
        survey->first_open = *listener;
}

static void take_listeners(Run *run)
{
    Readiness *readiness = run->readiness;
    ListenerSurvey survey = {.wanted_port = readiness->port, .brief = readiness->brief};
    if (!guest_drain_listeners(run->guest, survey_listener, &survey))
        return;
    json_decref(run->ports);
    run->ports = survey.ports;
    readiness->listener = survey.first_open;
    readiness->is_listening = survey.first_open.is_open;
    judge(run);
    if (readiness->confirmation) {
        readiness->candidate = survey.first;
        readiness->brief = survey.brief;
    }
}

/* A restored run has its listeners before it can answer on them. */
static void count_listener(Run *run, const AtollListener *listener)
{
    const RunRow *row = &run->row;
    if (!listener->thread_serial || has_been_ready(run) ||
        (row->restored && row->startup_ns == ATOLL_NEVER))
        return;
    int64_t resumed_at_ns = row->restored ? run->requested_ns + row->startup_ns : 0;
    become_ready(run, MAX(listener->opened_at_ns, resumed_at_ns), listener->thread_serial);
}

static void weigh_candidate(Run *run)
{
    Readiness *readiness = run->readiness;
    const AtollListener *candidate = &readiness->candidate;
    int64_t left_ns = candidate->opened_at_ns + BRIEF_NS - clock_now_ns();
    struct timeval left = timeval_from_ns(left_ns);
    if (!candidate->is_open || run->capture.was_ready || left_ns <= 0 ||
        evtimer_add(readiness->confirmation, &left) != 0)
        count_listener(run, candidate);
}

static void on_confirmation_due(evutil_socket_t fd, short what, void *run)
{
    (void)fd;
    (void)what;
    readiness_update(run);
}

/* ---- Probes ---- */

static int64_t time_listening(const Readiness *readiness)
{
    return readiness->is_listening ? clock_now_ns() - readiness->listener.opened_at_ns : 0;
}

static void schedule_probe(Readiness *readiness, int64_t pause_ns)
{
    struct timeval pause = timeval_from_ns(pause_ns);
    readiness->is_probing = evtimer_add(readiness->next_probe, &pause) == 0;
}

static void on_probe_done(void *context, int status)
{
    Run *run = context;
    int64_t pause_ns = time_listening(run->readiness) / PAUSE_DIVISOR;
    run->probe_status = status;
    if (probe_has_passed(status))
        become_ready(run, clock_now_ns(), ATOLL_NEVER);
    else
        schedule_probe(run->readiness, MIN(MAX(pause_ns, SHORTEST_PAUSE_NS), LONGEST_PAUSE_NS));
}

/* Looks at the listeners first, since a port that the run has closed may be another's by now. */
static void on_probe_due(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Run *run = argument;
    Readiness *readiness = run->readiness;
    probe_free(readiness->probe);
    readiness->probe = NULL;
    take_listeners(run);
    readiness->is_probing = readiness->is_listening;
    if (!readiness->is_listening)
        return;
    int64_t listening_ns = time_listening(readiness);
    ProbeOrder order = {
        .listener = &readiness->listener,
        .path = readiness->path,
        .patience_ns = listening_ns,
        /* By this the VM tells a probe from a client, which must wait for the capture. */
        .source_port = run->capture.key ? run->supervisor->deployments->probe_port : 0,
        .done = on_probe_done,
        .context = run,
    };
    readiness->probe = probe_start(run->supervisor->base, &order);
    if (!readiness->probe)
        schedule_probe(readiness, LONGEST_PAUSE_NS);
}

/* ---- Output ---- */

/* Whether text ends in data, which is the next piece of the stream. */
static bool continues_to(StreamTail *tail, const char *data, size_t size, const char *text)
{
    size_t length = strlen(text);
    size_t head = MIN(size, length);
    memcpy(tail->bytes + tail->size, data, head);
    size_t joined = tail->size + head;
    if (memmem(tail->bytes, joined, text, length) || memmem(data, size, text, length))
        return true;
    tail->size = MIN(joined, length);
    const char *end = size > length ? data + size : tail->bytes + joined;
    memmove(tail->bytes, end - tail->size, tail->size);
    return false;
}

void readiness_scan_output(Run *run, AtollStream stream, const char *data, size_t size)
{
    Readiness *readiness = run->readiness;
    if (readiness->text && readiness->text_seen_at_ns == ATOLL_NEVER &&
        continues_to(&readiness->tails[stream == ATOLL_STDERR], data, size, readiness->text))
        readiness->text_seen_at_ns = clock_now_ns();
}

/* ---- Life ---- */

bool readiness_open(Run *run, struct event_base *base, const json_t *spec)
{
    json_t *rule = json_object_get(spec, "ready");
    size_t tail_capacity = 2 * json_string_length(json_object_get(rule, "log"));
    Readiness *readiness = malloc(sizeof *readiness + 2 * tail_capacity);
    if (!readiness)
        return false;
    *readiness = (Readiness){
        .rule = json_incref(rule),
        .port = (int)json_integer_value(json_object_get(rule, "port")),
        .path = spec_text(rule, "path"),
        .text = spec_text(rule, "log"),
        .timeout_ns = json_integer_value(json_object_get(rule, "timeout_seconds")) * NS_PER_SECOND,
        .timeout = evtimer_new(base, on_timeout, run),
        .tails = {{readiness->tail_bytes, 0}, {readiness->tail_bytes + tail_capacity, 0}},
        .text_seen_at_ns = ATOLL_NEVER,
    };
    run->readiness = readiness;
    if (readiness->path)
        readiness->next_probe = evtimer_new(base, on_probe_due, run);
    else if (!readiness->text)
        readiness->confirmation = evtimer_new(base, on_confirmation_due, run);
    if (readiness->timeout && (readiness->next_probe || readiness->confirmation || readiness->text))
        return true;
    readiness_close(run);
    return false;
}

bool readiness_has_rule(const Run *run)
{
    return run->readiness->port || run->readiness->text;
}

void readiness_begin(Run *run)
{
    run->readiness->deadline_ns = clock_now_ns() + run->readiness->timeout_ns;
    set_timeout(run->readiness, run->readiness->timeout_ns);
}

void readiness_update(Run *run)
{
    Readiness *readiness = run->readiness;
    take_listeners(run);
    judge(run);
    weigh_candidate(run);
    if (readiness->text && run->capture.was_ready && run->row.startup_ns != ATOLL_NEVER)
        readiness->text_seen_at_ns = run->requested_ns + run->row.startup_ns;
    if (run->is_withheld && !run->capture.is_awaited)
        announce(run);
    if (readiness->text_seen_at_ns != ATOLL_NEVER && !has_been_ready(run))
        become_ready(run, readiness->text_seen_at_ns, ATOLL_NEVER);
    if (run->has_timed_out && !has_been_ready(run) && run->ports && !readiness->candidate.is_open)
        captures_forgo(run);
    if (readiness->next_probe && readiness->is_listening && !readiness->is_probing)
        schedule_probe(readiness, 0);
}

void readiness_refresh(Run *run)
{
    readiness_update(run);
    count_listener(run, &run->readiness->candidate);
}

void readiness_finish(Run *run)
{
    const AtollListener *brief = &run->readiness->brief;
    readiness_refresh(run);
    if (clock_now_ns() - brief->closed_at_ns < LAST_ACT_NS)
        count_listener(run, brief);
    if (run->is_withheld)
        announce(run);
}

void readiness_close(Run *run)
{
    Readiness *readiness = run->readiness;
    if (!readiness)
        return;
    checkups_end(run);
    stop_probing(readiness);
    probe_free(readiness->probe);
    if (readiness->timeout)
        event_free(readiness->timeout);
    if (readiness->confirmation)
        event_free(readiness->confirmation);
    json_decref(readiness->rule);
    free(readiness);
    run->readiness = NULL;
    run->is_ready = run->is_withheld = false;
    json_decref(run->ports);
    run->ports = NULL;
}
