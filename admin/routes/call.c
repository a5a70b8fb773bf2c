#include "admin/routes/call.h"

#include <event2/http.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BACKLOG_BYTES = 16 << 20 };

/* ---- Answers ---- */

void reply_body(ApiCall *call, int status, const char *content_type)
{
    call->status = status;
    call->content_type = content_type;
}

void reply_json(ApiCall *call, int status, json_t *value)
{
    if (json_write(call->body, value) && evbuffer_add(call->body, "\n", 1) == 0)
        reply_body(call, status, "application/json");
    else
        reply_problem(call, 503, "the server is out of memory");
}

bool reply_problem(ApiCall *call, int status, const char *format, ...)
{
    char detail[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);

    evbuffer_drain(call->body, SIZE_MAX);
    json_write(call->body,
               json_pack("{ss ss si so}", "type", "about:blank", "title", status_title(status),
                         "status", status, "detail", json_text(detail)));
    evbuffer_add(call->body, "\n", 1);
    reply_body(call, status, "application/problem+json");
    return false;
}

bool call_meets_condition(ApiCall *call, bool is_present)
{
    if (is_present && call->condition.not_if_present)
        return reply_problem(
            call, 412,
            "it exists without an entity tag, which If-Match or If-None-Match rules out");
    return is_present || !call->condition.not_if_absent ||
           reply_problem(call, 412, "it does not exist, which If-Match requires");
}

bool call_wants_body(const ApiCall *call)
{
    return call->connection && connection_wants_body(call->connection);
}

void call_header(ApiCall *call, const char *name, const char *value)
{
    if (call->connection)
        connection_add_header(call->connection, name, value);
}

static void add_common_headers(ApiCall *call)
{
    if (call->content_type)
        call_header(call, "Content-Type", call->content_type);
    call_header(call, "X-Content-Type-Options", "nosniff");
    call_header(call, "Cache-Control", "no-store");
    call->api->responses[call->status / 100]++;
}

static void send_answer(ApiCall *call)
{
    if (call->streaming) {
        connection_send(call->connection, call->body);
        connection_end_stream(call->connection);
        return;
    }
    if (!call->status)
        reply_problem(call, 500, "the request got no answer");
    add_common_headers(call);
    connection_answer(call->connection, call->status, call->body);
}

static void on_client_gone(void *argument)
{
    ApiCall *call = argument;
    call->connection = NULL;
    atomic_store(&call->abandoned, true);
    call_unpark(call);
}

static bool begin_stream(ApiCall *call, const char *content_type)
{
    call->streaming = true;
    reply_body(call, 200, content_type);
    add_common_headers(call);
    return connection_begin_stream(call->connection, call->status);
}

void call_stream(ApiCall *call, const char *content_type)
{
    if (!call->connection)
        return;
    if (!call->streaming && !begin_stream(call, content_type))
        on_client_gone(call);
    else if (connection_backlog(call->connection) > MAX_BACKLOG_BYTES)
        connection_abort(call->connection);
    else
        connection_send(call->connection, call->body);
}

/* ---- Life ---- */

static void drop_state(ApiCall *call)
{
    if (call->clean_up)
        call->clean_up(call->state);
    free(call->state);
}

static void call_free(ApiCall *call)
{
    drop_state(call);
    if (call->places_taken)
        --*call->places_taken;
    feed_free(call->feed);
    if (call->timer)
        event_free(call->timer);
    if (call->input)
        evbuffer_free(call->input);
    if (call->body)
        evbuffer_free(call->body);
    run_release(call->run);
    evhttp_clear_headers(&call->query);
    free(call->subject);
    free(call->name);
    free(call);
}

ApiCall *call_open(Api *api, Connection *connection, struct evbuffer *input)
{
    ApiCall *call = malloc(sizeof *call);
    if (!call)
        return NULL;
    *call = (ApiCall){
        .api = api,
        .supervisor = api->supervisor,
        .tunables = *api->supervisor->tunables,
        .arrived_ns = clock_now_ns(),
        .input = evbuffer_new(),
        .body = evbuffer_new(),
        .connection = connection,
        .holds = 1,
    };
    TAILQ_INIT(&call->query);
    if (!call->input || !call->body) {
        call_free(call);
        return NULL;
    }
    evbuffer_add_buffer(call->input, input);
    connection_on_close(connection, on_client_gone, call);
    return call;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer cannot count holds. */
void call_release(ApiCall *call)
{
    if (--call->holds > 0)
        return;
    if (call->connection)
        send_answer(call);
    call_free(call);
}

void *call_state(ApiCall *call, size_t size, void (*clean_up)(void *state))
{
    drop_state(call);
    call->state = calloc(1, size);
    call->clean_up = call->state ? clean_up : NULL;
    if (!call->state)
        reply_json(call, 503, NULL);
    return call->state;
}

bool call_take_place(ApiCall *call, int *taken, int most)
{
    if (*taken >= most)
        return false;
    ++*taken;
    call->places_taken = taken;
    return true;
}

void call_set_run(ApiCall *call, Run *run)
{
    run_retain(run);
    run_release(call->run);
    call->run = run;
}

/* ---- Steps ---- */

/* Runs the next step, and drops the hold that waited for it. */
static void resume(ApiCall *call)
{
    if (call->status)
        call_unpark(call);
    else if (call->then)
        call->then(call);
    call_release(call);
}

static void do_work(WorkerTask *task)
{
    ApiCall *call = CONTAINER_OF(task, ApiCall, sync.task);
    call->work(call);
}

static void task_done(WorkerTask *task)
{
    resume(CONTAINER_OF(task, ApiCall, sync.task));
}

void call_work(ApiCall *call, Lane lane, CallStep *work, CallStep *then)
{
    call->holds++;
    call->work = work;
    call->then = then;
    if (call->run)
        call->row = call->run->row;
    call->sync.task = (WorkerTask){.work = do_work, .done = task_done};
    workers_submit(call->supervisor->workers, lane, &call->sync.task);
}

void call_sync(ApiCall *call, CallStep *then)
{
    call->holds++;
    call->then = then;
    call->sync = (StoreSync){.task.done = task_done, .durable = true};
    store_sync(call->supervisor->store, &call->sync);
}

void call_make_room(ApiCall *call, CallStep *then)
{
    call->holds++;
    call->then = then;
    call->sync.task = (WorkerTask){.done = task_done};
    memory_make_room(&call->supervisor->memory, &call->sync.task);
}

void call_park(ApiCall *call, CallStep *undo)
{
    call->holds++;
    call->unpark = undo;
}

void call_unpark(ApiCall *call)
{
    CallStep *undo = call->unpark;
    if (!undo)
        return;
    call->unpark = NULL;
    undo(call);
    call_release(call);
}

void call_notice_hangup(ApiCall *call)
{
    if (call->connection)
        connection_notice_hangup(call->connection);
}

static void stop_waiting(ApiCall *call)
{
    LIST_REMOVE(&call->watcher, link);
    if (call->timer)
        event_free(call->timer);
    call->timer = NULL;
}

static void end_wait(ApiCall *call)
{
    call->holds++;
    call_unpark(call);
    resume(call);
}

static bool has_reached(const Run *run, Until until)
{
    if (run->stage < STAGE_ALIVE || (run->trial && until != UNTIL_LAUNCHED))
        return false;
    return run->stage == STAGE_ENDED || until <= UNTIL_JUDGED ||
           (until == UNTIL_READY && (run->is_ready || run->has_timed_out));
}

static void on_run_changed(Watcher *watcher)
{
    ApiCall *call = CONTAINER_OF(watcher, ApiCall, watcher);
    if (has_reached(call->run, call->until))
        end_wait(call);
}

/* The loop's clock is coarse, so its timers can be some milliseconds early. */
static void on_timeout(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    ApiCall *call = argument;
    int64_t left_ns = call->timeout_ns - (clock_now_ns() - call->waiting_since_ns);
    struct timeval left = timeval_from_ns(left_ns);
    if (left_ns <= 0 || evtimer_add(call->timer, &left) != 0)
        end_wait(call);
}

void call_wait(ApiCall *call, Until until, int64_t timeout_ns, CallStep *then)
{
    if (has_reached(call->run, until) || timeout_ns == 0) {
        then(call);
        return;
    }
    if (timeout_ns != FOREVER) {
        call->waiting_since_ns = clock_now_ns();
        call->timeout_ns = timeout_ns;
        struct timeval timeout = timeval_from_ns(timeout_ns);
        call->timer = evtimer_new(call->supervisor->base, on_timeout, call);
        if (!call->timer || evtimer_add(call->timer, &timeout) != 0) {
            reply_json(call, 503, NULL);
            return;
        }
    }
    call->until = until;
    call->then = then;
    call->watcher = (Watcher){.changed = on_run_changed};
    LIST_INSERT_HEAD(&call->run->watchers, &call->watcher, link);
    call_park(call, stop_waiting);
}

StoreReader *call_read(ApiCall *call, const ReadScope *scopes, size_t scope_count)
{
    StoreReader *reader =
        reader_begin(call->supervisor->store, scopes, scope_count, &call->abandoned);
    if (!reader)
        reply_problem(call, 503, "cannot read the history: out of memory or descriptors");
    return reader;
}

void call_end_read(ApiCall *call, StoreReader *reader, bool ok)
{
    if (!ok && call->status < 400)
        reply_problem(call, 503, "cannot read the history: %s", sqlite3_errmsg(reader_db(reader)));
    reader_end(reader);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
