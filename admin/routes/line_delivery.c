/* A worker makes each portion of the answer, and the loop sends it. */
#include "admin/routes/line_delivery.h"

#include "admin/logs/replay.h"
#include "admin/logs/tap.h"
#include "admin/routes/query.h"

enum {
    PORTION_BYTES = 256 << 10,
    TAIL_BYTES = 16 << 20, /* A tail gathers in memory, up to this much more than log_bytes. */
    MOST_WIDE_READERS = 32,
};

/* How often a follower looks whether its program has been unloaded between two runs. */
#define LOOK_NS (250 * NS_PER_MS)

/* While is_working, the worker has all but request, tap and next_trim to itself. */
typedef struct {
    ApiCall *call;
    LineRequest request;
    Lines *lines;
    Replay *replay; /* NULL once it is over. */
    Tap *tap;       /* NULL unless the call follows. */
    WorkerTask task;
    size_t next_trim; /* The size at which a tail is next cut down. */
    bool has_sought;
    bool is_working;
    bool is_ending; /* No more output will enter the tap. */
    bool is_complete;
} LineDelivery;

/* ---- Making a portion ---- */

static bool seek(LineDelivery *delivery, StoreReader *reader)
{
    int64_t since_ns = 0;
    delivery->has_sought = true;
    return query_since(delivery->call, reader_db(reader), &since_ns) &&
           replay_seek(delivery->replay, reader, delivery->lines, since_ns, delivery->request.tail);
}

static void read_history(LineDelivery *delivery)
{
    ApiCall *call = delivery->call;
    StoreReader *reader = call_read(call, replay_scopes(delivery->replay), REPLAY_SCOPE_COUNT);
    if (reader)
        call_end_read(call, reader,
                      (delivery->has_sought || seek(delivery, reader)) &&
                          replay_step(delivery->replay, reader, delivery->lines, PORTION_BYTES));
}

static bool gathers_tail(const LineDelivery *delivery)
{
    return delivery->replay && delivery->request.tail != ALL_LINES;
}

static void trim_tail(LineDelivery *delivery, bool is_whole)
{
    struct evbuffer *out = lines_out(delivery->lines);
    if (!is_whole && evbuffer_get_length(out) < delivery->next_trim)
        return;
    lines_keep_last(delivery->lines, delivery->request.tail,
                    TAIL_BYTES + (size_t)delivery->call->tunables.log_bytes);
    delivery->next_trim = 2 * evbuffer_get_length(out);
}

static void make_portion(WorkerTask *task)
{
    LineDelivery *delivery = CONTAINER_OF(task, LineDelivery, task);
    Lines *lines = delivery->lines;
    if (delivery->replay)
        read_history(delivery);
    else
        tap_pour(delivery->tap, lines, PORTION_BYTES);

    bool is_history_over = !delivery->replay || replay_is_over(delivery->replay);
    bool has_caught_up = delivery->replay ? is_history_over : tap_is_empty(delivery->tap);
    delivery->is_complete =
        has_caught_up && (!delivery->tap || (delivery->is_ending && !delivery->replay));
    if (delivery->is_complete)
        lines_close_all(lines);
    else if (has_caught_up)
        lines_catch_up(lines);
    if (gathers_tail(delivery))
        trim_tail(delivery, is_history_over);
    if (is_history_over) {
        replay_free(delivery->replay);
        delivery->replay = NULL;
    }
}

/* ---- Sending ---- */

static const char *content_type(const LineDelivery *delivery)
{
    return delivery->request.form.is_json ? "application/x-ndjson" : "text/plain; charset=utf-8";
}

/* The caller holds the call. */
static void send_portion(LineDelivery *delivery)
{
    ApiCall *call = delivery->call;
    if (lines_have_failed(delivery->lines))
        reply_json(call, 503, NULL);
    if (call->status >= 400) {
        if (call->streaming && call->connection)
            connection_abort(call->connection);
        call_unpark(call);
    } else if (!gathers_tail(delivery)) {
        evbuffer_add_buffer(call->body, lines_out(delivery->lines));
        if (!delivery->is_complete) {
            call_stream(call, content_type(delivery));
            return;
        }
        reply_body(call, 200, content_type(delivery));
        call_unpark(call);
    }
}

/* Whether a selected run is alive, or will be started. */
static bool may_write_more(const Supervisor *supervisor, const LogSelection *selection)
{
    if (supervisor->closing && supervisor_alive(supervisor) == 0)
        return false;
    if (selection_is_wide(selection))
        return true;
    for (const Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        if (selection_has_run(selection, &run->row) &&
            (run->stage != STAGE_ENDED || (run->row.supervised && selection->first_id)))
            return true;
    }
    return false;
}

static void look_for_end(LineDelivery *delivery)
{
    if (delivery->tap && tap_is_empty(delivery->tap) &&
        !may_write_more(delivery->call->supervisor, &delivery->request.selection)) {
        tap_shut(delivery->tap);
        delivery->is_ending = true;
    }
}

static void go_on(void *argument);

static void portion_done(WorkerTask *task)
{
    LineDelivery *delivery = CONTAINER_OF(task, LineDelivery, task);
    ApiCall *call = delivery->call;
    delivery->is_working = false;
    send_portion(delivery);
    go_on(delivery);
    call_release(call);
}

/* Has the next portion made, if there is one and the client is ready for it. May free the call. */
static void go_on(void *argument)
{
    LineDelivery *delivery = argument;
    ApiCall *call = delivery->call;
    if (!call->unpark || delivery->is_working)
        return;
    look_for_end(delivery);
    if (connection_backlog(call->connection) >= PORTION_BYTES ||
        !(delivery->replay || delivery->is_ending || !tap_is_empty(delivery->tap)))
        return;
    call->holds++;
    delivery->is_working = true;
    delivery->task = (WorkerTask){.work = make_portion, .done = portion_done};
    Workers *workers = call->supervisor->workers;
    if (delivery->replay) {
        bool is_wide = selection_is_wide(&delivery->request.selection);
        workers_submit(workers, is_wide ? LANE_STATS : LANE_QUERY, &delivery->task);
    } else if (call->supervisor->closing) { /* The loop will not wait for a worker. */
        make_portion(&delivery->task);
        workers_post(workers, &delivery->task);
    } else {
        workers_submit(workers, LANE_QUERY, &delivery->task);
    }
}

static void on_timer(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    go_on(argument);
}

/* Not as a timeout, which would put the timer's next turn off by a whole period each time. */
static void wake(void *context)
{
    const ApiCall *call = context;
    event_active(call->timer, EV_READ, 0);
}

void line_deliveries_close(Api *api)
{
    for (ApiCall *call = LIST_FIRST(&api->line_readers); call; call = LIST_NEXT(call, link))
        wake(call);
}

/* ---- Beginning and ending ---- */

static void stop(ApiCall *call)
{
    const LineDelivery *delivery = call->state;
    LIST_REMOVE(call, link);
    if (delivery->tap)
        tap_shut(delivery->tap);
}

static void free_delivery(void *state)
{
    LineDelivery *delivery = state;
    tap_free(delivery->tap);
    replay_free(delivery->replay);
    lines_free(delivery->lines);
}

static bool open_parts(LineDelivery *delivery)
{
    ApiCall *call = delivery->call;
    const LineRequest *request = &delivery->request;
    call->timer = event_new(call->supervisor->base, -1, EV_PERSIST, on_timer, delivery);
    delivery->lines = lines_new(
        (LineOptions){request->form, call->role != ROLE_ADMIN, request->selection.stream});
    delivery->replay = replay_open(call->supervisor, request->selection);
    if (!call->timer || !delivery->lines || !delivery->replay)
        return false;
    if (!request->follows)
        return true;
    struct timeval period = timeval_from_ns(LOOK_NS);
    if (!selection_is_wide(&request->selection) && event_add(call->timer, &period) != 0)
        return false;
    delivery->tap =
        tap_open(call->supervisor, (TapOptions){request->selection, LOG_BEHIND_CAUSE, wake, call});
    return delivery->tap != NULL;
}

void line_delivery_send(ApiCall *call, LineRequest request)
{
    if (selection_is_wide(&request.selection) &&
        !call_take_place(call, &call->api->wide_readers, MOST_WIDE_READERS)) {
        reply_problem(call, 503, "%d clients are reading /v1/logs already", MOST_WIDE_READERS);
        return;
    }
    LineDelivery *delivery =
        call->connection ? call_state(call, sizeof *delivery, free_delivery) : NULL;
    if (!delivery)
        return;
    *delivery = (LineDelivery){call, .request = request};
    if (!open_parts(delivery)) {
        reply_json(call, 503, NULL);
        return;
    }
    LIST_INSERT_HEAD(&call->api->line_readers, call, link);
    call_park(call, stop);
    call_notice_hangup(call);
    connection_on_drained(call->connection, go_on, delivery);
    go_on(delivery);
}
