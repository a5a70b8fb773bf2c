/* An isolate's output: what is stored and, when following, what comes after it. */
#include "admin/routes/routes.h"

#include "admin/store/sql.h"

#include <string.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"

typedef struct {
    int stream; /* An AtollStream, or 0 for both. */
    int64_t tail;
    int64_t end; /* Where the stored part ends, and following starts. */
    /* Output that came while a worker had call->body, and then the place where more collects. */
    struct evbuffer *news;
    bool caught_up;
} Logs;

static void free_logs(void *state)
{
    Logs *logs = state;
    if (logs->news)
        evbuffer_free(logs->news);
}

static void keep_last_lines(struct evbuffer *body, int64_t lines)
{
    size_t size = evbuffer_get_length(body);
    const char *text = (const char *)evbuffer_pullup(body, -1);
    if (!text)
        return;
    size_t start = size;
    for (; lines > 0 && start > 0; lines--) {
        const char *newline = memrchr(text, '\n', start - 1);
        start = newline ? (size_t)(newline - text) + 1 : 0;
    }
    evbuffer_drain(body, start);
}

static void read_logs(Call *call)
{
    const Logs *logs = call->state;
    long long id = call->row.id;
    Reader *reader = call_read(call, &(ReadScope){TABLE_LOGS, id}, 1);
    if (!reader)
        return;
    /* The store trims whole chunks, and only when it writes them, so the exact limit is ours. */
    int64_t end;
    bool ok = sql_integer(
        reader_db(reader), &end,
        "SELECT max(position + length(data)) FROM logs WHERE isolate_id = %lld AND position < %lld",
        id, (long long)logs->end);
    int64_t start = end - call->tunables.log_bytes;
    sqlite3_stmt *rows = sql_prepare(
        reader_db(reader),
        "SELECT * FROM logs WHERE isolate_id = %lld AND position < %lld ORDER BY position", id,
        (long long)end);
    while (ok && sql_next(rows)) {
        LogRow row;
        table_read_row(TABLE_LOGS, rows, &row);
        size_t skipped = row.position < start ? (size_t)(start - row.position) : 0;
        if (skipped < row.data.size &&
            (!logs->stream || !strcmp(row.stream, stream_name(logs->stream))))
            ok = evbuffer_add(call->body, row.data.data + skipped, row.data.size - skipped) == 0;
    }
    if (logs->tail < INT64_MAX)
        keep_last_lines(call->body, logs->tail);
    call_end_read(call, reader, sql_finish(rows) && ok);
}

static void answer_whole(Call *call)
{
    reply_body(call, 200, PLAIN_TEXT);
}

static void on_output(Watcher *watcher, AtollStream stream, const char *data, size_t size)
{
    const Logs *logs = CONTAINER_OF(watcher, Call, watcher)->state;
    if (!logs->stream || logs->stream == (int)stream)
        evbuffer_add(logs->news, data, size);
}

static void send_news(Watcher *watcher)
{
    Call *call = CONTAINER_OF(watcher, Call, watcher);
    const Logs *logs = call->state;
    if (!logs->caught_up)
        return;
    evbuffer_add_buffer(call->body, logs->news);
    if (call->isolate->stage == STAGE_ENDED)
        call_unpark(call);
    else
        call_stream(call, PLAIN_TEXT);
}

static void stop_following(Call *call)
{
    LIST_REMOVE(&call->watcher, link);
}

static void begin_stream(Call *call)
{
    Logs *logs = call->state;
    logs->caught_up = true;
    call_stream(call, PLAIN_TEXT);
    send_news(&call->watcher);
}

void route_logs(Call *call)
{
    Logs *logs = call_state(call, sizeof *logs, free_logs);
    if (!logs)
        return;
    *logs = (Logs){.tail = INT64_MAX, .end = INT64_MAX};
    bool follow = false;
    const char *tail = query_text(call, "tail");
    if (!query_choice(call, "stream", "both|stdout|stderr", &logs->stream) ||
        !query_flag(call, "follow", &follow) ||
        (tail && strcmp(tail, "all") != 0 && !query_number(call, "tail", UNIT_COUNT, &logs->tail)))
        return;

    Isolate *isolate = call->isolate;
    supervisor_collect(call->supervisor, isolate);
    if (!follow || isolate->stage == STAGE_ENDED) {
        call_work(call, LANE_QUERY, read_logs, answer_whole);
        return;
    }
    logs->end = isolate->output.written;
    logs->news = evbuffer_new();
    if (!logs->news) {
        reply_json(call, 503, NULL);
        return;
    }
    call->watcher = (Watcher){.changed = send_news, .output = on_output};
    LIST_INSERT_HEAD(&isolate->watchers, &call->watcher, link);
    call_park(call, stop_following);
    call_notice_hangup(call);
    call_work(call, LANE_QUERY, read_logs, begin_stream);
}
