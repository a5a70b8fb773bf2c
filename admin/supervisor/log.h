/* log.h: the part of an isolate's output that is in memory, and who is reading it.
 *
 * A position is the number of bytes written before it, on both streams together. The log holds what
 * the store has yet to get, and what its readers have yet to read. A reader is only a position, so
 * any number of them cost no more than one. A zeroed log is empty. One thread at a time may use
 * it. */
#ifndef ADMIN_SUPERVISOR_LOG_H
#define ADMIN_SUPERVISOR_LOG_H

#include "admin/store/table.h"

#include <sys/queue.h>

/* Bytes of one stream. Times are those of the day, at which the server took the bytes. */
typedef struct {
    int64_t position;
    AtollStream stream;
    Slice bytes;
    int64_t time_ns;
    Slice marks; /* Where later times begin: pairs of int64_t, a position and a time. */
} LogPiece;

/* No mark of a piece is this much later than its time_ns. */
#define LOG_PIECE_SPAN_NS NS_PER_SECOND

static inline int64_t log_piece_end(LogPiece piece)
{
    return piece.position + (int64_t)piece.bytes.size;
}

/* Takes from the start of a piece the bytes that have one time. The result has no marks. */
LogPiece log_piece_split(LogPiece *rest);

/* A row of the store as a piece, and the reverse. Neither copies the bytes. */
LogPiece log_piece_of_row(const LogRow *row);
LogRow log_row_of_piece(int64_t isolate_id, LogPiece piece);

typedef struct LogReader LogReader;
struct LogReader {
    LIST_ENTRY(LogReader) link;
    int64_t position;
    /* The program waits for an attached reader, as for the reader of a pipe. It waits only briefly
     * for any other reader, a follower, which then misses what the log drops. */
    bool is_attached;
    bool has_fallen_behind; /* The program does not wait for this reader until it has caught up. */
};

typedef struct LogChunk LogChunk;

typedef struct {
    LogChunk *chunks; /* In order, from first to before end. There may be gaps between them. */
    size_t first;
    size_t end;
    size_t capacity;
    int64_t written;
    int64_t saved; /* Output before this position has gone to the store, or never will. */
    /* The stored output has been merged in by log_adopt. Cleared when the last reader leaves. */
    bool has_history;
    uint8_t open_lines; /* Has the bit 1 << stream while that stream's last line is unfinished. */
    LIST_HEAD(, LogReader) readers;
} Log;

void log_free(Log *log);

/* Adds a piece that starts at written or later, under its time_ns. False if out of memory, which
 * leaves a gap. */
bool log_append(Log *log, LogPiece piece);

/* Moves in the part of history that precedes this log's start. False if out of memory. */
bool log_adopt(Log *log, Log *history);

/* Gives the next bytes that the log has from position on. They are valid until the log changes. */
bool log_read(const Log *log, int64_t position, LogPiece *piece);

/* The position of the log's oldest byte; log->written if the log is empty. */
int64_t log_start(const Log *log);

/* Finds where the last `lines` lines between from and to begin, counting one stream, or both if
 * stream is 0. False if there are fewer lines, or if the first of them may have begun before
 * from. */
bool log_find_tail(const Log *log, int stream, int64_t lines, int64_t from, int64_t to,
                   int64_t *position);

/* The log's weight from position on: about how much memory that part takes. */
int64_t log_weight(const Log *log, int64_t position);

/* Frees what nobody needs. The store and new readers need no more than the last keep_bytes. */
void log_trim(Log *log, int64_t keep_bytes);

/* Whether the program should wait for a reader. That can change with time alone. */
bool log_awaits_reader(const Log *log, int64_t keep_bytes);

/* Writes the line that stands for missing output, without a newline, and returns its size. */
enum { LOG_GAP_BYTES = 256 };
size_t log_describe_gap(char text[LOG_GAP_BYTES], int64_t bytes, const char *cause);

#define LOG_CUT_CAUSE "cut by log_bytes, which is %lld"
#define LOG_BEHIND_CAUSE "this reader fell behind"

const char *stream_name(AtollStream stream);

#endif
