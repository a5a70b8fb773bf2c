#include "admin/routes/stats.h"

#include "admin/routes/classes.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/stages.h"

#include <stdlib.h>
#include <string.h>

/* In the order of the choices for the parameter `by`. The second key, the package, cuts a name at
 * its last dot. */
static const char *const group_keys[] = {
    STABLE_NAME,
    "rtrim(rtrim(name, replace(name, '.', '')), '.')",
    CLASS_PLACE,
};

enum { BY_SOURCE = 2 };
enum { ORDER_DESCENDING, ORDER_ASCENDING };

/* In the order of the choices for `sort`, of which one more is the name. */
enum { FIGURE_MEDIAN, FIGURE_P95, FIGURE_MAX, FIGURE_COUNT, FIGURES };

typedef struct Group Group;
struct Group {
    MapNode node;
    Group *next;
    int64_t *samples;
    size_t count;
    size_t capacity;
    int64_t last_run; /* The run that the newest sample belongs to. */
    int64_t figures[FIGURES];
    int64_t rank; /* The figure that is sorted by. */
    char key[];
};

typedef struct {
    Page page;
    int by;
    int sort;
    int order;
    const char *field;
    int64_t since_ns;
    int64_t runs;
    Map by_key;
    Group *groups;
} Stats;

static Group *group_for(Stats *stats, const char *key)
{
    MapNode *node = map_find(&stats->by_key, key);
    if (node)
        return CONTAINER_OF(node, Group, node);
    size_t size = strlen(key) + 1;
    Group *group = calloc(1, sizeof *group + size);
    if (!group)
        return NULL;
    memcpy(group->key, key, size);
    map_add(&stats->by_key, &group->node, group->key);
    group->next = stats->groups;
    stats->groups = group;
    return group;
}

static bool add_time(Stats *stats, const char *key, int64_t run, int64_t ns)
{
    Group *group = group_for(stats, key ? key : "");
    if (!group)
        return false;
    if (group->count > 0 && group->last_run == run) {
        group->samples[group->count - 1] += ns;
        return true;
    }
    if (group->count == group->capacity) {
        size_t capacity = group->capacity ? group->capacity * 2 : 4;
        int64_t *samples = reallocarray(group->samples, capacity, sizeof *samples);
        if (!samples)
            return false;
        group->samples = samples;
        group->capacity = capacity;
    }
    group->samples[group->count++] = ns;
    group->last_run = run;
    return true;
}

static bool gather_samples(const ApiCall *call, sqlite3 *db, Stats *stats)
{
    const char *name = query_text(call, "name");
    const char *part = query_text(call, "q");
    const char *key = group_keys[stats->by];
    sqlite3_stmt *runs =
        sql_prepare(db,
                    name ? "SELECT id FROM isolates WHERE created_at >= %Q AND name = %Q"
                         : "SELECT id FROM isolates WHERE created_at >= %Q",
                    timestamp_at(stats->since_ns).text, name);
    const char *searched =
        stats->by == BY_SOURCE ? CLASS_PLACE " || ' ' || decoded(" CLASS_PLACE ")" : key;
    sqlite3_stmt *times = sql_prepare(db,
                                      "SELECT %s, %s FROM classes WHERE owner_id = ? AND %s IS NOT "
                                      "NULL AND (%Q IS NULL OR instr(lower(%s), lower(%Q)))",
                                      key, stats->field, stats->field, part, searched, part);
    bool ok = times != NULL;
    while (ok && !atomic_load(&call->abandoned) && sql_next(runs)) {
        int64_t run = sqlite3_column_int64(runs, 0);
        stats->runs++;
        sqlite3_bind_int64(times, 1, run);
        while (ok && sql_next(times))
            ok = add_time(stats, sql_text(times, 0), run, sqlite3_column_int64(times, 1));
        ok &= sqlite3_reset(times) == SQLITE_OK;
    }
    ok &= sql_finish(runs);
    return sql_finish(times) && ok;
}

static int ascending(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int by_rank(const void *a, const void *b)
{
    const Group *first = *(Group *const *)a;
    const Group *second = *(Group *const *)b;
    int order = ascending(&second->rank, &first->rank);
    return order ? order : strcmp(first->key, second->key);
}

/* The 95th percentile is by nearest rank. */
static void summarize(Group *group, int sort)
{
    const int64_t *samples = group->samples;
    size_t count = group->count;
    qsort(group->samples, count, sizeof *samples, ascending);
    group->figures[FIGURE_MEDIAN] = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    group->figures[FIGURE_P95] = samples[(count * 95 + 99) / 100 - 1];
    group->figures[FIGURE_MAX] = samples[count - 1];
    group->figures[FIGURE_COUNT] = (int64_t)count;
    group->rank = sort < FIGURES ? group->figures[sort] : 0;
}

static void reply_stats(ApiCall *call, Stats *stats)
{
    size_t count = 0;
    Group **order = calloc(stats->by_key.table.count + 1, sizeof(Group *));
    if (!order) {
        reply_json(call, 503, NULL);
        return;
    }
    for (Group *group = stats->groups; group; group = group->next) {
        summarize(group, stats->sort);
        order[count++] = group;
    }
    qsort(order, count, sizeof(Group *), by_rank);

    /* by_rank puts figures in descending order, and names in ascending. */
    bool is_reversed = (stats->order == ORDER_ASCENDING) == (stats->sort < FIGURES);
    List list = list_begin(call);
    for (size_t i = (size_t)stats->page.cursor; i < count && list.count < stats->page.limit; i++) {
        const Group *group = order[is_reversed ? count - 1 - i : i];
        const int64_t *figures = group->figures;
        list_add(&list, json_pack("{so sI sI sI sI}", "name", json_text(group->key), "count",
                                  (json_int_t)figures[FIGURE_COUNT], "median_ns",
                                  (json_int_t)figures[FIGURE_MEDIAN], "p95_ns",
                                  (json_int_t)figures[FIGURE_P95], "max_ns",
                                  (json_int_t)figures[FIGURE_MAX]));
    }
    list_end(&list, (int64_t)count, page_next(&stats->page, (int64_t)count),
             json_pack("{ss sI}", "field", stats->field, "runs", (json_int_t)stats->runs));
    free(order);
}

bool query_time_field(ApiCall *call, const char **field)
{
    const char *name = query_text(call, "field");
    const StoreColumn *column = table_column(TABLE_CLASSES, name ? name : "self_ns");
    if (!column || !strstr(column->name, "_ns"))
        return reply_problem(call, 400, "field: '%s' is not one of a class record's durations",
                             name);
    *field = column->name;
    return true;
}

static void compute_stats(ApiCall *call)
{
    static const ReadScope scopes[] = {{TABLE_ISOLATES, EVERY_OWNER}, {TABLE_CLASSES, EVERY_OWNER}};
    Stats stats = {0};
    if (!query_page(call, &stats.page) ||
        !query_choice(call, "by", "class|package|source", &stats.by) ||
        !query_choice(call, "sort", "median_ns|p95_ns|max_ns|count|name", &stats.sort) ||
        !query_choice(call, "order", "desc|asc", &stats.order) ||
        !query_time_field(call, &stats.field))
        return;
    StoreReader *reader = call_read(call, scopes, sizeof scopes / sizeof *scopes);
    if (!reader)
        return;
    sqlite3 *db = reader_db(reader);
    call_end_read(call, reader,
                  query_since(call, db, &stats.since_ns) && gather_samples(call, db, &stats));
    if (!call->status)
        reply_stats(call, &stats);

    for (Group *group; (group = stats.groups);) {
        stats.groups = group->next;
        free(group->samples);
        free(group);
    }
    map_free(&stats.by_key);
}

void route_class_stats(ApiCall *call)
{
    stages_collect_all(call->supervisor);
    call_notice_hangup(call);
    call_work(call, LANE_STATS, compute_stats, NULL);
}
