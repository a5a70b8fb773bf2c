#include "admin/routes/inspect.h"

#include "admin/routes/classes.h"
#include "admin/routes/download.h"
#include "admin/routes/isolates.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"

#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct {
    Run *pinned;
    /* Runs on a worker. Leaves the call unanswered if the VM cannot pause the isolate. */
    CallStep *look;
    bool is_done; /* Set by a look that leaves the answer to the loop. */
    int file;     /* What such a look has written. */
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
    json_gather(&gathered->items, item);
}

static void collect(ApiCall *call)
{
    AtollCollection result;
    if (!guest_collect(call->run->guest, PATIENCE_NS, &result))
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
    AtollHibernation outcome = guest_hibernate(call->run->guest, PATIENCE_NS, &error);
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
    gather(threads, json_pack("{sI so so sb sb so sI so so so so so}", "id", (json_int_t)thread->id,
                              "name", json_text(thread->name), "state", json_text(thread->state),
                              "daemon", thread->daemon, "virtual", thread->is_virtual, "carrier_id",
                              thread->carrier_id == ATOLL_NEVER ? json_null()
                                                                : json_integer(thread->carrier_id),
                              "left_out", (json_int_t)thread->left_out, "waiting_for", waiting_for,
                              "monitors", strings_json(thread->monitors), "initializing",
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
    if (guest_threads(call->run->guest, PATIENCE_NS, take_thread, &threads))
        reply_page(call, json_incref(threads.items), find_deadlocks(threads.items));
    json_decref(threads.items);
}

void route_threads(ApiCall *call)
{
    pause_for(call, LANE_INSPECT, dump_threads, reply_not_running);
}

/* ---- The heap ---- */

static json_t *retainers_json(const AtollHeap *heap)
{
    Gathered list = {json_array()};
    for (size_t i = 0; i < heap->retainer_count; i++) {
        const AtollRetainer *each = &heap->retainers[i];
        gather(&list,
               json_pack("{so so sI sI so}", "name", json_text(each->type->class_name), "loader",
                         json_text(each->type->loader), "size_bytes", (json_int_t)each->size_bytes,
                         "retained_bytes", (json_int_t)each->retained_bytes, "path",
                         strings_json(each->path)));
    }
    return list.items;
}

static void reply_heap(void *call, const AtollHeap *heap)
{
    Gathered classes = {json_array()};
    json_int_t total_bytes = 0;
    for (const AtollHeapEntry *entry = heap->classes; entry < heap->classes + heap->class_count;
         entry++) {
        total_bytes += (json_int_t)entry->size_bytes;
        gather(&classes,
               json_pack("{so so sI sI so}", "name", json_text(entry->class_name), "loader",
                         json_text(entry->loader), "instances", (json_int_t)entry->instances,
                         "size_bytes", (json_int_t)entry->size_bytes, "retained_bytes",
                         json_optional(entry->retained_bytes)));
    }
    reply_page(call, classes.items,
               json_pack("{sI so so so sI}", "size_bytes", total_bytes, "retained_bytes",
                         json_optional(heap->retained_bytes), "retainers", retainers_json(heap),
                         "retained_error", json_text(heap->refusal), "pause_ns",
                         (json_int_t)heap->pause_ns));
}

static void count_heap(ApiCall *call)
{
    Page page;
    bool finds_retainers = true;
    if (query_page(call, &page) && query_flag(call, "retained", &finds_retainers))
        guest_heap(call->run->guest, PATIENCE_NS, finds_retainers, &call->abandoned, reply_heap,
                   call);
}

/* Dumps share a disk with the database, for which the reserve is left. A dump is from one to three
 * times the size of the live objects, and has the JDK's classes besides. */
enum {
    MAX_OPEN_DUMPS = 4,
    DUMP_RESERVE_MIB = 256,
    DUMP_BASE_MIB = 8,
    DUMP_GROWTH = 2,
    MIB_SHIFT = 20
};

/* How many bytes a dump may take. If it is unlikely to fit, answers and returns 0. */
static uint64_t room_for_dump(ApiCall *call)
{
    struct statvfs disk;
    if (statvfs(call->supervisor->dir->root.text, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    AtollStatus status;
    guest_status(call->run->guest, &status);
    unsigned long long free_mib = (uint64_t)disk.f_bavail * disk.f_frsize >> MIB_SHIFT;
    unsigned long long dump_mib =
        DUMP_BASE_MIB + (DUMP_GROWTH * status.heap_used_bytes >> MIB_SHIFT);
    if (free_mib >= dump_mib + DUMP_RESERVE_MIB)
        return (free_mib - DUMP_RESERVE_MIB) << MIB_SHIFT;
    reply_problem(call, 507,
                  "a dump of isolate %s needs about %llu MiB, and the data directory's disk has "
                  "%llu MiB free, of which %d are kept for the database",
                  call->run->id_text, dump_mib, free_mib, DUMP_RESERVE_MIB);
    return 0;
}

/* The dump goes through a file, so that the pause is as long as the disk needs, not the client. */
static void dump_heap(ApiCall *call)
{
    Inspection *inspection = call->state;
    uint64_t room = room_for_dump(call);
    if (!room)
        return;
    int fd = data_dir_open_scratch(call->supervisor->dir);
    int error = fd < 0 ? errno : 0;
    bool was_tried = fd < 0 || guest_dump_heap(call->run->guest, PATIENCE_NS, fd, room,
                                               &call->abandoned, &error);
    inspection->file = fd;
    inspection->is_done = was_tried && !error;
    if (fd >= 0 && !inspection->is_done)
        close(fd);
    if (error == ECANCELED)
        reply_not_running(call);
    else if (was_tried && error)
        reply_problem(call, error == ENOMEM || error == EMFILE ? 503 : 507,
                      "cannot write the dump of isolate %s to the data directory: %s",
                      call->run->id_text, strerror(error));
}

static void name_dump(ApiCall *call)
{
    char disposition[64];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"isolate-%lld.hprof\"",
             (long long)call->run->row.id);
    call_header(call, "Content-Disposition", disposition);
}

static void send_dump(ApiCall *call)
{
    const Inspection *inspection = call->state;
    if (!inspection || !inspection->is_done) {
        reply_not_running(call);
        return;
    }
    name_dump(call);
    download_send(call, inspection->file);
}

static void ask_for_dump(ApiCall *call)
{
    if (call->role != ROLE_ADMIN) {
        reply_problem(call, 403,
                      "a heap dump holds the program's secrets, so it needs admin.token");
    } else if (call->run->stage != STAGE_ALIVE) {
        reply_not_running(call);
    } else if (!call_wants_body(call)) {
        name_dump(call);
        call_stream(call, DOWNLOAD_TYPE);
    } else if (call_take_place(call, &call->api->open_dumps, MAX_OPEN_DUMPS)) {
        pause_for(call, LANE_HEAP, dump_heap, send_dump);
    } else {
        reply_problem(call, 503, "%d heap dumps are being written or sent already", MAX_OPEN_DUMPS);
    }
}

void route_heap(ApiCall *call)
{
    enum { AS_JSON, AS_HPROF };
    int format = AS_JSON;
    if (!query_choice(call, "format", "json|hprof", &format))
        return;
    call_notice_hangup(call);
    if (format == AS_JSON)
        pause_for(call, LANE_HEAP, count_heap, reply_not_running);
    else
        ask_for_dump(call);
}

/* ---- Loaders ---- */

static json_t *loader_json(const char *name, const char *parent, const char *class_name,
                           int64_t classes, int64_t template_classes, int64_t metaspace_bytes)
{
    return json_pack("{so so so sI sI so}", "name", json_text(name), "parent", json_text(parent),
                     "class", json_text(class_name), "classes", (json_int_t)classes,
                     "template_classes", (json_int_t)template_classes, "metaspace_bytes",
                     json_optional(metaspace_bytes));
}

static void take_loader(void *loaders, const AtollLoader *loader)
{
    gather(loaders,
           loader_json(loader->label, loader->parent, loader->class_name, (int64_t)loader->classes,
                       (int64_t)loader->template_classes, (int64_t)loader->metaspace_bytes));
}

static void ask_for_loaders(ApiCall *call)
{
    Gathered loaders = {json_array()};
    if (guest_loaders(call->run->guest, PATIENCE_NS, take_loader, &loaders))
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
        "WITH own AS (SELECT loader, loader_parent, id, " CLASS_WAS_LOADED ", 0"
        "  FROM classes WHERE owner_id = %lld),"
        " seen (name, parent, position, defined, inherited) AS ("
        "  VALUES ('bootstrap', NULL, -3, 0, 0), ('platform', 'bootstrap', -2, 0, 0),"
        "   ('app', 'platform', -1, 0, 0)"
        "  UNION ALL SELECT loader, loader_parent, 0, 1, 1"
        "   FROM template_classes WHERE owner_id = %lld"
        "  UNION ALL SELECT * FROM own"
        "  UNION ALL SELECT loader_parent, NULL, id - 0.5, 0, 0 FROM own)"
        " SELECT name, max(parent), sum(defined), sum(inherited) FROM seen WHERE name IS NOT NULL"
        " GROUP BY name ORDER BY min(position)",
        (long long)call->row.id, (long long)call->row.template_id);
    Gathered loaders = {json_array()};
    while (sql_next(rows))
        gather(&loaders, loader_json(sql_text(rows, 0), sql_text(rows, 1), NULL,
                                     sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3),
                                     ATOLL_NEVER));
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
