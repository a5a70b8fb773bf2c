#include "admin/routes/compare.h"

#include "admin/routes/classes.h"
#include "admin/routes/query.h"
#include "admin/routes/stats.h"
#include "admin/store/sql.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/stages.h"

#include <inttypes.h>

/* Smaller changes are mostly noise. */
enum { DEFAULT_MIN_DELTA_NS = 100000 };

enum { RUN_A, RUN_B, RUN_COUNT };
enum { CHANGE_ADDED, CHANGE_DROPPED, CHANGE_SLOWER, CHANGE_FASTER, CHANGE_NONE };

static const char *const run_names[RUN_COUNT] = {"a", "b"};
static const char *const change_names[CHANGE_NONE] = {"added", "dropped", "slower", "faster"};

typedef struct {
    int64_t ids[RUN_COUNT];
    Page page;
    int64_t min_delta_ns;
    const char *field;
} Comparison;

/* NULL, with the call answered unless the database failed, if there is no such run. */
static json_t *describe_run(ApiCall *call, sqlite3 *db, long long id)
{
    const Comparison *comparison = call->state;
    sqlite3_stmt *rows = sql_prepare(db,
                                     "SELECT name, startup_ns, classes, total FROM isolates,"
                                     " (SELECT count(*) AS classes, coalesce(sum(%s), 0) AS total "
                                     "FROM classes WHERE owner_id = %lld) WHERE id = %lld",
                                     comparison->field, id, id);
    json_t *run = NULL;
    bool found = sql_next(rows);
    if (found)
        run = json_pack("{so so so sI sI}", "id", json_sprintf("%lld", id), "name",
                        json_text(sql_text(rows, 0)), "startup_ns",
                        json_optional(sql_optional(rows, 1)), "classes",
                        sqlite3_column_int64(rows, 2), "total_ns", sqlite3_column_int64(rows, 3));
    if (sql_finish(rows) && !found)
        reply_problem(call, 404, "no isolate has the id %lld", id);
    return run;
}

static int classify(int64_t a_ns, int64_t b_ns, int64_t min_delta_ns)
{
    if (a_ns == ATOLL_NEVER || b_ns == ATOLL_NEVER)
        return a_ns == ATOLL_NEVER ? CHANGE_ADDED : CHANGE_DROPPED;
    if (a_ns != b_ns && imaxabs(b_ns - a_ns) >= min_delta_ns)
        return b_ns > a_ns ? CHANGE_SLOWER : CHANGE_FASTER;
    return CHANGE_NONE;
}

/* Classes match by name alone, because a custom loader's label may differ from run to run. */
static bool add_changes(const Comparison *comparison, sqlite3 *db, json_t *result)
{
    sqlite3_stmt *rows = sql_prepare(
        db,
        "SELECT class, sum(a), sum(b), coalesce(sum(b), 0) - coalesce(sum(a), 0) AS delta FROM ("
        " SELECT " STABLE_NAME " AS class, coalesce(%s, 0) AS a, NULL AS b"
        " FROM classes WHERE owner_id = %lld UNION ALL"
        " SELECT " STABLE_NAME ", NULL, coalesce(%s, 0) FROM classes WHERE owner_id = %lld)"
        " GROUP BY class ORDER BY abs(delta) DESC, class",
        comparison->field, (long long)comparison->ids[RUN_A], comparison->field,
        (long long)comparison->ids[RUN_B]);
    int64_t counts[CHANGE_NONE] = {0};
    int failures = 0;
    while (sql_next(rows)) {
        int64_t a_ns = sql_optional(rows, 1);
        int64_t b_ns = sql_optional(rows, 2);
        int change = classify(a_ns, b_ns, comparison->min_delta_ns);
        if (change != CHANGE_NONE && counts[change]++ < comparison->page.limit)
            failures |= json_array_append_new(
                json_object_get(result, change_names[change]),
                json_pack("{so so so sI}", "name", json_text(sql_text(rows, 0)), "a_ns",
                          json_optional(a_ns), "b_ns", json_optional(b_ns), "delta_ns",
                          sqlite3_column_int64(rows, 3)));
    }
    for (int change = 0; change < CHANGE_NONE; change++)
        failures |= json_object_set_new(json_object_get(result, "counts"), change_names[change],
                                        json_integer(counts[change]));
    return sql_finish(rows) && !failures;
}

static void compare(ApiCall *call)
{
    const Comparison *comparison = call->state;
    const int64_t *ids = comparison->ids;
    ReadScope scopes[] = {{TABLE_ISOLATES, ids[RUN_A]},
                          {TABLE_ISOLATES, ids[RUN_B]},
                          {TABLE_CLASSES, ids[RUN_A]},
                          {TABLE_CLASSES, ids[RUN_B]}};
    StoreReader *reader = call_read(call, scopes, sizeof scopes / sizeof *scopes);
    if (!reader)
        return;
    sqlite3 *db = reader_db(reader);
    json_t *result =
        json_pack("{ss so so s{} s[] s[] s[] s[]}", "field", comparison->field, "a",
                  describe_run(call, db, ids[RUN_A]), "b", describe_run(call, db, ids[RUN_B]),
                  "counts", "added", "dropped", "slower", "faster");
    bool ok = result && add_changes(comparison, db, result);
    if (ok)
        reply_json(call, 200, json_incref(result));
    json_decref(result);
    call_end_read(call, reader, ok);
}

static bool find_compared(ApiCall *call, const char *parameter, int64_t *id)
{
    const char *text = query_text(call, parameter);
    if (!text)
        return reply_problem(call, 400, "%s: give the id or name of an isolate", parameter);
    Run *run = registry_find(call->supervisor, text);
    if (!run)
        return unit_parse(UNIT_COUNT, text, id) ||
               reply_problem(call, 404, "no isolate is named '%s'", text);
    stages_collect(call->supervisor, run);
    *id = run->row.id;
    return true;
}

void route_compare(ApiCall *call)
{
    Comparison *comparison = call_state(call, sizeof *comparison, NULL);
    if (!comparison)
        return;
    comparison->min_delta_ns = DEFAULT_MIN_DELTA_NS;
    bool ok = query_page(call, &comparison->page) && query_time_field(call, &comparison->field) &&
              query_number(call, "min_delta_ns", UNIT_COUNT, &comparison->min_delta_ns);
    for (int run = 0; ok && run < RUN_COUNT; run++)
        ok = find_compared(call, run_names[run], &comparison->ids[run]);
    if (ok)
        call_work(call, LANE_EXPORT, compare, NULL);
}
