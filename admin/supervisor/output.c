#include "admin/supervisor/supervisor.h"

#include "admin/support/error.h"

#include <sys/param.h>

/* Weights, as log_weight gives them. */
enum {
    LITTLE = 16 << 10,       /* So much of a log never waits for a turn, and is never dropped. */
    UNSAVED_LIMIT = 4 << 20, /* A program with so much waits for the store. */
    ROUND_SHARE = 4 << 20,   /* No turn is given while the store has so much output queued. */
};

/* How soon the next round comes while a program waits for the store. */
#define EARLY_ROUND_NS (5 * NS_PER_MS)

/* By how much the output that is not yet written exceeds its bound. */
static int64_t excess(const Supervisor *supervisor, const StoreStatus *store)
{
    return store->held_output_bytes + store->queued_output_bytes -
           supervisor->tunables->max_pending_bytes;
}

/* Nobody waits for a database that is failing, since that may never end. */
static bool awaits_store(const Isolate *isolate)
{
    int64_t weight = isolate->output.unsaved_weight;
    if (weight <= LITTLE)
        return false;
    StoreStatus store = store_status(isolate->supervisor->store);
    return !*store.problem && (weight >= UNSAVED_LIMIT || excess(isolate->supervisor, &store) > 0);
}

static void set_listed(Isolate *isolate, bool is_listed)
{
    Outflow *outflow = &isolate->supervisor->outflow;
    if (is_listed && !isolate->output.is_listed)
        TAILQ_INSERT_TAIL(&outflow->waiting, isolate, output.link);
    else if (!is_listed && isolate->output.is_listed)
        TAILQ_REMOVE(&outflow->waiting, isolate, output.link);
    isolate->output.is_listed = is_listed;
}

/* Follows any change to the log. */
static void settle(Isolate *isolate)
{
    Supervisor *supervisor = isolate->supervisor;
    Output *output = &isolate->output;
    log_trim(&output->log, supervisor->tunables->log_bytes);
    int64_t weight = log_weight(&output->log, output->log.saved);
    if (weight != output->unsaved_weight)
        store_count_output(supervisor->store, weight - output->unsaved_weight, 0);
    output->unsaved_weight = weight;
    set_listed(isolate, weight > 0 || output->is_held_back);
}

/* ---- To the store ---- */

static int64_t end_of(LogPiece piece)
{
    return piece.position + (int64_t)piece.bytes.size;
}

/* While the database fails, the oldest output gives way, but never a program's last words. */
static void shed(Isolate *isolate)
{
    Supervisor *supervisor = isolate->supervisor;
    Log *log = &isolate->output.log;
    StoreStatus store = store_status(supervisor->store);
    if (!*store.problem)
        return;
    int64_t room = MAX(isolate->output.unsaved_weight - excess(supervisor, &store), LITTLE);
    int64_t count = 0;
    for (LogPiece piece; log_weight(log, log->saved) > room && log_read(log, log->saved, &piece);
         count++)
        log->saved = end_of(piece);
    if (count > 0 && !store.has_dropped_output)
        log_line("dropping output past max_pending_bytes, first of isolate %s: %s",
                 isolate->id_text, store.problem);
    store_count_output(supervisor->store, 0, count);
    settle(isolate);
}

/* If memory runs out, the rest waits for the next turn. */
static void save(Isolate *isolate)
{
    Log *log = &isolate->output.log;
    Batch *batch = NULL;
    LogPiece piece;
    while (log_read(log, log->saved, &piece) &&
           batch_add(
               &batch, TABLE_LOGS,
               &(LogRow){isolate->row.id, piece.position, stream_name(piece.stream), piece.bytes}))
        log->saved = end_of(piece);
    if (batch)
        store_add(isolate->supervisor->store, batch);
    settle(isolate);
}

static bool has_turn(const Isolate *isolate)
{
    const Supervisor *supervisor = isolate->supervisor;
    StoreStatus store = store_status(supervisor->store);
    int64_t room = supervisor->tunables->max_pending_bytes;
    if (isolate->output.unsaved_weight > LITTLE)
        room = MIN(room, ROUND_SHARE);
    return !*store.problem && store.queued_output_bytes < room;
}

void outflow_round(Supervisor *supervisor)
{
    Outflow *outflow = &supervisor->outflow;
    Isolate *next = TAILQ_FIRST(&outflow->waiting);
    const Isolate *last = TAILQ_LAST(&outflow->waiting, OutflowQueue);
    for (Isolate *isolate; (isolate = next);) {
        next = isolate == last ? NULL : TAILQ_NEXT(isolate, output.link);
        if (has_turn(isolate)) {
            set_listed(isolate, false);
            save(isolate);
        }
        output_note_reading(isolate);
    }
}

void outflow_finish(Supervisor *supervisor)
{
    for (Isolate *isolate = TAILQ_FIRST(&supervisor->isolates); isolate;
         isolate = TAILQ_NEXT(isolate, link)) {
        if (isolate->stage == STAGE_ALIVE)
            output_take_rest(isolate);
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

/* ---- From the VM ---- */

/* Also sees to it that a wait for the store is short. */
static bool must_wait(Isolate *isolate)
{
    const Supervisor *supervisor = isolate->supervisor;
    if (!awaits_store(isolate))
        return log_awaits_reader(&isolate->output.log, supervisor->tunables->log_bytes);
    struct event *early_round = supervisor->outflow.early_round;
    struct timeval delay = timeval_from_ns(EARLY_ROUND_NS);
    if (!evtimer_pending(early_round, NULL))
        evtimer_add(early_round, &delay);
    return true;
}

static void append(void *context, AtollStream stream, const char *data, size_t size)
{
    Log *log = context;
    log_append(log, (LogPiece){log->written, stream, {data, size}});
}

static void drain(Isolate *isolate)
{
    isolate->output.is_held_back = false;
    atoll_isolate_drain_output(isolate->vm, append, &isolate->output.log);
    isolate->row.output_bytes = isolate->output.log.written;
    settle(isolate);
    shed(isolate);
}

void output_take(Isolate *isolate)
{
    if (must_wait(isolate)) {
        isolate->output.is_held_back = true;
        set_listed(isolate, true);
    } else {
        drain(isolate);
    }
}

void output_take_rest(Isolate *isolate)
{
    drain(isolate);
    save(isolate);
    Log *log = &isolate->output.log;
    if (log->saved < log->written) {
        log_line("out of memory: the last %lld bytes of output of isolate %s are not stored",
                 (long long)(log->written - log->saved), isolate->id_text);
        log->saved = log->written;
        settle(isolate);
    }
}

/* ---- Readers ---- */

void output_add_reader(Isolate *isolate, LogReader *reader)
{
    LIST_INSERT_HEAD(&isolate->output.log.readers, reader, link);
}

void output_remove_reader(Isolate *isolate, LogReader *reader)
{
    LIST_REMOVE(reader, link);
    settle(isolate);
    output_note_reading(isolate);
}

void output_note_reading(Isolate *isolate)
{
    if (isolate->output.is_held_back && !must_wait(isolate))
        supervisor_notify(isolate);
}
