#include "admin/routes/inspect.h"

#include "admin/routes/classes.h"
#include "admin/routes/isolates.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"

#include <stdlib.h>
#include <string.h>

/* How long to wait for an isolate to pause. A thread that waits for a page from a dead disk never
 * pauses, and must not tie up one of the few workers. */
enum { PATIENCE_SECONDS = 5 };
#define PATIENCE_NS (PATIENCE_SECONDS * NS_PER_SECOND)

typedef struct {
    Run *pinned;
    /* Runs on a worker. Leaves the call unanswered if the VM cannot pause the isolate. */
    CallStep *look;
    bool is_done; /* Set by a look that leaves the answer to the loop. */
} Inspection;

static void reply_not_running(ApiCall *call)
{
    reply_problem(call, 409, "isolate %s is not running", call->run->id_text);
}

static void unpin(void *state)
{
    run_unpin(((Inspection *)state)->pinned);
}

static void inspect(ApiCall *call)
{
    if (atomic_load(&call->abandoned))
        return;
    const Inspection *inspection = call->state;
    int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    inspection->look(call);
    if (!call->status && !inspection->is_done && clock_now_ns() >= deadline_ns)
        reply_problem(call, 503, "isolate %s did not pause within %d s", call->run->id_text,
                      PATIENCE_SECONDS);
}

/* if_unanswered runs on the loop, in place of look or after it. */
static void pause_for(ApiCall *call, Lane lane, CallStep *look, CallStep *if_unanswered)
{
    if (call->run->stage != STAGE_ALIVE) {
        if_unanswered(call);
        return;
    }
    Inspection *inspection = call_state(call, sizeof *inspection, unpin);
    if (!inspection)
        return;
    *inspection = (Inspection){call->run, look, .is_done = false};
    run_pin(call->run);
    call_work(call, lane, inspect, if_unanswered);
}

/* What a visitor has gathered. items is NULL once memory has run out. */
typedef struct {
    json_t *items;
} Gathered;

static void gather(Gathered *gathered, json_t *item)
{
    if (json_array_append_new(gathered->items, item) != 0) {
        json_decref(gathered->items);
        gathered->items = NULL;
    }
}

static void collect(ApiCall *call)
{
    AtollCollection result;
    if (!atoll_isolate_collect(call->run->vm, PATIENCE_NS, &result))
        return;
    reply_json(call, 200,
               json_pack("{sI sI sI sI}", "heap_before_bytes", (json_int_t)result.heap_before_bytes,
                         "heap_after_bytes", (json_int_t)result.heap_after_bytes, "pause_ns",
                         (json_int_t)result.pause_ns, "classes_unloaded",
                         (json_int_t)result.classes_unloaded));
}

void route_gc(ApiCall *call)
{
    pause_for(call, LANE_INSPECT, collect, reply_not_running);
}

/* ---- Hibernating ---- */

static void hibernate(ApiCall *call)
{
    Inspection *inspection = call->state;
    AtollError error = {""};
    AtollHibernation outcome = atoll_isolate_hibernate(call->run->vm, PATIENCE_NS, &error);
    inspection->is_done = outcome == ATOLL_HIBERNATED;
    if (outcome == ATOLL_NOT_WRITTEN)
        reply_problem(call, 507, "isolate %s stays in memory: %s", call->run->id_text,
                      error.message);
}

static void answer_hibernate(ApiCall *call)
{
    const Inspection *inspection = call->state;
    if (inspection && inspection->is_done)
        reply_run(call, 200);
    else
        reply_not_running(call);
}

void route_hibernate(ApiCall *call)
{
    pause_for(call, LANE_HIBERNATE, hibernate, answer_hibernate);
}

/* ---- Threads ---- */

static json_t *strings_json(AtollStrings strings)
{
    Gathered list = {json_array()};
    for (size_t i = 0; i < strings.count; i++)
        gather(&list, json_text(strings.items[i]));
    return list.items;
}

static json_t *stack_json(const AtollThread *thread)
{
    Gathered stack = {json_array()};
    for (const AtollFrame *frame = thread->frames; frame < thread->frames + thread->frame_count;
         frame++)
        gather(&stack, json_pack("{so so so so sb}", "class", json_text(frame->class_name),
                                 "method", json_text(frame->method), "file", json_text(frame->file),
                                 "line", frame->line < 0 ? json_null() : json_integer(frame->line),
                                 "native", frame->native));
    return stack.items;
}

static void take_thread(void *threads, const AtollThread *thread)
{
    json_t *waiting_for = json_null();
    if (thread->wait_kind)
        waiting_for = json_pack("{ss so so}", "kind", thread->wait_kind, "object",
                                json_text(thread->wait_object), "owner_id",
                                json_optional(thread->wait_owner_id));
    gather(threads, json_pack("{sI so so sb so so so so so}", "id", (json_int_t)thread->id, "name",
                              json_text(thread->name), "state", json_text(thread->state), "daemon",
                              thread->daemon, "waiting_for", waiting_for, "monitors",
                              strings_json(thread->monitors), "initializing",
                              strings_json(thread->initializing), "deadlock",
                              thread->deadlock ? json_integer(thread->deadlock) : json_null(),
                              "stack", stack_json(thread)));
}

static json_t *owner_name(const json_t *threads, const json_t *waiting_for)
{
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        if (json_equal(json_object_get(thread, "id"), json_object_get(waiting_for, "owner_id")))
            return json_object_get(thread, "name");
    }
    return NULL;
}

/* A cycle's kind is class_init if any of its threads waits for a class, and otherwise monitor. */
static json_t *find_deadlocks(const json_t *threads)
{
    json_t *by_number = json_object();
    Gathered deadlocks = {json_array()};
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        const json_t *waiting_for = json_object_get(thread, "waiting_for");
        json_int_t number = json_integer_value(json_object_get(thread, "deadlock"));
        if (number == 0)
            continue;
        char key[24];
        snprintf(key, sizeof key, "%lld", number);
        if (!json_object_get(by_number, key)) {
            json_object_set_new(
                by_number, key,
                json_pack("{sI ss s[]}", "id", number, "kind", "monitor", "threads"));
            gather(&deadlocks, json_incref(json_object_get(by_number, key)));
        }
        json_t *deadlock = json_object_get(by_number, key);
        json_t *kind = json_object_get(waiting_for, "kind");
        if (json_is_string(kind) && !strcmp(json_string_value(kind), "class_init"))
            json_object_set(deadlock, "kind", kind);
        json_array_append_new(json_object_get(deadlock, "threads"),
                              json_pack("{sO sO sO? sO?}", "id", json_object_get(thread, "id"),
                                        "name", json_object_get(thread, "name"), "waits_for",
                                        json_object_get(waiting_for, "object"), "held_by",
                                        owner_name(threads, waiting_for)));
    }
    json_decref(by_number);
    return json_pack("{so}", "deadlocks", deadlocks.items);
}

static void dump_threads(ApiCall *call)
{
    Gathered threads = {json_array()};
    if (atoll_isolate_threads(call->run->vm, PATIENCE_NS, take_thread, &threads))
        reply_page(call, json_incref(threads.items), find_deadlocks(threads.items));
    json_decref(threads.items);
}

void route_threads(ApiCall *call)
{
    pause_for(call, LANE_INSPECT, dump_threads, reply_not_running);
}

/* ---- The heap ---- */

static void take_heap_entry(void *entries, const AtollHeapEntry *entry)
{
    gather(entries, json_pack("{so so sI sI}", "name", json_text(entry->class_name), "loader",
                              json_text(entry->loader), "instances", (json_int_t)entry->instances,
                              "size_bytes", (json_int_t)entry->size_bytes));
}

static json_int_t size_of(const json_t *entry)
{
    return json_integer_value(json_object_get(entry, "size_bytes"));
}

static int largest_first(const void *a, const void *b)
{
    json_int_t first = size_of(*(json_t *const *)a);
    json_int_t second = size_of(*(json_t *const *)b);
    return (first < second) - (first > second);
}

static void reply_histogram(ApiCall *call, const json_t *entries)
{
    size_t count = json_array_size(entries);
    json_t **order = entries ? calloc(count + 1, sizeof(json_t *)) : NULL;
    if (!order) {
        reply_json(call, 503, NULL);
        return;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = json_array_get(entries, i);
    qsort(order, count, sizeof(json_t *), largest_first);
    Gathered sorted = {json_array()};
    json_int_t total_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        total_bytes += size_of(order[i]);
        gather(&sorted, json_incref(order[i]));
    }
    free(order);
    reply_page(call, sorted.items, json_pack("{sI}", "size_bytes", total_bytes));
}

static void count_heap(ApiCall *call)
{
    Gathered entries = {json_array()};
    if (atoll_isolate_heap(call->run->vm, PATIENCE_NS, take_heap_entry, &entries))
        reply_histogram(call, entries.items);
    json_decref(entries.items);
}

void route_heap(ApiCall *call)
{
    pause_for(call, LANE_INSPECT, count_heap, reply_not_running);
}

/* ---- Loaders ---- */

static json_t *loader_json(const char *name, const char *parent, const char *class_name,
                           int64_t classes, int64_t metaspace_bytes)
{
    return json_pack("{so so so sI so}", "name", json_text(name), "parent", json_text(parent),
                     "class", json_text(class_name), "classes", (json_int_t)classes,
                     "metaspace_bytes", json_optional(metaspace_bytes));
}

static void take_loader(void *loaders, const AtollLoader *loader)
{
    gather(loaders, loader_json(loader->label, loader->parent, loader->class_name,
                                (int64_t)loader->classes, (int64_t)loader->metaspace_bytes));
}

static void ask_for_loaders(ApiCall *call)
{
    Gathered loaders = {json_array()};
    if (atoll_isolate_loaders(call->run->vm, PATIENCE_NS, take_loader, &loaders))
        reply_page(call, json_incref(loaders.items), NULL);
    json_decref(loaders.items);
}

/* Every isolate has the three built-in loaders. Any other loader is known from the records of its
 * classes, or of its child loaders' classes. */
static void derive_loaders(ApiCall *call)
{
    StoreReader *reader = read_classes(call);
    if (!reader)
        return;
    sqlite3_stmt *rows = sql_prepare(
        reader_db(reader),
        "WITH own AS (SELECT loader, loader_parent, id, error IS NULL OR size_bytes > 0 AS defined "
        "FROM classes WHERE owner_id = %lld),"
        " seen (name, parent, position, defined) AS ("
        "  VALUES ('bootstrap', NULL, -3, 0), ('platform', 'bootstrap', -2, 0), ('app', "
        "'platform', -1, 0)"
        "  UNION ALL SELECT loader, loader_parent, 0, 1 FROM template_classes WHERE owner_id = %lld"
        "  UNION ALL SELECT * FROM own"
        "  UNION ALL SELECT loader_parent, NULL, id - 0.5, 0 FROM own)"
        " SELECT name, max(parent), total(defined) FROM seen WHERE name IS NOT NULL"
        " GROUP BY name ORDER BY min(position)",
        (long long)call->row.id, (long long)call->row.template_id);
    Gathered loaders = {json_array()};
    while (sql_next(rows))
        gather(&loaders, loader_json(sql_text(rows, 0), sql_text(rows, 1), NULL,
                                     sqlite3_column_int64(rows, 2), ATOLL_NEVER));
    reply_page(call, loaders.items, NULL);
    call_end_read(call, reader, sql_finish(rows));
}

static void loaders_from_history(ApiCall *call)
{
    query_history(call, LANE_EXPORT, derive_loaders);
}

void route_loaders(ApiCall *call)
{
    pause_for(call, LANE_INSPECT, ask_for_loaders, loaders_from_history);
}
