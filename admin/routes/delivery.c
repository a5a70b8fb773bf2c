#include "admin/routes/delivery.h"

#include "admin/routes/isolates.h"
#include "admin/store/sql.h"
#include "admin/supervisor/output.h"

#include <stdlib.h>
#include <sys/param.h>

/* A client is sent this much more once it has less than this left to read. */
enum { PORTION_BYTES = 64 << 10 };

static const char *content_type(const Feed *feed)
{
    return feed_has_frames(feed) ? "application/vnd.atoll.frames" : "text/plain; charset=utf-8";
}

static void emit_record(ApiCall *call)
{
    Feed *feed = call->feed;
    if (!feed_has_frames(feed))
        return;
    struct evbuffer *body = call->body;
    struct evbuffer *record = call->body = evbuffer_new();
    bool ok = record && write_run(call, call->run);
    const char *text = ok ? (const char *)evbuffer_pullup(record, -1) : NULL;
    call->body = body;
    if (text)
        feed_emit(feed, "isolate", text, evbuffer_get_length(record));
    feed->is_out_of_memory |= !text;
    if (record)
        evbuffer_free(record);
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
        if (!log_append(&feed->history, log_piece_of_row(&row)))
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
        feed_seek_start(feed);
        feed_fill(feed, SIZE_MAX);
    }
    log_free(&feed->history);
}

/* ---- Sending ---- */

static void conclude(ApiCall *call)
{
    Feed *feed = call->feed;
    feed_end(feed);
    emit_record(call);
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
    feed_fill(feed, PORTION_BYTES);
    output_note_reading(run);
    if (feed->options.owns_input && !feed->has_asked_for_input && run->input &&
        run->input->is_wanted) {
        feed->has_asked_for_input = true;
        feed_emit(feed, "stdin", "", 0);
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
    feed_seek_start(call->feed);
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

void delivery_send(ApiCall *call)
{
    Feed *feed = call->feed;
    if (feed->options.is_attached && call->connection)
        connection_wait_for_reader(call->connection);
    emit_record(call);
    if (!feed_is_shared(feed))
        call_work(call, LANE_QUERY, fill_from_history, conclude);
    else if (feed->reader.position < log_start(feed->log) && !feed->log->has_history)
        call_work(call, LANE_QUERY, read_history, adopt_history);
    else
        begin_sending(call);
}

bool delivery_open(ApiCall *call, FeedOptions options)
{
    Feed *feed = call->feed = malloc(sizeof *feed);
    if (feed)
        *feed = (Feed){call->run, options, call->body, .kept_bytes = call->tunables.log_bytes};
    if (feed && feed_begin(feed, call->role != ROLE_ADMIN))
        return true;
    reply_json(call, 503, NULL);
    return false;
}
