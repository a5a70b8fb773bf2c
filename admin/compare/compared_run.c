#include "admin/compare/compared_run.h"

#include "admin/store/sql.h"
#include "admin/store/table.h"
#include "config/units.h"

#include <string.h>

bool compared_run_read(ComparedRun *run, sqlite3 *db)
{
    enum { NAME, STARTUP, READY, ALIVE, EXIT_CODE, AGE, TIMEOUT, DROPPED, RULE, RESTORED };
    sqlite3_stmt *row = sql_prepare(
        db,
        "SELECT name, startup_ns, ready_ns, state IN ('starting', 'running'), exit_code,"
        " round((julianday(coalesce(ended_at, 'now')) - julianday(created_at)) * 864e5) * 1e6,"
        " spec ->> '$.ready.timeout_seconds', records_dropped,"
        " coalesce(spec ->> '$.ready.port', spec ->> '$.ready.log') IS NOT NULL, restored"
        " FROM isolates WHERE id = %lld",
        (long long)run->id);
    run->found = sql_next(row);
    if (!run->found)
        return sql_finish(row);
    const char *name = sql_text(row, NAME);
    run->name = name ? strdup(name) : NULL;
    run->startup_ns = sql_optional(row, STARTUP);
    run->start_ns = sqlite3_column_int64(row, AGE);
    run->records_dropped = sqlite3_column_int64(row, DROPPED);
    run->has_ready_rule = sqlite3_column_int(row, RULE);
    run->is_restored = sqlite3_column_int(row, RESTORED);
    int64_t timeout_ns = sqlite3_column_int64(row, TIMEOUT) * NS_PER_SECOND;
    if (sql_optional(row, READY) != ATOLL_NEVER) {
        run->outcome = OUTCOME_READY;
        run->start_ns = sqlite3_column_int64(row, READY);
    } else if (!sqlite3_column_int(row, ALIVE)) {
        run->outcome = sql_optional(row, EXIT_CODE) == 0 ? OUTCOME_FINISHED : OUTCOME_STOPPED;
    } else {
        run->outcome = run->start_ns < timeout_ns ? OUTCOME_STARTING : OUTCOME_CUT;
    }
    run->busy_ns = run->start_ns;
    bool ok = !name || run->name;
    return sql_finish(row) && ok;
}

/* source is what CLASS_PLACE gives. */
static Maker maker_of(const char *source)
{
    if (!source || strcmp(source, "(generated)") == 0)
        return MAKER_GENERATOR;
    return strncmp(source, "jrt:", strlen("jrt:")) == 0 ? MAKER_JDK : MAKER_PROGRAM;
}

bool compared_run_read_classes(ComparedRun *run, sqlite3 *db, const char *field, Pairs *classes)
{
    enum { NAME, SOURCE, PARSED, OPEN, LOADED, START, SELF, INIT, INIT_CPU, SHOWN };
    sqlite3_stmt *rows = sql_prepare(
        db,
        "SELECT " STABLE_NAME ", " CLASS_PLACE ", origin = 'parsed', state = 'initializing',"
        " " CLASS_WAS_LOADED ", start_ns, self_ns, init_self_ns, init_cpu_ns, %s"
        " FROM classes WHERE owner_id = %lld",
        field, (long long)run->id);
    bool is_self = strcmp(field, "self_ns") == 0;
    bool ok = true;
    while (ok && sql_next(rows)) {
        int64_t init_ns = sqlite3_column_int64(rows, INIT);
        int64_t shown_ns = sqlite3_column_int64(rows, SHOWN);
        bool open = sqlite3_column_int(rows, OPEN);
        Cost cost = {
            .parsed = sqlite3_column_int(rows, PARSED),
            .in_start = run->outcome != OUTCOME_READY ||
                        run->launch_ns + sqlite3_column_int64(rows, START) < run->start_ns,
            .open = open,
            .setup_ns = sqlite3_column_int64(rows, SELF) - init_ns,
            .code_ns = is_self ? init_ns : shown_ns,
            .busy_ns = is_self ? sqlite3_column_int64(rows, INIT_CPU) : shown_ns,
            .shown_ns = shown_ns,
        };
        const char *name = sql_text(rows, NAME);
        ok =
            pairs_add(classes, name ? name : "", maker_of(sql_text(rows, SOURCE)), run->side, cost);
        run->classes += sqlite3_column_int(rows, LOADED);
        run->classes_ns += shown_ns;
    }
    return sql_finish(rows) && ok;
}

bool compared_run_read_earlier(const ComparedRun *run, sqlite3 *db, Pairs *classes)
{
    sqlite3_stmt *runs =
        sql_prepare(db,
                    "SELECT id FROM isolates WHERE name = %Q AND id < %lld AND NOT restored"
                    " ORDER BY id DESC",
                    run->name, (long long)run->id);
    sqlite3_stmt *times = sql_prepare(db, "SELECT " STABLE_NAME ", init_self_ns FROM classes"
                                          " WHERE owner_id = ? AND init_self_ns > 0");
    bool ok = times != NULL;
    for (int age = 0; ok && age < EARLIER_RUNS && sql_next(runs); age++) {
        sqlite3_bind_int64(times, 1, sqlite3_column_int64(runs, 0));
        while (sql_next(times)) {
            const char *name = sql_text(times, 0);
            Pair *pair = name ? pairs_find(classes, name) : NULL;
            if (pair)
                pair->earlier_ns[age] += sqlite3_column_int64(times, 1);
        }
        ok = sqlite3_reset(times) == SQLITE_OK;
    }
    ok &= sql_finish(runs);
    return sql_finish(times) && ok;
}
