/* table.h: the rows of the history, as C structures and as columns.
 *
 * One list of columns for each table drives its SQL, its encoding in the write queue and its
 * JSON. The columns' names are those of the HTTP API. */
#ifndef ADMIN_STORE_TABLE_H
#define ADMIN_STORE_TABLE_H

#include "admin/support/clock.h"
#include "vm/atoll.h"

#include <jansson.h>
#include <sqlite3.h>

/* A row of the table isolates. As in AtollClassRecord, ATOLL_NEVER and NULL stand for SQL's NULL.
 */
typedef struct {
    int64_t id;
    char *name;
    const char *state;
    int64_t exit_code; /* 0 to 255, as a process's status is. */
    char *reason;
    char *created_at;
    char *ended_at;
    int64_t startup_ns;
    int64_t heap_used_bytes;
    int64_t heap_max_bytes;
    int64_t threads;
    int64_t classes_loaded;
    int64_t cpu_ns;
    int64_t records_dropped;
    int64_t restarts;
    /* The run is alive, holds its name or awaits a restart, and has no successor. */
    int64_t current;
    int64_t supervised; /* The next server to start should run this spec again. */
    int64_t declared;   /* It comes from the config file. */
    int64_t template_id;
    char *spec; /* JSON, with the defaults applied. */
    /* The id of the first run in the chain of runs that have replaced one another. */
    int64_t program_id;
    char limits_met[ATOLL_LIST_BYTES];
    /* How much the run has written, which shows whether its stored log lacks the end. */
    int64_t output_bytes;
    int64_t hibernated;
    int64_t resident_bytes;
    int64_t hibernations;
    int64_t wakes;
    int64_t ready_ns;
    int64_t ready_thread;    /* The serial of the thread whose listener made it ready. */
    int64_t class_path_rows; /* How many it has in that table, if its class path is known. */
    /* Like program_id, but it also passes to the restart of a run whose files have gone. */
    int64_t first_id;
    int64_t crashes; /* In a row; see crashes.h. */
    char *last_error;
    int64_t deadlocked_threads;
    int64_t pid; /* These three are set at its launch. */
    char *cell;
    char *java_version;
    int64_t rolled_back; /* It replaced another, failed its trial, and was taken back. */
    int64_t command;     /* `atoll java` has started it, and only its client can run it. */
    int64_t proof;       /* A Proof (admin/supervisor/fallback.h), from earlier runs. */
    /* These three are JSON, and NULL once nothing needs them. */
    char *code;            /* See admin/supervisor/code.h. */
    char *fallback;        /* See admin/supervisor/fallback.h. */
    char *known_ports;     /* See admin/ports/berths.h. */
    int64_t restored;      /* It has resumed a snapshot. */
    int64_t restored_from; /* The run of which that was taken, if the history knows it. */
    char *snapshot_id;     /* That snapshot; or else the last that was taken of this run. */
    char *snapshot_note;
} RunRow;

typedef struct {
    int64_t owner_id; /* The isolate, or the template. */
    AtollClassRecord record;
} ClassRow;

/* SQL for whether a record counts in classes_loaded. The others are for a load that failed, or for
 * a class of the template that the isolate has linked or initialised. */
#define CLASS_WAS_LOADED "(load_ns IS NOT NULL AND size_bytes IS NOT NULL)"

typedef struct {
    const char *data;
    size_t size;
} Slice;

typedef struct {
    int64_t isolate_id;
    int64_t position; /* How many bytes the isolate had written before these, on both streams. */
    const char *stream;
    Slice data;
    int64_t time_ns; /* These two are as in a LogPiece. The time is 0 if 0.1.0 stored the row. */
    Slice marks;
} LogRow;

/* A piece of the stack log that an isolate's class records point into. */
typedef struct {
    int64_t isolate_id;
    int64_t position;
    Slice data;
} StacksRow;

/* The profile of a run's start. */
typedef struct {
    int64_t isolate_id;
    int64_t launch_ns; /* From the request until the isolate began. */
    int64_t queued_ns; /* The part of that in which it waited for the run that it replaces. */
    int64_t has_ended; /* The profile ends with the isolate. */
    Slice data;
} ProfileRow;

/* One name for a jar or folder that a run had at its launch. */
typedef struct {
    int64_t isolate_id;
    int64_t position;
    const char *path; /* Through no link. */
    const char *name; /* Absolute, but with its links, as a class's source may have it. */
    const char *origin;
    const char *parent; /* The path of the jar that names or holds it. */
    int64_t existed;
} ClassPathRow;

typedef enum {
    COLUMN_INTEGER,
    COLUMN_ID,      /* An integer that JSON shows as a string. */
    COLUMN_BOOLEAN, /* An integer, 0 or 1. */
    COLUMN_TEXT,
    COLUMN_LIST, /* Words with commas between, in an array of ATOLL_LIST_BYTES in the row. */
    COLUMN_BYTES,
} ColumnType;

typedef struct {
    const char *name;
    size_t offset;
    ColumnType type;
    bool hidden; /* Left out of the API's JSON and CSV. */
} StoreColumn;

typedef enum {
    TABLE_ISOLATES,
    TABLE_CLASSES,
    TABLE_TEMPLATE_CLASSES,
    TABLE_LOGS,
    TABLE_STACKS,
    TABLE_PROFILES,
    TABLE_CLASS_PATH,
    TABLE_COUNT
} TableId;

typedef struct {
    const char *name;
    const StoreColumn
        *columns; /* In the order of SELECT *. The first key_count are the primary key. */
    int column_count;
    int key_count;
} StoreTable;

extern const StoreTable tables[TABLE_COUNT];

const StoreColumn *table_column(TableId table, const char *name);

int64_t column_integer(const StoreColumn *column, const void *row);
const char *column_text(const StoreColumn *column, const void *row);

/* The statements that write rows to one schema. Each takes a parameter for every column. */
typedef struct {
    sqlite3_stmt *inserts[TABLE_COUNT];
    sqlite3_stmt *change; /* Applies a change to a class record, if there is such a record. */
} Writes;

/* Finalize them whether or not this succeeds. */
bool writes_prepare(Writes *writes, sqlite3 *db, const char *schema);
void writes_finalize(Writes *writes);

/* Fills row from the result of SELECT *. Its text lives until the statement moves on. */
void table_read_row(TableId table, sqlite3_stmt *statement, void *row);

json_t *table_row_json(TableId table, const void *row);

#endif
