#include "admin/routes/run_start.h"

#include "admin/store/sql.h"
#include "admin/supervisor/stages.h"
#include "admin/supervisor/start_profile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

RunStart run_start_open(Supervisor *supervisor, Run *run, int64_t id)
{
    RunStart start = {.id = id};
    if (!run)
        return start;
    stages_collect(supervisor, run);
    start.is_alive = run->stage == STAGE_ALIVE;
    if (run->stage < STAGE_ALIVE)
        start.waited_ns = MAX(clock_now_ns() - run->requested_ns, 1);
    start.queued_ns = run->stage == STAGE_WAITING ? start.waited_ns : run->queued_ns;
    if (start_profile_is_in_vm(run)) {
        run_pin(run);
        start.pinned = run;
    }
    return start;
}

void run_start_close(RunStart *start)
{
    if (start->pinned)
        run_unpin(start->pinned);
    account_free(&start->account);
    spans_free(&start->spans);
    profile_free(&start->profile);
    free(start->log);
}

static bool select_profile(sqlite3 *db, int64_t id, ProfileRow *row)
{
    sqlite3_stmt *rows =
        sql_prepare(db, "SELECT * FROM profiles WHERE isolate_id = %lld", (long long)id);
    bool ok = true;
    if (sql_next(rows)) {
        table_read_row(TABLE_PROFILES, rows, row);
        char *copy = malloc(row->data.size + 1);
        ok = copy != NULL;
        row->data.data =
            copy && row->data.size ? memcpy(copy, row->data.data, row->data.size) : copy;
    }
    return sql_finish(rows) && ok;
}

static bool select_readiness(sqlite3 *db, RunStart *start, int64_t *ready_ns)
{
    sqlite3_stmt *rows = sql_prepare(db,
                                     "SELECT ready_ns, ready_thread, unixepoch(created_at), "
                                     "iif(restored, coalesce(startup_ns, 1 << 62), 0)"
                                     " FROM isolates WHERE id = %lld",
                                     (long long)start->id);
    if (sql_next(rows)) {
        *ready_ns = sql_optional(rows, 0);
        start->ready_thread = (uint32_t)sqlite3_column_int64(rows, 1);
        start->requested_epoch_ns = sqlite3_column_int64(rows, 2) * NS_PER_SECOND;
        start->resumed_ns = sqlite3_column_int64(rows, 3);
    }
    return sql_finish(rows);
}

/* A run's first thread is the last that matters. */
static int64_t end_of_run(const Profile *profile, int64_t launch_ns)
{
    size_t count = profile->thread_count ? profile->threads->sample_count : 0;
    return count ? profile->samples[count - 1].end_ns : launch_ns;
}

static void find_end(RunStart *start, const ProfileRow *row, bool is_stored, int64_t ready_ns)
{
    Profile *profile = &start->profile;
    int64_t end_ns = profile->end_ns;
    if (ready_ns != ATOLL_NEVER && ready_ns <= end_ns) {
        start->end = START_READY;
        end_ns = ready_ns;
    } else if (row->has_ended && !profile->is_cut) {
        start->end = START_ENDED;
        end_ns = end_of_run(profile, row->launch_ns);
    } else {
        start->end = is_stored || profile->is_cut ? START_CUT : START_GOES_ON;
    }
    profile_clip(profile, 0, end_ns);
}

bool run_start_read(ApiCall *call, RunStart *start, bool keeps_lines)
{
    ProfileRow row = start->pinned ? start_profile_read(start->pinned) : (ProfileRow){0};
    bool is_stored = !row.data.data && !start->waited_ns;
    start->log = (char *)row.data.data;
    ReadScope scopes[] = {{TABLE_ISOLATES, start->id}, {TABLE_PROFILES, start->id}};
    StoreReader *reader = call_read(call, scopes, sizeof scopes / sizeof *scopes);
    if (!reader)
        return false;
    int64_t ready_ns = ATOLL_NEVER;
    bool ok = select_readiness(reader_db(reader), start, &ready_ns) &&
              (!is_stored || select_profile(reader_db(reader), start->id, &row));
    start->log = (char *)row.data.data;
    call_end_read(call, reader, ok);
    start->has_profile = start->log || start->waited_ns;
    if (!ok || !start->has_profile)
        return ok;

    start->launch_ns = start->waited_ns ? start->waited_ns : row.launch_ns;
    start->queued_ns = start->waited_ns ? start->queued_ns : row.queued_ns;
    ProfileSource source = {start->log ? start->log : "", row.data.size, row.launch_ns,
                            keeps_lines};
    if (!profile_read(&start->profile, source)) {
        reply_json(call, 503, NULL);
        return false;
    }
    start->profile.end_ns = MAX(start->profile.end_ns, start->launch_ns);
    find_end(start, &row, is_stored, ready_ns);
    return true;
}

bool run_start_require(ApiCall *call, RunStart *start, bool keeps_lines)
{
    return run_start_read(call, start, keeps_lines) &&
           (start->has_profile ||
            reply_problem(
                call, 404,
                "isolate %lld has no profile of its start: it never ran, ran with "
                "-Xrecords:off or under an older Atoll, or the profile could not be stored",
                (long long)start->id));
}

bool run_start_account(ApiCall *call, RunStart *start)
{
    StoreReader *reader = call_read(call, &(ReadScope){TABLE_CLASSES, start->id}, 1);
    if (!reader)
        return false;
    SpanQuery query = {start->id, start->launch_ns, start->profile.end_ns, start->is_alive};
    bool ok = spans_read(&start->spans, reader_db(reader), query);
    call_end_read(call, reader, ok);
    bool is_ready = start->end == START_READY;
    PathEnd end = {is_ready ? start->ready_thread : 0, is_ready};
    StartPrelude prelude = {start->queued_ns, start->launch_ns, start->resumed_ns};
    if (ok && !account_make(&start->account, &start->profile, &start->spans, end, prelude))
        reply_json(call, 503, NULL);
    return !call->status;
}
