/* Rows are opened in the order of their first times. The rows of different runs overlap in time, so
 * the open ones are merged, by their marks. */
#include "admin/logs/replay.h"

#include "admin/store/sql.h"
#include "admin/supervisor/output.h"
#include "base/vector.h"

#include <sys/param.h>

enum {
    KEYS_AT_ONCE = 8192,
    /* How far back the start of a line is looked for. */
    LOOK_BACK_BYTES = 2 * LINE_MOST_BYTES,
};

#define NOT_KEPT "the history does not have them"

typedef struct {
    int64_t time_ns;
    int64_t id;
    int64_t position;
} RowKey;

/* A selected run that was alive at the replay's moment. */
typedef struct {
    int64_t id;
    int64_t written;
    bool is_mid_line;
    Batch *unsaved; /* Or NULL. */
} LiveRun;

typedef struct OpenRow {
    TAILQ_ENTRY(OpenRow) link;
    int64_t id;
    LogPiece next;   /* Its next bytes that have one time. */
    LogPiece rest;   /* What follows those. */
    bool ends_run;   /* Its run had ended, and has no later row. */
    int64_t written; /* By its run, as far as is known. */
    char contents[]; /* The bytes and the marks. */
} OpenRow;

struct Replay {
    LogSelection selection;
    ReadScope scopes[REPLAY_SCOPE_COUNT];
    char *condition; /* SQL for whether a row of logs is selected. */
    int64_t moment_ns;
    int64_t kept_bytes;
    LiveRun *live; /* In the order of their ids. */
    uint32_t live_count;
    uint32_t live_capacity;

    RowKey cursor; /* Every key up to this has been read. */
    RowKey *keys;
    uint32_t key_count;
    uint32_t key_capacity;
    uint32_t next_key;
    bool has_all_keys;
    TAILQ_HEAD(, OpenRow) open; /* In the order of their keys. */
    uint32_t primed_count;      /* Of live. */
};

/* One read, with what all its parts need. */
typedef struct {
    Replay *replay;
    sqlite3 *db;
    Lines *lines;
    sqlite3_stmt *rows; /* Those of one run from a position on. */
    bool has_failed;
} ReplayRead;

/* ---- On the loop ---- */

/* Over many runs, the plus sign keeps sqlite to the index of times, so that it need not sort. */
static char *write_condition(const LogSelection *selection)
{
    if (selection->name)
        return sqlite3_mprintf("+isolate_id IN (SELECT id FROM isolates WHERE name = %Q)",
                               selection->name);
    if (selection->first_id)
        return sqlite3_mprintf(
            "isolate_id IN (SELECT id FROM isolates WHERE first_id = %lld AND id >= %lld)",
            (long long)selection->first_id, (long long)selection->lowest_id);
    return selection->id ? sqlite3_mprintf("isolate_id = %lld", (long long)selection->id)
                         : sqlite3_mprintf("1");
}

static bool note_live_run(Replay *replay, Run *run)
{
    const Log *log = &run->output.log;
    int64_t written = log->written;
    if (run->stage == STAGE_ALIVE)
        output_take(run);
    if (log->written != written)
        supervisor_notify(run); /* For its other readers. */
    if (log->written == 0)
        return true;
    if (!VECTOR_RESERVE(replay->live, replay->live_capacity, replay->live_count + 1))
        return false;
    LiveRun *live = &replay->live[replay->live_count++];
    *live = (LiveRun){run->row.id, log->written, .is_mid_line = log->open_lines != 0};
    output_copy_unsaved(run, &live->unsaved);
    return true;
}

Replay *replay_open(Supervisor *supervisor, LogSelection selection)
{
    Replay *replay = malloc(sizeof *replay);
    if (!replay)
        return NULL;
    int64_t owner = selection.id ? selection.id : EVERY_OWNER;
    *replay = (Replay){selection,
                       {{TABLE_ISOLATES, owner}, {TABLE_LOGS, owner}},
                       write_condition(&selection),
                       .kept_bytes = supervisor->tunables->log_bytes};
    TAILQ_INIT(&replay->open);
    bool ok = replay->condition != NULL;
    for (Run *run = TAILQ_FIRST(&supervisor->runs); ok && run; run = TAILQ_NEXT(run, link)) {
        if (run->stage != STAGE_ENDED && selection_has_run(&selection, &run->row))
            ok = note_live_run(replay, run);
    }
    replay->moment_ns = outflow_time(supervisor);
    if (ok)
        return replay;
    replay_free(replay);
    return NULL;
}

/* ---- Runs ---- */

static int compare_live_runs(const void *a, const void *b)
{
    int64_t first = ((const LiveRun *)a)->id;
    int64_t second = ((const LiveRun *)b)->id;
    return (first > second) - (first < second);
}

static const LiveRun *find_live_run(const Replay *replay, int64_t id)
{
    return replay->live_count == 0 ? NULL
                                   : bsearch(&(LiveRun){.id = id}, replay->live, replay->live_count,
                                             sizeof(LiveRun), compare_live_runs);
}

static void seek_rows(ReplayRead *read, int64_t id, int64_t position)
{
    read->has_failed |= sqlite3_reset(read->rows) != SQLITE_OK;
    sqlite3_bind_int64(read->rows, 1, id);
    sqlite3_bind_int64(read->rows, 2, position);
}

/* The piece is valid until the rows move on. */
static bool next_row(ReplayRead *read, LogPiece *piece)
{
    if (!sql_next(read->rows))
        return false;
    LogRow row;
    table_read_row(TABLE_LOGS, read->rows, &row);
    *piece = log_piece_of_row(&row);
    return true;
}

/* Gives a source what its run wrote just before position, so that it knows how its first line
 * begins. Any line that ends in there is too old to be shown. */
static void prime_source(ReplayRead *read, LineSource *source, int64_t id, int64_t position)
{
    seek_rows(read, id, position - LOOK_BACK_BYTES);
    for (LogPiece rest; next_row(read, &rest) && rest.position < position;) {
        rest.bytes.size = (size_t)MIN((int64_t)rest.bytes.size, position - rest.position);
        while (rest.bytes.size > 0)
            lines_take(read->lines, source, log_piece_split(&rest));
    }
}

/* NULL if the run has left the history. */
static LineSource *open_source(ReplayRead *read, int64_t id, int64_t position)
{
    sqlite3_stmt *run =
        sql_prepare(read->db, "SELECT name, spec FROM isolates WHERE id = %lld", (long long)id);
    LineSource *source =
        sql_next(run) ? lines_open(read->lines, id, sql_text(run, 0), sql_text(run, 1)) : NULL;
    read->has_failed |= !sql_finish(run);
    if (source && position > 0)
        prime_source(read, source, id, position);
    return source;
}

static int64_t ask_of_run(ReplayRead *read, const char *expression, int64_t id)
{
    int64_t value = 0;
    read->has_failed |= !sql_integer(read->db, &value, "SELECT %s FROM isolates WHERE id = %lld",
                                     expression, (long long)id);
    return value;
}

/* ---- Rows ---- */

static void read_keys(ReplayRead *read)
{
    Replay *replay = read->replay;
    RowKey *cursor = &replay->cursor;
    sqlite3_stmt *keys =
        sql_prepare(read->db,
                    "SELECT time_ns, isolate_id, position FROM logs"
                    " WHERE (time_ns, isolate_id, position) > (%lld, %lld, %lld)"
                    " AND time_ns < %lld AND %s ORDER BY 1, 2, 3 LIMIT %d",
                    (long long)cursor->time_ns, (long long)cursor->id, (long long)cursor->position,
                    (long long)replay->moment_ns, replay->condition, KEYS_AT_ONCE);
    replay->key_count = replay->next_key = 0;
    while (!read->has_failed && sql_next(keys)) {
        *cursor = (RowKey){sqlite3_column_int64(keys, 0), sqlite3_column_int64(keys, 1),
                           sqlite3_column_int64(keys, 2)};
        if (VECTOR_RESERVE(replay->keys, replay->key_capacity, replay->key_count + 1))
            replay->keys[replay->key_count++] = *cursor;
        else
            read->has_failed = true;
    }
    read->has_failed |= !sql_finish(keys);
    replay->has_all_keys = replay->key_count < KEYS_AT_ONCE;
}

/* NULL if there are no more. */
static const RowKey *peek_key(ReplayRead *read)
{
    Replay *replay = read->replay;
    if (replay->next_key == replay->key_count && !replay->has_all_keys)
        read_keys(read);
    return replay->next_key < replay->key_count ? &replay->keys[replay->next_key] : NULL;
}

static OpenRow *copy_row(int64_t id, LogPiece piece)
{
    OpenRow *row = malloc(sizeof *row + piece.bytes.size + piece.marks.size);
    if (!row)
        return NULL;
    *row = (OpenRow){.id = id, .rest = piece};
    row->rest.bytes.data = memcpy(row->contents, piece.bytes.data, piece.bytes.size);
    if (piece.marks.size > 0)
        row->rest.marks.data =
            memcpy(row->contents + piece.bytes.size, piece.marks.data, piece.marks.size);
    row->next = log_piece_split(&row->rest);
    return row;
}

/* The row may have been trimmed away since its key was read. */
static void open_row(ReplayRead *read, RowKey key)
{
    Replay *replay = read->replay;
    bool is_first = !lines_find(read->lines, key.id);
    if (is_first && !open_source(read, key.id, key.position))
        return;
    LogPiece piece;
    seek_rows(read, key.id, key.position);
    if (!next_row(read, &piece) || piece.position != key.position || piece.bytes.size == 0)
        return;
    OpenRow *row = copy_row(key.id, piece);
    if (!row) {
        read->has_failed = true;
        return;
    }
    TAILQ_INSERT_TAIL(&replay->open, row, link);
    const LiveRun *live = find_live_run(replay, key.id);
    row->ends_run = !live && !next_row(read, &piece);
    if (live)
        row->written = live->written;
    else if (row->ends_run || (is_first && key.position > 0))
        row->written = ask_of_run(read, "output_bytes", key.id);
}

static void close_row(Replay *replay, OpenRow *row)
{
    TAILQ_REMOVE(&replay->open, row, link);
    free(row);
}

/* Of those with the same time, the first. */
static OpenRow *earliest_row(const Replay *replay)
{
    OpenRow *earliest = TAILQ_FIRST(&replay->open);
    for (OpenRow *row = earliest; row; row = TAILQ_NEXT(row, link)) {
        if (row->next.time_ns < earliest->next.time_ns)
            earliest = row;
    }
    return earliest;
}

/* Marks whatever is missing before position. */
static void mark_gap(ReplayRead *read, LineSource *source, int64_t position, int64_t written,
                     int64_t time_ns)
{
    int64_t kept_bytes = read->replay->kept_bytes;
    int64_t missing = position - lines_position(source);
    if (missing <= 0)
        return;
    char cut[64];
    snprintf(cut, sizeof cut, LOG_CUT_CAUSE, (long long)kept_bytes);
    lines_mark_gap(read->lines, source, time_ns, missing,
                   written - position >= kept_bytes ? cut : NOT_KEPT);
}

/* Gives lines the next bytes of a row. Those that 0.1.0 stored get the time of their run's start.
 */
static void play_row(ReplayRead *read, OpenRow *row)
{
    LineSource *source = lines_find(read->lines, row->id);
    LogPiece piece = row->next;
    if (!source || piece.time_ns > read->replay->moment_ns) {
        close_row(read->replay, row);
        return;
    }
    if (piece.time_ns == 0)
        piece.time_ns = ask_of_run(read, "unixepoch(created_at)", row->id) * NS_PER_SECOND;
    mark_gap(read, source, piece.position, row->written, piece.time_ns);
    lines_take(read->lines, source, piece);
    if (row->rest.bytes.size > 0) {
        row->next = log_piece_split(&row->rest);
        return;
    }
    if (row->ends_run) {
        mark_gap(read, source, row->written, row->written, piece.time_ns);
        lines_close(read->lines, source);
    }
    close_row(read->replay, row);
}

/* Leaves a live run's source ready for the tap's first piece. */
static void finish_live_run(ReplayRead *read, const LiveRun *live)
{
    LineSource *source = lines_find(read->lines, live->id);
    if (source)
        mark_gap(read, source, live->written, live->written, read->replay->moment_ns);
    else if (live->is_mid_line)
        open_source(read, live->id, live->written);
}

/* ---- Reads ---- */

static ReplayRead begin_read(Replay *replay, StoreReader *reader, Lines *lines)
{
    ReplayRead read = {replay, reader_db(reader), .lines = lines};
    for (uint32_t i = 0; i < replay->live_count; i++) {
        const Batch *unsaved = replay->live[i].unsaved;
        read.has_failed |= unsaved && !reader_include(reader, unsaved);
    }
    read.rows = sql_prepare(
        read.db, "SELECT * FROM logs WHERE isolate_id = ?1 AND position >= ?2 ORDER BY position");
    read.has_failed |= !read.rows;
    return read;
}

static bool end_read(ReplayRead *read)
{
    return sql_finish(read->rows) && !read->has_failed;
}

/* A time after which at least so many lines have ended; 0 if there are not so many. */
static int64_t find_tail(ReplayRead *read, int64_t count)
{
    const Replay *replay = read->replay;
    int stream = replay->selection.stream;
    sqlite3_stmt *rows = sql_prepare(
        read->db, "SELECT * FROM logs WHERE time_ns < %lld AND %s ORDER BY time_ns DESC",
        (long long)replay->moment_ns, replay->condition);
    int64_t time_ns = 0;
    while (count > 0 && sql_next(rows)) {
        LogRow row;
        table_read_row(TABLE_LOGS, rows, &row);
        time_ns = row.time_ns;
        for (LogPiece rest = log_piece_of_row(&row);
             rest.bytes.size > 0 && (!stream || stream == (int)rest.stream);) {
            LogPiece piece = log_piece_split(&rest);
            for (size_t i = 0; piece.time_ns < replay->moment_ns && i < piece.bytes.size; i++)
                count -= piece.bytes.data[i] == '\n';
        }
    }
    read->has_failed |= !sql_finish(rows);
    return count > 0 ? 0 : time_ns;
}

bool replay_seek(Replay *replay, StoreReader *reader, Lines *lines, int64_t since_ns, int64_t tail)
{
    ReplayRead read = begin_read(replay, reader, lines);
    int64_t tail_ns = 0;
    if (tail == 0)
        tail_ns = replay->moment_ns;
    else if (tail != INT64_MAX && selection_is_wide(&replay->selection))
        tail_ns = find_tail(&read, tail);
    since_ns = MAX(since_ns, tail_ns);
    lines_mute_before(lines, since_ns);
    replay->cursor = (RowKey){.time_ns = since_ns - LOG_PIECE_SPAN_NS};
    return end_read(&read);
}

bool replay_step(Replay *replay, StoreReader *reader, Lines *lines, size_t size)
{
    ReplayRead read = begin_read(replay, reader, lines);
    size_t limit = evbuffer_get_length(lines_out(lines)) + size;
    for (size_t given = 0; !read.has_failed && !replay_is_over(replay) && given < size &&
                           evbuffer_get_length(lines_out(lines)) < limit;) {
        const RowKey *key = peek_key(&read);
        OpenRow *row = earliest_row(replay);
        if (key && (!row || key->time_ns < row->next.time_ns)) {
            replay->next_key++;
            open_row(&read, *key);
        } else if (row) {
            given += row->next.bytes.size;
            play_row(&read, row);
        } else if (replay->primed_count < replay->live_count) {
            finish_live_run(&read, &replay->live[replay->primed_count++]);
        }
    }
    return end_read(&read);
}

bool replay_is_over(const Replay *replay)
{
    return replay->has_all_keys && replay->next_key == replay->key_count &&
           TAILQ_EMPTY(&replay->open) && replay->primed_count == replay->live_count;
}

const ReadScope *replay_scopes(const Replay *replay)
{
    return replay->scopes;
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    for (OpenRow *row = TAILQ_FIRST(&replay->open), *next; row; row = next) {
        next = TAILQ_NEXT(row, link);
        free(row);
    }
    for (uint32_t i = 0; i < replay->live_count; i++)
        batch_release(replay->live[i].unsaved);
    free(replay->live);
    free(replay->keys);
    sqlite3_free(replay->condition);
    free(replay);
}
