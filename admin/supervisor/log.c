#include "admin/supervisor/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    CHUNK_BYTES = 8192,
    CHUNK_MARKS = 128,
    CHUNK_OVERHEAD = 64,
    /* How far a reader may be behind before the program waits for it. For a follower, the last
     * keep_bytes do not count, since the log keeps those anyway. */
    ATTACHED_LAG = 256 << 10,
    FOLLOWER_LAG = 8 << 20,
};

/* The program waits for a follower only while the follower's next chunk is younger than this. */
#define FOLLOWER_PATIENCE_NS (2 * NS_PER_SECOND)

typedef struct {
    int64_t position;
    int64_t time_ns;
} LogMark;

/* A chunk becomes one row in the store. A new chunk starts whenever the stream changes. */
struct LogChunk {
    int64_t position;
    int64_t added_ns;
    int64_t time_ns;
    char *data;
    LogMark *marks;
    uint16_t mark_count;
    uint16_t size;
    AtollStream stream;
};

const char *stream_name(AtollStream stream)
{
    return stream == ATOLL_STDOUT ? "stdout" : "stderr";
}

size_t log_describe_gap(char text[LOG_GAP_BYTES], int64_t bytes, const char *cause)
{
    snprintf(text, LOG_GAP_BYTES, "[atoll: %lld bytes of output dropped here: %s]",
             (long long)bytes, cause);
    return strlen(text);
}

/* ---- Pieces ---- */

LogPiece log_piece_split(LogPiece *rest)
{
    int64_t end = log_piece_end(*rest);
    int64_t time_ns = rest->time_ns;
    while (rest->marks.size >= sizeof(LogMark)) {
        LogMark mark;
        memcpy(&mark, rest->marks.data, sizeof mark);
        rest->marks = (Slice){rest->marks.data + sizeof mark, rest->marks.size - sizeof mark};
        rest->time_ns = mark.time_ns;
        if (mark.position > rest->position) {
            end = MIN(end, mark.position);
            break;
        }
        time_ns = mark.time_ns;
    }
    Slice bytes = {rest->bytes.data, (size_t)(end - rest->position)};
    LogPiece first = {rest->position, rest->stream, bytes, .time_ns = time_ns};
    rest->position = end;
    rest->bytes = (Slice){bytes.data + bytes.size, rest->bytes.size - bytes.size};
    return first;
}

LogPiece log_piece_of_row(const LogRow *row)
{
    bool is_output = !strcmp(row->stream, stream_name(ATOLL_STDOUT));
    return (LogPiece){row->position, is_output ? ATOLL_STDOUT : ATOLL_STDERR, row->data,
                      row->time_ns, row->marks};
}

LogRow log_row_of_piece(int64_t isolate_id, LogPiece piece)
{
    return (LogRow){isolate_id,  piece.position, stream_name(piece.stream),
                    piece.bytes, piece.time_ns,  piece.marks};
}

/* ---- Chunks ---- */

static int64_t end_of(const LogChunk *chunk)
{
    return chunk->position + chunk->size;
}

/* The index of the first chunk that ends after position, or else log->end. */
static size_t find_chunk(const Log *log, int64_t position)
{
    size_t low = log->first;
    for (size_t high = log->end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (end_of(&log->chunks[middle]) > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* ---- Growing and shrinking ---- */

static void drop_before(Log *log, size_t index)
{
    for (; log->first < index; log->first++) {
        free(log->chunks[log->first].data);
        free(log->chunks[log->first].marks);
    }
    if (log->first < log->end)
        return;
    free(log->chunks);
    log->chunks = NULL;
    log->first = log->end = log->capacity = 0;
}

void log_free(Log *log)
{
    drop_before(log, log->end);
}

/* Moves the chunks to a new array, with room for `before` chunks in front and for some after. */
static bool make_room(Log *log, size_t before)
{
    size_t count = log->end - log->first;
    size_t capacity = before + 2 * count + 1;
    LogChunk *chunks = calloc(capacity, sizeof *chunks);
    if (!chunks)
        return false;
    if (count > 0)
        memcpy(chunks + before, log->chunks + log->first, count * sizeof *chunks);
    free(log->chunks);
    log->chunks = chunks;
    log->first = before;
    log->end = before + count;
    log->capacity = capacity;
    return true;
}

/* The chunk for a piece: the last, or else an empty one after it. NULL if out of memory. */
static LogChunk *chunk_for(Log *log, LogPiece piece)
{
    if (log->first < log->end) {
        LogChunk *last = &log->chunks[log->end - 1];
        if (last->stream == piece.stream && last->size < CHUNK_BYTES &&
            last->position >= log->saved && end_of(last) == piece.position &&
            last->mark_count < CHUNK_MARKS && piece.time_ns - last->time_ns < LOG_PIECE_SPAN_NS)
            return last;
    }
    if (log->end == log->capacity && !make_room(log, 0))
        return NULL;
    log->chunks[log->end] =
        (LogChunk){.position = piece.position, .time_ns = piece.time_ns, .stream = piece.stream};
    return &log->chunks[log->end];
}

/* If memory runs out, the bytes that follow keep the time before. */
static void mark_time(LogChunk *chunk, int64_t time_ns)
{
    size_t count = chunk->mark_count;
    if (time_ns == (count > 0 ? chunk->marks[count - 1].time_ns : chunk->time_ns))
        return;
    LogMark *marks = reallocarray(chunk->marks, count + 1, sizeof *marks);
    if (!marks)
        return;
    marks[chunk->mark_count++] = (LogMark){end_of(chunk), time_ns};
    chunk->marks = marks;
}

/* Adds as much of the piece as one chunk takes, and says how much. 0 if out of memory. */
static size_t append_part(Log *log, LogPiece piece)
{
    LogChunk *chunk = chunk_for(log, piece);
    size_t size = chunk ? MIN(piece.bytes.size, (size_t)CHUNK_BYTES - chunk->size) : 0;
    char *data = chunk ? realloc(chunk->data, chunk->size + size) : NULL;
    if (!data)
        return 0;
    memcpy(data + chunk->size, piece.bytes.data, size);
    mark_time(chunk, piece.time_ns);
    log->end += chunk->size == 0;
    chunk->data = data;
    chunk->size += size;
    chunk->added_ns = clock_now_ns();
    return size;
}

bool log_append(Log *log, LogPiece piece)
{
    log->written = log_piece_end(piece);
    if (piece.bytes.size > 0 && piece.bytes.data[piece.bytes.size - 1] == '\n')
        log->open_lines &= ~(1U << piece.stream);
    else if (piece.bytes.size > 0)
        log->open_lines |= 1U << piece.stream;
    while (piece.bytes.size > 0) {
        size_t size = append_part(log, piece);
        if (size == 0)
            return false;
        piece.position += (int64_t)size;
        piece.bytes = (Slice){piece.bytes.data + size, piece.bytes.size - size};
    }
    return true;
}

bool log_adopt(Log *log, Log *history)
{
    int64_t start = log_start(log);
    size_t end = find_chunk(history, start);
    /* The two logs may have cut the same bytes into different chunks, so a chunk can overlap the
     * start. */
    if (end < history->end && history->chunks[end].position < start) {
        history->chunks[end].size = (uint16_t)(start - history->chunks[end].position);
        end++;
    }
    size_t count = end - history->first;
    if (count > 0) {
        if (!make_room(log, count))
            return false;
        memcpy(log->chunks, history->chunks + history->first, count * sizeof *log->chunks);
        log->first = 0;
        history->first = end;
    }
    log->has_history = true;
    return true;
}

/* ---- Reading ---- */

bool log_read(const Log *log, int64_t position, LogPiece *piece)
{
    size_t index = find_chunk(log, position);
    if (index == log->end)
        return false;
    const LogChunk *chunk = &log->chunks[index];
    int64_t skipped = MAX(position - chunk->position, 0);
    *piece = (LogPiece){chunk->position + skipped,
                        chunk->stream,
                        {chunk->data + skipped, (size_t)(chunk->size - skipped)},
                        chunk->time_ns,
                        {(const char *)chunk->marks, chunk->mark_count * sizeof(LogMark)}};
    return true;
}

int64_t log_start(const Log *log)
{
    return log->first < log->end ? log->chunks[log->first].position : log->written;
}

bool log_find_tail(const Log *log, int stream, int64_t lines, int64_t from, int64_t to,
                   int64_t *position)
{
    *position = to;
    bool is_last = true; /* A newline at the very end begins no line. */
    for (size_t i = log->end; lines > 0 && i-- > log->first;) {
        const LogChunk *chunk = &log->chunks[i];
        int64_t low = MAX(from - chunk->position, 0);
        int64_t high = MIN(to - chunk->position, chunk->size);
        if (low >= high || (stream && stream != (int)chunk->stream))
            continue;
        high -= is_last;
        is_last = false;
        const char *newline;
        for (; lines > 0 && (newline = memrchr(chunk->data + low, '\n', high - low)); lines--) {
            high = newline - chunk->data;
            *position = chunk->position + high + 1;
        }
    }
    return lines == 0;
}

int64_t log_weight(const Log *log, int64_t position)
{
    size_t count = log->end - find_chunk(log, position);
    return log->written - position + (int64_t)count * CHUNK_OVERHEAD;
}

/* ---- Readers ---- */

static bool is_far_behind(const Log *log, const LogReader *reader, int64_t keep_bytes)
{
    int64_t lag = log_weight(log, reader->position);
    return reader->is_attached ? lag >= ATTACHED_LAG
                               : lag - log_weight(log, log->written - keep_bytes) >= FOLLOWER_LAG;
}

static bool deserves_patience(const Log *log, const LogReader *reader)
{
    size_t next = find_chunk(log, reader->position);
    return reader->is_attached ||
           (!reader->has_fallen_behind && next < log->end &&
            clock_now_ns() - log->chunks[next].added_ns < FOLLOWER_PATIENCE_NS);
}

bool log_awaits_reader(const Log *log, int64_t keep_bytes)
{
    for (const LogReader *reader = LIST_FIRST(&log->readers); reader;
         reader = LIST_NEXT(reader, link)) {
        if (is_far_behind(log, reader, keep_bytes) && deserves_patience(log, reader))
            return true;
    }
    return false;
}

void log_trim(Log *log, int64_t keep_bytes)
{
    log->has_history &= !LIST_EMPTY(&log->readers);
    int64_t needed = log->written - keep_bytes;
    log->saved = MAX(log->saved, needed);
    if (LIST_EMPTY(&log->readers))
        needed = log->saved;
    for (LogReader *reader = LIST_FIRST(&log->readers); reader; reader = LIST_NEXT(reader, link)) {
        if (is_far_behind(log, reader, keep_bytes) && !deserves_patience(log, reader))
            reader->has_fallen_behind = true;
        else
            needed = MIN(needed, reader->position);
    }
    drop_before(log, find_chunk(log, needed));
}
