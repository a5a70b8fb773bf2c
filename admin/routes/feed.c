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
    if ((feed_has_frames(feed) && evbuffer_add_printf(body, "%s %zu\n", kind, size) < 0) ||
        evbuffer_add(body, data, size) != 0)
        feed->is_out_of_memory = true;
    feed->is_mid_line = size > 0 && data[size - 1] != '\n';
}

/* NULL for the admin. */
static EchoFilter *filter_of(const Feed *feed, AtollStream stream)
{
    return feed->filters[stream == ATOLL_STDERR];
}

static bool shows(const Feed *feed, AtollStream stream)
{
    return feed->options.stream == BOTH_STREAMS || feed->options.stream == (int)stream;
}

static void emit_filtered(Feed *feed, AtollStream stream)
{
    size_t size = evbuffer_get_length(feed->filtered);
    const char *data = (const char *)evbuffer_pullup(feed->filtered, -1);
    feed->is_out_of_memory |= size > 0 && !data;
    if (data && size > 0 && !feed->is_priming)
        feed_emit(feed, stream_name(stream), data, size);
    evbuffer_drain(feed->filtered, size);
}

static void emit_output(Feed *feed, AtollStream stream, const char *data, size_t size)
{
    EchoFilter *filter = filter_of(feed, stream);
    if (!filter) {
        feed_emit(feed, stream_name(stream), data, size);
        return;
    }
    feed->is_out_of_memory |= !echo_filter_write(filter, data, size, feed->filtered);
    emit_filtered(feed, stream);
}

/* Tells the filters of secrets that the output ends or has a gap here. */
static void break_filters(Feed *feed)
{
    static const AtollStream streams[] = {ATOLL_STDOUT, ATOLL_STDERR};
    for (size_t i = 0; feed->filtered && i < sizeof streams / sizeof *streams; i++) {
        feed->is_out_of_memory |= !echo_filter_break(filter_of(feed, streams[i]), feed->filtered);
        emit_filtered(feed, streams[i]);
    }
}

/* Brings the filters to their state at the reader's position, for one who has read from start on.
 * So no choice of position shows a secret, and what the filters hold back is given once. */
static void prime_filters(Feed *feed, int64_t start)
{
    int64_t end = feed->reader.position;
    int64_t expected = 0;
    feed->is_priming = true;
    for (LogPiece piece;
         start < end && log_read(feed->log, start, &piece) && piece.position < end;) {
        size_t size = (size_t)MIN((int64_t)piece.bytes.size, end - piece.position);
        if (piece.position != expected)
            break_filters(feed);
        if (shows(feed, piece.stream))
            emit_output(feed, piece.stream, piece.bytes.data, size);
        start = expected = piece.position + (int64_t)size;
    }
    if (expected != end)
        break_filters(feed);
    feed->is_priming = false;
}

static void tell_position(Feed *feed, int64_t position)
{
    char text[24];
    int length = snprintf(text, sizeof text, "%lld", (long long)position);
    feed_emit(feed, "position", text, (size_t)length);
    feed->told_position = position;
}

static bool has_read_all(const Feed *feed)
{
    return !feed_is_shared(feed) ||
           (feed->run->stage == STAGE_ENDED && feed->reader.position >= feed->log->written);
}

/* Whoever resumes gets again what the filters hold at that position. So a resumable feed gives that
 * up only at the end of all output, which then counts as one more position. */
void feed_end(Feed *feed)
{
    const FeedOptions *options = &feed->options;
    int64_t position = feed->reader.position;
    if (!options->is_resumable) {
        break_filters(feed);
        return;
    }
    if (feed->filtered && has_read_all(feed)) {
        position++;
        if (!options->resumes || options->from < position)
            break_filters(feed);
    }
    tell_position(feed, position);
}

/* Moves on to position, and marks the place with a line of its own. */
static void skip_to(Feed *feed, int64_t position, const char *cause)
{
    break_filters(feed);
    char gap[LOG_GAP_BYTES];
    char line[LOG_GAP_BYTES + 2];
    log_describe_gap(gap, position - feed->reader.position, cause);
    int length = snprintf(line, sizeof line, "%s%s\n",
                          feed->is_mid_line && !feed_has_frames(feed) ? "\n" : "", gap);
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
    const FeedOptions *options = &feed->options;
    int64_t *position = &feed->reader.position;
    if (options->resumes)
        *position = MIN(options->from, end);
    else if (options->tail == ALL_LINES ||
             !log_find_tail(log, options->stream, options->tail, start, end, position))
        *position = 0;
    if (feed->filtered && options->is_resumable)
        prime_filters(feed, start);
    else if (*position > 0)
        break_filters(feed);

    char cut[64];
    snprintf(cut, sizeof cut, LOG_CUT_CAUSE, (long long)kept_bytes);
    if (start > *position)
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
                    reader->position < log_start(log) ? LOG_BEHIND_CAUSE : NOT_STORED);
            continue;
        }
        int64_t part = MIN((int64_t)piece.bytes.size, end - piece.position);
        if (shows(feed, piece.stream))
            emit_output(feed, piece.stream, piece.bytes.data, (size_t)part);
        reader->position += part;
    }
    reader->has_fallen_behind &= reader->position < log->written;
    if (feed->options.is_resumable && feed->told_position != reader->position)
        tell_position(feed, reader->position);
}

static bool add_filters(Feed *feed)
{
    json_t *spec = spec_parse(feed->run->row.spec);
    feed->filters[0] = spec ? echo_filter_new(spec, ATOLL_STDOUT) : NULL;
    feed->filters[1] = spec ? echo_filter_new(spec, ATOLL_STDERR) : NULL;
    json_decref(spec);
    feed->filtered = evbuffer_new();
    return feed->filters[0] && feed->filters[1] && feed->filtered;
}

bool feed_begin(Feed *feed, bool hides_secrets)
{
    Run *run = feed->run;
    feed->log = &feed->history;
    feed->told_position = -1;
    if (hides_secrets && !add_filters(feed))
        return false;
    if (run->stage == STAGE_ENDED)
        return true;
    stages_collect(run->supervisor, run);
    feed->log = &run->output.log;
    feed->end = feed->log->written;
    feed->reader = (LogReader){.position = MAX(feed->end - feed->kept_bytes, 0),
                               .is_attached = feed->options.is_attached};
    if (feed->options.resumes && !feed->filtered) /* A filter needs what came before, too. */
        feed->reader.position = MAX(feed->reader.position, MIN(feed->options.from, feed->end));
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
    echo_filter_free(feed->filters[0]);
    echo_filter_free(feed->filters[1]);
    if (feed->filtered)
        evbuffer_free(feed->filtered);
    log_free(&feed->history);
    free(feed);
}
