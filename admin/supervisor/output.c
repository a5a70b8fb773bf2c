#include "admin/supervisor/output.h"

#include "admin/supervisor/readiness.h"
#include "admin/support/error.h"

#include <sys/param.h>

/* Weights, as log_weight gives them. */
enum {
    /* Up to this much unsaved output never makes a program wait for the store, and is not shed. */
    LITTLE = 16 << 10,
    UNSAVED_LIMIT = 4 << 20, /* A program with this much unsaved output waits for the store. */
    /* A run above LITTLE gets no turn while the store has this much output queued. */
    ROUND_SHARE = 4 << 20,
};

/* How soon the next round comes while a program waits for the store. */
#define EARLY_ROUND_NS (5 * NS_PER_MS)

/* By how much the output that is not yet written exceeds max_pending_bytes. */
static int64_t excess(const Supervisor *supervisor, const StoreStatus *store)
{
    return store->held_output_bytes + store->queued_output_bytes -
           supervisor->tunables->max_pending_bytes;
}

/* No program waits for a database that is failing, since the failure may never end. */
static bool awaits_store(const Run *run)
{
    int64_t weight = run->output.unsaved_weight;
    if (weight <= LITTLE)
        return false;
    StoreStatus store = store_status(run->supervisor->store);
    return !*store.problem && (weight >= UNSAVED_LIMIT || excess(run->supervisor, &store) > 0);
}

static void set_listed(Run *run, bool is_listed)
{
    Outflow *outflow = &run->supervisor->outflow;
    if (is_listed && !run->output.is_listed)
        TAILQ_INSERT_TAIL(&outflow->waiting, run, output.link);
    else if (!is_listed && run->output.is_listed)
        TAILQ_REMOVE(&outflow->waiting, run, output.link);
    run->output.is_listed = is_listed;
}

/* Call after any change to the log: trims it, and updates the store's count and the waiting
 * list. */
static void settle(Run *run)
{
    Supervisor *supervisor = run->supervisor;
    RunOutput *output = &run->output;
    log_trim(&output->log, supervisor->tunables->log_bytes);
    int64_t weight = log_weight(&output->log, output->log.saved);
    if (weight != output->unsaved_weight)
        store_count_output(supervisor->store, weight - output->unsaved_weight, 0);
    output->unsaved_weight = weight;
    set_listed(run, weight > 0 || output->is_held_back);
}

/* ---- To the store ---- */

/* While the database fails, drops the oldest unsaved output beyond max_pending_bytes, but always
 * keeps the newest LITTLE. */
static void shed(Run *run)
{
    Supervisor *supervisor = run->supervisor;
    Log *log = &run->output.log;
    StoreStatus store = store_status(supervisor->store);
    if (!*store.problem)
        return;
    int64_t room = MAX(run->output.unsaved_weight - excess(supervisor, &store), LITTLE);
    int64_t count = 0;
    for (LogPiece piece; log_weight(log, log->saved) > room && log_read(log, log->saved, &piece);
         count++)
        log->saved = log_piece_end(piece);
    if (count > 0 && !store.has_dropped_output)
        log_line("dropping output past max_pending_bytes, first of isolate %s: %s", run->id_text,
                 store.problem);
    store_count_output(supervisor->store, 0, count);
    settle(run);
}

int64_t output_copy_unsaved(const Run *run, Batch **batch)
{
    const Log *log = &run->output.log;
    int64_t position = log->saved;
    for (LogPiece piece; log_read(log, position, &piece); position = log_piece_end(piece)) {
        LogRow row = log_row_of_piece(run->row.id, piece);
        if (!batch_add(batch, TABLE_LOGS, &row))
            break;
    }
    return position;
}

/* If memory runs out, the rest waits for the next turn. */
static void save(Run *run)
{
    Batch *batch = NULL;
    run->output.log.saved = output_copy_unsaved(run, &batch);
    if (batch)
        store_add(run->supervisor->store, batch);
    settle(run);
}

static bool has_turn(const Run *run)
{
    const Supervisor *supervisor = run->supervisor;
    StoreStatus store = store_status(supervisor->store);
    int64_t room = supervisor->tunables->max_pending_bytes;
    if (run->output.unsaved_weight > LITTLE)
        room = MIN(room, ROUND_SHARE);
    return !*store.problem && store.queued_output_bytes < room;
}

void outflow_round(Supervisor *supervisor)
{
    Outflow *outflow = &supervisor->outflow;
    Run *next = TAILQ_FIRST(&outflow->waiting);
    const Run *last = TAILQ_LAST(&outflow->waiting, OutflowQueue);
    for (Run *run; (run = next);) {
        next = run == last ? NULL : TAILQ_NEXT(run, output.link);
        if (has_turn(run)) {
            set_listed(run, false);
            save(run);
        }
        output_note_reading(run);
    }
}

void outflow_finish(Supervisor *supervisor)
{
    for (Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        if (run->stage == STAGE_ALIVE)
            output_take_rest(run);
    }
}

static void on_early_round(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Supervisor *supervisor = argument;
    outflow_round(supervisor);
    store_flush(supervisor->store);
}

bool outflow_start(Supervisor *supervisor)
{
    Outflow *outflow = &supervisor->outflow;
    TAILQ_INIT(&outflow->waiting);
    outflow->early_round = evtimer_new(supervisor->base, on_early_round, supervisor);
    return outflow->early_round != NULL;
}

void outflow_free(Supervisor *supervisor)
{
    if (supervisor->outflow.early_round)
        event_free(supervisor->outflow.early_round);
}

/* ---- Listeners ---- */

static OutputListener *first_listener(const Run *run)
{
    return LIST_FIRST(&run->supervisor->outflow.listeners);
}

int64_t outflow_time(Supervisor *supervisor)
{
    int64_t now_ns = clock_epoch_ns();
    return supervisor->outflow.latest_ns = MAX(now_ns, supervisor->outflow.latest_ns + 1);
}

void outflow_add_listener(Supervisor *supervisor, OutputListener *listener)
{
    LIST_INSERT_HEAD(&supervisor->outflow.listeners, listener, link);
}

void outflow_remove_listener(OutputListener *listener)
{
    LIST_REMOVE(listener, link);
}

static bool awaits_listener(const Run *run)
{
    for (OutputListener *each = first_listener(run); each; each = LIST_NEXT(each, link)) {
        if (each->lags(each, run))
            return true;
    }
    return false;
}

/* ---- From the VM ---- */

/* If the wait is for the store or a listener, also schedules an early round, to keep it short. */
static bool must_wait(Run *run)
{
    const Supervisor *supervisor = run->supervisor;
    if (!awaits_store(run) && !awaits_listener(run))
        return log_awaits_reader(&run->output.log, supervisor->tunables->log_bytes);
    struct event *early_round = supervisor->outflow.early_round;
    struct timeval delay = timeval_from_ns(EARLY_ROUND_NS);
    if (!evtimer_pending(early_round, NULL))
        evtimer_add(early_round, &delay);
    return true;
}

typedef struct {
    Run *run;
    int64_t time_ns;
} Arrival;

static void append(void *context, AtollStream stream, const char *data, size_t size)
{
    const Arrival *arrival = context;
    Run *run = arrival->run;
    Log *log = &run->output.log;
    readiness_scan_output(run, stream, data, size);
    if (stream == ATOLL_STDERR)
        last_words_hear(&run->last_words, data, size);
    LogPiece piece = {log->written, stream, {data, size}, .time_ns = arrival->time_ns};
    log_append(log, piece);
    for (OutputListener *each = first_listener(run); each; each = LIST_NEXT(each, link))
        each->hear(each, run, piece);
}

static void drain(Run *run)
{
    run->output.is_held_back = false;
    guest_drain_output(run->guest, append, &(Arrival){run, outflow_time(run->supervisor)});
    run->row.output_bytes = run->output.log.written;
    settle(run);
    shed(run);
}

void output_take(Run *run)
{
    if (must_wait(run)) {
        run->output.is_held_back = true;
        set_listed(run, true);
    } else {
        drain(run);
    }
}

void output_take_rest(Run *run)
{
    drain(run);
    for (OutputListener *each = first_listener(run); each; each = LIST_NEXT(each, link))
        each->hear_end(each, run);
    save(run);
    Log *log = &run->output.log;
    if (log->saved < log->written) {
        log_line("out of memory: the last %lld bytes of output of isolate %s are not stored",
                 (long long)(log->written - log->saved), run->id_text);
        log->saved = log->written;
        settle(run);
    }
}

/* ---- Readers ---- */

void output_add_reader(Run *run, LogReader *reader)
{
    LIST_INSERT_HEAD(&run->output.log.readers, reader, link);
}

void output_remove_reader(Run *run, LogReader *reader)
{
    LIST_REMOVE(reader, link);
    settle(run);
    output_note_reading(run);
}

void output_note_reading(Run *run)
{
    if (run->output.is_held_back && !must_wait(run))
        supervisor_notify(run);
}
