#include "admin/routes/feed.h"

#include "admin/supervisor/output.h"
#include "admin/supervisor/stages.h"

#include <stdlib.h>
#include <sys/param.h>

bool feed_is_shared(const Feed *feed)
{
    return feed->log != &feed->history;
}

void feed_emit(Feed *feed, const char *kind, const char *data, size_t size)
{
    struct evbuffer *body = feed->out;
    if ((feed->options.is_attached && evbuffer_add_printf(body, "%s %zu\n", kind, size) < 0) ||
        evbuffer_add(body, data, size) != 0)
        feed->is_out_of_memory = true;
    feed->is_mid_line = size > 0 && data[size - 1] != '\n';
}

static void emit_output(Feed *feed, AtollStream stream, const char *data, size_t size)
{
    if (!feed->filter || stream != ATOLL_STDERR) {
        feed_emit(feed, stream_name(stream), data, size);
        return;
    }
    feed->is_out_of_memory |= !echo_filter_write(feed->filter, data, size, feed->out);
    feed->is_mid_line = size > 0 && data[size - 1] != '\n';
}

void feed_break(Feed *feed)
{
    if (feed->filter)
        feed->is_out_of_memory |= !echo_filter_break(feed->filter, feed->out);
}

/* Moves on to position, and marks the place with a line of its own. */
static void skip_to(Feed *feed, int64_t position, const char *cause)
{
    feed_break(feed);
    char line[256];
    int length = snprintf(line, sizeof line, "%s[atoll: %lld bytes of output dropped here: %s]\n",
                          feed->is_mid_line && !feed->options.is_attached ? "\n" : "",
                          (long long)(position - feed->reader.position), cause);
    if (feed->options.stream != NO_STREAM)
        feed_emit(feed, "gap", line, (size_t)length);
    feed->reader.position = position;
}

#define NOT_STORED "they could not be stored"

static int64_t next_byte(const Log *log, int64_t position)
{
    LogPiece piece;
    return log_read(log, position, &piece) ? piece.position : log->written;
}

void feed_seek_start(Feed *feed)
{
    const Log *log = feed->log;
    int64_t kept_bytes = feed->kept_bytes;
    bool follows = feed->options.follows && feed_is_shared(feed);
    int64_t end = follows ? feed->end : log->written;
    int64_t start = next_byte(log, MAX(end - kept_bytes, 0));
    feed->end = follows ? INT64_MAX : end;
    if (feed->options.tail != ALL_LINES &&
        log_find_tail(log, feed->options.stream, feed->options.tail, start, end,
                      &feed->reader.position)) {
        feed_break(feed);
        return;
    }
    char cut[64];
    snprintf(cut, sizeof cut, "cut by log_bytes, which is %lld", (long long)kept_bytes);
    feed->reader.position = 0;
    if (start > 0)
        skip_to(feed, start, log->written - start >= kept_bytes ? cut : NOT_STORED);
}

void feed_fill(Feed *feed, size_t size)
{
    const Log *log = feed->log;
    LogReader *reader = &feed->reader;
    int64_t end = MIN(feed->end, log->written);
    while (reader->position < end && evbuffer_get_length(feed->out) < size) {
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

static bool add_filter(Feed *feed)
{
    json_t *spec = spec_parse(feed->run->row.spec);
    feed->filter = spec ? echo_filter_new(spec) : NULL;
    json_decref(spec);
    return feed->filter != NULL;
}

bool feed_begin(Feed *feed, bool hides_secrets)
{
    Run *run = feed->run;
    feed->log = &feed->history;
    if (hides_secrets && !add_filter(feed))
        return false;
    if (run->stage == STAGE_ENDED)
        return true;
    stages_collect(run->supervisor, run);
    feed->log = &run->output.log;
    feed->end = feed->log->written;
    feed->reader = (LogReader){.position = MAX(feed->end - feed->kept_bytes, 0),
                               .is_attached = feed->options.is_attached};
    output_add_reader(run, &feed->reader);
    return true;
}

void feed_free(Feed *feed)
{
    if (!feed)
        return;
    Run *run = feed->run;
    if (feed->options.owns_input && run->input)
        input_end(run->input);
    if (feed_is_shared(feed))
        output_remove_reader(run, &feed->reader);
    echo_filter_free(feed->filter);
    log_free(&feed->history);
    free(feed);
}
