#include "admin/routes/feed.h"

#include "admin/routes/routes.h"
#include "admin/store/sql.h"
#include "admin/supervisor/echoes.h"
#include "admin/supervisor/output.h"
#include "admin/supervisor/stages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A client gets this much more once it has less than this left to take. */
enum { PORTION_BYTES = 64 << 10 };

struct Feed {
    ApiCall *call;
    FeedOptions options;
    Log *log;    /* The isolate's, or history if that had ended. */
    Log history; /* From the store. */
    LogReader reader;
    int64_t end;        /* Of what it sends. For a follower, only until it begins. */
    EchoFilter *filter; /* Of standard error, unless the client is the admin. */
    bool is_mid_line;
    bool has_asked_for_input;
    bool is_out_of_memory;
};

static bool is_shared(const Feed *feed)
{
    return feed->log != &feed->history;
}

static const char *content_type(const Feed *feed)
{
    return feed->options.is_attached ? "application/vnd.atoll.frames" : "text/plain; charset=utf-8";
}

/* ---- Filling the call's body ---- */

/* kind names the frame, if there are frames. */
static void emit(Feed *feed, const char *kind, const char *data, size_t size)
{
    struct evbuffer *body = feed->call->body;
    if ((feed->options.is_attached && evbuffer_add_printf(body, "%s %zu\n", kind, size) < 0) ||
        evbuffer_add(body, data, size) != 0)
        feed->is_out_of_memory = true;
    feed->is_mid_line = size > 0 && data[size - 1] != '\n';
}

static void emit_output(Feed *feed, AtollStream stream, const char *data, size_t size)
{
    if (!feed->filter || stream != ATOLL_STDERR) {
        emit(feed, stream_name(stream), data, size);
        return;
    }
    feed->is_out_of_memory |= !echo_filter_write(feed->filter, data, size, feed->call->body);
    feed->is_mid_line = size > 0 && data[size - 1] != '\n';
}

/* What follows, if anything does, is not what came next in the log. */
static void break_output(Feed *feed)
{
    if (feed->filter)
        feed->is_out_of_memory |= !echo_filter_break(feed->filter, feed->call->body);
}

static void emit_record(Feed *feed)
{
    ApiCall *call = feed->call;
    if (!feed->options.is_attached)
        return;
    struct evbuffer *body = call->body;
    struct evbuffer *record = call->body = evbuffer_new();
    bool ok = record && write_run(call, &call->run->row);
    const char *text = ok ? (const char *)evbuffer_pullup(record, -1) : NULL;
    call->body = body;
    if (text)
        emit(feed, "isolate", text, evbuffer_get_length(record));
    feed->is_out_of_memory |= !text;
    if (record)
        evbuffer_free(record);
}

/* Moves on to position, and marks the place with a line of its own. */
static void skip_to(Feed *feed, int64_t position, const char *cause)
{
    break_output(feed);
    char line[256];
    int length = snprintf(line, sizeof line, "%s[atoll: %lld bytes of output dropped here: %s]\n",
                          feed->is_mid_line && !feed->options.is_attached ? "\n" : "",
                          (long long)(position - feed->reader.position), cause);
    if (feed->options.stream != NO_STREAM)
        emit(feed, "gap", line, (size_t)length);
    feed->reader.position = position;
}

#define NOT_STORED "they could not be stored"

static int64_t next_byte(const Log *log, int64_t position)
{
    LogPiece piece;
    return log_read(log, position, &piece) ? piece.position : log->written;
}

/* Finds where to begin. A follower's tail is counted from the moment that it asked. */
static void seek_start(Feed *feed)
{
    const Log *log = feed->log;
    int64_t kept_bytes = feed->call->tunables.log_bytes;
    bool follows = feed->options.follows && is_shared(feed);
    int64_t end = follows ? feed->end : log->written;
    int64_t start = next_byte(log, MAX(end - kept_bytes, 0));
    feed->end = follows ? INT64_MAX : end;
    if (feed->options.tail != ALL_LINES &&
        log_find_tail(log, feed->options.stream, feed->options.tail, start, end,
                      &feed->reader.position)) {
        break_output(feed);
        return;
    }
    char cut[64];
    snprintf(cut, sizeof cut, "cut by log_bytes, which is %lld", (long long)kept_bytes);
    feed->reader.position = 0;
    if (start > 0)
        skip_to(feed, start, log->written - start >= kept_bytes ? cut : NOT_STORED);
}

static void fill(Feed *feed, size_t size)
{
    const Log *log = feed->log;
    LogReader *reader = &feed->reader;
    int64_t end = MIN(feed->end, log->written);
    while (reader->position < end && evbuffer_get_length(feed->call->body) < size) {
        LogPiece piece;
        if (!log_read(log, reader->position, &piece) || piece.position > reader->position) {
            skip_to(feed, MIN(next_byte(log, reader->position), end),
                    reader->position < log_start(log) ? "this reader fell behind" : NOT_STORED);
            continue;
        }
        int64_t part = MIN((int64_t)piece.bytes.size, end - piece.position);
        if (feed->options.stream == BOTH_STREAMS || feed->options.stream == (int)piece.stream)
            emit_output(feed, piece.stream, piece.bytes.data, (size_t)part);
        reader->position += part;
    }
    reader->has_fallen_behind &= reader->position < log->written;
}

/* ---- On a worker ---- */

static void read_history(ApiCall *call)
{
    Feed *feed = call->feed;
    long long id = call->row.id;
    StoreReader *reader = call_read(call, &(ReadScope){TABLE_LOGS, id}, 1);
    if (!reader)
        return;
    sqlite3_stmt *rows = sql_prepare(
        reader_db(reader), "SELECT * FROM logs WHERE isolate_id = %lld ORDER BY position", id);
    while (!call->status && sql_next(rows)) {
        LogRow row;
        table_read_row(TABLE_LOGS, rows, &row);
        AtollStream stream =
            strcmp(row.stream, stream_name(ATOLL_STDOUT)) == 0 ? ATOLL_STDOUT : ATOLL_STDERR;
        if (!log_append(&feed->history, (LogPiece){row.position, stream, row.data}))
            reply_json(call, 503, NULL);
    }
    call_end_read(call, reader, sql_finish(rows));
}

static void fill_from_history(ApiCall *call)
{
    Feed *feed = call->feed;
    read_history(call);
    feed->history.written = MAX(feed->history.written, call->row.output_bytes);
    if (!call->status) {
        seek_start(feed);
        fill(feed, SIZE_MAX);
    }
    log_free(&feed->history);
}

/* ---- Sending ---- */

static void conclude(ApiCall *call)
{
    Feed *feed = call->feed;
    break_output(feed);
    emit_record(feed);
    if (!feed->is_out_of_memory)
        reply_body(call, 200, content_type(feed));
    else if (!call->streaming)
        reply_json(call, 503, NULL);
    else
        connection_abort(call->connection);
}

/* May free the call. */
static void send_portion(void *argument)
{
    ApiCall *call = argument;
    Feed *feed = call->feed;
    Run *run = call->run;
    if (connection_backlog(call->connection) >= PORTION_BYTES)
        return;
    fill(feed, PORTION_BYTES);
    output_note_reading(run);
    if (feed->options.owns_input && !feed->has_asked_for_input && run->input &&
        run->input->is_wanted) {
        feed->has_asked_for_input = true;
        emit(feed, "stdin", "", 0);
    }
    if (run->stage == STAGE_ENDED)
        feed->end = MIN(feed->end, feed->log->written);
    if (feed->reader.position < feed->end && !feed->is_out_of_memory) {
        call_stream(call, content_type(feed));
        return;
    }
    call->holds++;
    call_unpark(call);
    conclude(call);
    call_release(call);
}

static void on_run_changed(Watcher *watcher)
{
    send_portion(CONTAINER_OF(watcher, ApiCall, watcher));
}

static void stop_watching(ApiCall *call)
{
    LIST_REMOVE(&call->watcher, link);
}

static void begin_sending(ApiCall *call)
{
    if (!call->connection)
        return;
    seek_start(call->feed);
    call->watcher = (Watcher){.changed = on_run_changed};
    LIST_INSERT_HEAD(&call->run->watchers, &call->watcher, link);
    call_park(call, stop_watching);
    connection_on_drained(call->connection, send_portion, call);
    send_portion(call);
}

static void adopt_history(ApiCall *call)
{
    Feed *feed = call->feed;
    bool ok = log_adopt(feed->log, &feed->history);
    log_free(&feed->history);
    if (ok)
        begin_sending(call);
    else
        reply_json(call, 503, NULL);
}

void feed_send(ApiCall *call)
{
    Feed *feed = call->feed;
    if (feed->options.is_attached && call->connection)
        connection_wait_for_reader(call->connection);
    emit_record(feed);
    if (!is_shared(feed))
        call_work(call, LANE_QUERY, fill_from_history, conclude);
    else if (feed->reader.position < log_start(feed->log) && !feed->log->has_history)
        call_work(call, LANE_QUERY, read_history, adopt_history);
    else
        begin_sending(call);
}

static bool add_filter(Feed *feed)
{
    json_t *spec = spec_parse(feed->call->run->row.spec);
    feed->filter = spec ? echo_filter_new(spec) : NULL;
    json_decref(spec);
    return feed->filter != NULL;
}

bool feed_open(ApiCall *call, FeedOptions options)
{
    Run *run = call->run;
    Feed *feed = call->feed = malloc(sizeof *feed);
    if (!feed) {
        reply_json(call, 503, NULL);
        return false;
    }
    *feed = (Feed){call, options, .log = &feed->history};
    if (call->role != ROLE_ADMIN && !add_filter(feed)) {
        reply_json(call, 503, NULL);
        return false;
    }
    if (run->stage == STAGE_ENDED)
        return true;
    stages_collect(call->supervisor, run);
    feed->log = &run->output.log;
    feed->end = feed->log->written;
    feed->reader = (LogReader){.position = MAX(feed->end - call->tunables.log_bytes, 0),
                               .is_attached = options.is_attached};
    output_add_reader(run, &feed->reader);
    return true;
}

void feed_free(Feed *feed)
{
    if (!feed)
        return;
    Run *run = feed->call->run;
    if (feed->options.owns_input && run->input)
        input_end(run->input);
    if (is_shared(feed))
        output_remove_reader(run, &feed->reader);
    echo_filter_free(feed->filter);
    log_free(&feed->history);
    free(feed);
}
