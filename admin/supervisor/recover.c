#include "admin/supervisor/recover.h"

#include "admin/store/database.h"
#include "admin/store/reader.h"
#include "admin/store/sql.h"
#include "admin/supervisor/disposal.h"
#include "admin/supervisor/folders.h"
#include "admin/supervisor/program.h"
#include "admin/supervisor/quarantine.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/trial.h"
#include "admin/support/error.h"
#include "admin/support/mark.h"

#include <stdlib.h>
#include <string.h>

/* Declared programs are not restarted from their stored spec: declared_apply starts them from the
 * current config file. */
static bool recover_run(Supervisor *supervisor, const RunRow *row, bool is_changed,
                        AtollError *error)
{
    if (row->current && !folders_upgrade(supervisor->dir, row, error))
        return false;
    Run *run = run_new(row);
    if (!run)
        return error_set(error, "out of memory");
    if (!row->current || row->command ||
        (row->name ? !!registry_find(supervisor, row->name) : !row->supervised)) {
        registry_retire(supervisor, run);
        registry_save(supervisor, run);
        if (!row->name || (row->command && row->current))
            disposal_release(supervisor, run, row->current ? RELEASE_PROGRAM : RELEASE_RUN);
        run_release(run);
        return true;
    }
    run->unloading = row->declared || (run->state == STATE_UNLOADED && !row->supervised);
    run->is_stored = true;
    program_register(supervisor, run);
    if (is_changed)
        registry_save(supervisor, run);
    if (mark_is_set(supervisor->dir, MARK_UNLOADED, row->program_id))
        program_unload(supervisor, run, 0);
    return true;
}

/* A program in quarantine is not started in the server's process, so one that was there is new to
 * it. */
static bool has_crashed_server(const Supervisor *supervisor, const RunRow *row)
{
    json_t *spec = row->pid != ATOLL_NEVER && !row->cell ? spec_parse(row->spec) : NULL;
    bool has_crashed = spec && quarantine_holds(supervisor->dir, quarantine_fingerprint(spec));
    json_decref(spec);
    return has_crashed;
}

static bool read_runs(Supervisor *supervisor, sqlite3 *db, AtollError *error)
{
    sqlite3_stmt *rows = sql_prepare(
        db, "SELECT *, CASE WHEN state IN ('starting', 'running')"
            "  THEN (SELECT count(*) FROM main.classes WHERE owner_id = i.id"
            "   AND " CLASS_WAS_LOADED ") END"
            " FROM main.isolates i WHERE id IN (SELECT id FROM main.isolates WHERE current = 1"
            "  UNION SELECT id FROM main.isolates WHERE state IN ('starting', 'running'))"
            " ORDER BY id");
    Timestamp now = timestamp_ago(0);
    bool ok = true;
    while (ok && sql_next(rows)) {
        RunRow row;
        table_read_row(TABLE_ISOLATES, rows, &row);
        int64_t classes = sql_optional(rows, tables[TABLE_ISOLATES].column_count);
        bool was_alive = classes != ATOLL_NEVER;
        if (was_alive) {
            row.state = state_names[STATE_FAILED];
            row.reason = has_crashed_server(supervisor, &row)
                             ? "its program has crashed the server, and will run in a cell"
                             : "the server ended while it was running";
            row.ended_at = now.text;
            run_row_clear_holdings(&row);
            row.classes_loaded = classes;
        }
        bool has_passed = row.fallback && mark_is_set(supervisor->dir, MARK_PASSED, row.id);
        if (has_passed)
            row.fallback = NULL;
        ok = recover_run(supervisor, &row, was_alive || has_passed, error);
    }
    if (sql_finish(rows))
        return ok;
    AtollError cause;
    database_fail(db, &cause);
    return error_set(error, "cannot read the database %s: %s",
                     data_dir_path(supervisor->dir, DATABASE_FILE).text, cause.message);
}

/* A version whose trial the last server did not see out has not shown that it works. Returns
 * whether the run has been rolled back. */
static bool undo_trial(Run *run)
{
    Fallback fallback;
    bool is_due = fallback_read(&run->row, &fallback) && !fallback.is_routine &&
                  spec_restart_policy(fallback.spec) != RESTART_NEVER;
    json_decref(fallback.whole);
    if (!is_due)
        return false;
    run->row.rolled_back = true;
    free(run->row.last_error);
    run->row.last_error = strdup("the server ended during its trial");
    trial_roll_back(run);
    return true;
}

bool recover_runs(Supervisor *supervisor, AtollError *error)
{
    StoreReader *reader = reader_begin(supervisor->store, NULL, 0, NULL);
    if (!reader)
        return error_set(error, "out of memory");
    bool ok = read_runs(supervisor, reader_db(reader), error);
    if (ok)
        disposal_sweep(supervisor, reader_db(reader));
    reader_end(reader);

    /* The restarted runs join the end of the list and are the only ones that have not ended, so the
     * loop stops at the first of them. */
    Run *run = TAILQ_FIRST(&supervisor->runs);
    for (Run *next; ok && run && run->stage == STAGE_ENDED; run = next) {
        next = TAILQ_NEXT(run, link);
        if (!run->row.declared && !undo_trial(run) && run->row.supervised)
            program_restart(run);
    }
    return ok;
}
