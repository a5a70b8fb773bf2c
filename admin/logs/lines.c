#include "admin/logs/lines.h"

#include "admin/supervisor/echoes.h"
#include "admin/supervisor/spec.h"
#include "admin/support/map.h"
#include "base/out_bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { STREAM_COUNT = 2, MOST_CONTINUATION_BYTES = 3 };

/* The start of a line. */
typedef struct {
    OutBytes bytes;
    AtollStream stream;
    int64_t time_ns;
} HeldLine;

struct LineSource {
    MapNode node;
    TAILQ_ENTRY(LineSource) link;
    int64_t id;
    char id_text[24];
    char *tag;
    int64_t position;
    int64_t time_ns;                   /* Of its last piece. */
    EchoFilter *filters[STREAM_COUNT]; /* NULL unless secrets are hidden. */
    HeldLine held[STREAM_COUNT];       /* The bare form joins the streams in the first. */
};

struct Lines {
    LineOptions options;
    LineLayout layout;
    struct evbuffer *filtered;
    int64_t since_ns;
    Map by_id;
    TAILQ_HEAD(, LineSource) sources;
    bool has_failed;
};

/* ---- Cutting ---- */

static void give_line(Lines *lines, const LineSource *source, HeldLine *held, size_t size,
                      bool is_partial)
{
    OutBytes *bytes = &held->bytes;
    OutputLine line = {source->id,          source->tag,
                       held->time_ns,       stream_name(held->stream),
                       {bytes->data, size}, .is_partial = is_partial};
    if (held->time_ns >= lines->since_ns)
        lines->has_failed |= !layout_write(&lines->layout, &line);
    bytes->size -= size;
    if (bytes->size > 0)
        memmove(bytes->data, bytes->data + size, bytes->size);
}

/* Where to cut a line that is too long, so that no character of UTF-8 is split. */
static size_t find_cut(const char *text)
{
    size_t cut = LINE_MOST_BYTES;
    while (cut > LINE_MOST_BYTES - MOST_CONTINUATION_BYTES && (text[cut] & 0xC0) == 0x80)
        cut--;
    return cut;
}

static void cut_lines(Lines *lines, LineSource *source, AtollStream stream, Slice rest)
{
    HeldLine *held = &source->held[stream == ATOLL_STDERR && !form_is_bare(lines->options.form)];
    OutBytes *bytes = &held->bytes;
    while (rest.size > 0 && !bytes->has_failed) {
        held->stream = stream;
        held->time_ns = source->time_ns;
        size_t size = MIN(rest.size, LINE_MOST_BYTES + 1 - bytes->size);
        const char *newline = memchr(rest.data, '\n', size);
        size = newline ? (size_t)(newline - rest.data) + 1 : size;
        out_bytes_add(bytes, rest.data, size - (newline != NULL));
        rest = (Slice){rest.data + size, rest.size - size};
        if (newline)
            give_line(lines, source, held, bytes->size, false);
        else if (bytes->size > LINE_MOST_BYTES)
            give_line(lines, source, held, find_cut(bytes->data), true);
    }
    lines->has_failed |= bytes->has_failed;
    if (bytes->size == 0 || bytes->has_failed)
        out_bytes_free(bytes);
}

static void give_held_lines(Lines *lines, LineSource *source)
{
    bool is_second_older = source->held[1].time_ns < source->held[0].time_ns;
    for (int i = 0; i < STREAM_COUNT; i++) {
        HeldLine *held = &source->held[i ^ is_second_older];
        if (held->bytes.size > 0)
            give_line(lines, source, held, held->bytes.size, true);
        out_bytes_free(&held->bytes);
    }
}

/* ---- Filtering ---- */

static AtollStream stream_at(int index)
{
    return index == 0 ? ATOLL_STDOUT : ATOLL_STDERR;
}

static void cut_filtered(Lines *lines, LineSource *source, AtollStream stream)
{
    size_t size = evbuffer_get_length(lines->filtered);
    const char *data = (const char *)evbuffer_pullup(lines->filtered, -1);
    lines->has_failed |= size > 0 && !data;
    if (data)
        cut_lines(lines, source, stream, (Slice){data, size});
    evbuffer_drain(lines->filtered, size);
}

/* The output ends, or has a gap here. */
static void break_source(Lines *lines, LineSource *source)
{
    for (int i = 0; lines->options.hides_secrets && i < STREAM_COUNT; i++) {
        lines->has_failed |= !echo_filter_break(source->filters[i], lines->filtered);
        cut_filtered(lines, source, stream_at(i));
    }
    give_held_lines(lines, source);
}

void lines_take(Lines *lines, LineSource *source, LogPiece piece)
{
    if (log_piece_end(piece) <= source->position)
        return;
    if (piece.position > source->position)
        break_source(lines, source);
    size_t known = (size_t)MAX(source->position - piece.position, 0);
    Slice bytes = {piece.bytes.data + known, piece.bytes.size - known};
    source->position = log_piece_end(piece);
    source->time_ns = piece.time_ns;
    if (lines->options.stream && lines->options.stream != (int)piece.stream)
        return;
    EchoFilter *filter = source->filters[piece.stream == ATOLL_STDERR];
    if (!filter) {
        cut_lines(lines, source, piece.stream, bytes);
        return;
    }
    lines->has_failed |= !echo_filter_write(filter, bytes.data, bytes.size, lines->filtered);
    cut_filtered(lines, source, piece.stream);
}

void lines_mark_gap(Lines *lines, LineSource *source, int64_t time_ns, int64_t bytes,
                    const char *cause)
{
    if (source)
        break_source(lines, source);
    if (time_ns < lines->since_ns)
        return;
    char text[LOG_GAP_BYTES];
    char *no_tag = source ? NULL : layout_tag(lines->options.form, 0, NULL, NULL);
    OutputLine line = {source ? source->id : 0,
                       source ? source->tag : no_tag,
                       time_ns,
                       "gap",
                       {text, log_describe_gap(text, bytes, cause)},
                       .dropped_bytes = bytes};
    lines->has_failed |= !line.tag || !layout_write(&lines->layout, &line);
    free(no_tag);
}

void lines_catch_up(Lines *lines)
{
    if (form_is_bare(lines->options.form) && lines->by_id.table.count == 1)
        give_held_lines(lines, TAILQ_FIRST(&lines->sources));
}

/* ---- Sources ---- */

static void free_source(Lines *lines, LineSource *source)
{
    map_remove(&lines->by_id, &source->node);
    TAILQ_REMOVE(&lines->sources, source, link);
    for (int i = 0; i < STREAM_COUNT; i++) {
        echo_filter_free(source->filters[i]);
        out_bytes_free(&source->held[i].bytes);
    }
    free(source->tag);
    free(source);
}

LineSource *lines_find(const Lines *lines, int64_t id)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRId64, id);
    MapNode *node = map_find(&lines->by_id, key);
    return node ? CONTAINER_OF(node, LineSource, node) : NULL;
}

static bool describe_source(const LineOptions *options, LineSource *source, const char *name,
                            const json_t *spec)
{
    source->tag = layout_tag(options->form, source->id, name, json_object_get(spec, "labels"));
    for (int i = 0; options->hides_secrets && i < STREAM_COUNT; i++) {
        if (!(source->filters[i] = echo_filter_new(spec, stream_at(i))))
            return false;
    }
    return source->tag != NULL;
}

LineSource *lines_open(Lines *lines, int64_t id, const char *name, const char *spec)
{
    json_t *parsed = spec_parse(spec);
    LineSource *source = parsed ? calloc(1, sizeof *source) : NULL;
    if (source) {
        source->id = id;
        snprintf(source->id_text, sizeof source->id_text, "%" PRId64, id);
        map_add(&lines->by_id, &source->node, source->id_text);
        TAILQ_INSERT_TAIL(&lines->sources, source, link);
    }
    if (source && !describe_source(&lines->options, source, name, parsed)) {
        free_source(lines, source);
        source = NULL;
    }
    json_decref(parsed);
    lines->has_failed |= !source;
    return source;
}

int64_t lines_position(const LineSource *source)
{
    return source->position;
}

void lines_close(Lines *lines, LineSource *source)
{
    break_source(lines, source);
    free_source(lines, source);
}

void lines_close_all(Lines *lines)
{
    for (LineSource *source = TAILQ_FIRST(&lines->sources), *next; source; source = next) {
        next = TAILQ_NEXT(source, link);
        lines_close(lines, source);
    }
}

/* ---- The whole ---- */

Lines *lines_new(LineOptions options)
{
    Lines *lines = malloc(sizeof *lines);
    if (!lines)
        return NULL;
    *lines = (Lines){options, {options.form, .out = evbuffer_new()}, .filtered = evbuffer_new()};
    TAILQ_INIT(&lines->sources);
    if (lines->layout.out && lines->filtered)
        return lines;
    lines_free(lines);
    return NULL;
}

void lines_free(Lines *lines)
{
    if (!lines)
        return;
    lines_mute_before(lines, INT64_MAX);
    lines_close_all(lines);
    map_free(&lines->by_id);
    if (lines->layout.out)
        evbuffer_free(lines->layout.out);
    if (lines->filtered)
        evbuffer_free(lines->filtered);
    free(lines);
}

struct evbuffer *lines_out(Lines *lines)
{
    return lines->layout.out;
}

bool lines_have_failed(const Lines *lines)
{
    return lines->has_failed;
}

void lines_mute_before(Lines *lines, int64_t time_ns)
{
    lines->since_ns = time_ns;
}

void lines_keep_last(Lines *lines, int64_t count, size_t bytes)
{
    struct evbuffer *out = lines->layout.out;
    size_t size = evbuffer_get_length(out);
    const char *text = (const char *)evbuffer_pullup(out, -1);
    lines->has_failed |= size > 0 && !text;
    size_t start = size;
    for (; text && start > 0 && count > 0; count--) {
        const char *newline = memrchr(text, '\n', start - 1);
        size_t earlier = newline ? (size_t)(newline - text) + 1 : 0;
        if (size - earlier > bytes)
            break;
        start = earlier;
    }
    evbuffer_drain(out, start);
}
