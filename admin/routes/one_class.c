#include "admin/routes/one_class.h"

#include "admin/profile/profile.h"
#include "admin/routes/classes.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "base/out_bytes.h"

#include <string.h>

/* Of supertypes that are loaded or initialised for one another. */
enum { MOST_NESTED = 1000 };

typedef struct {
    const ApiCall *call;
    sqlite3 *db;
    json_t *record;
    json_t *loaders; /* A set of the loaders that have a class of this name. */
    json_t *chain;
    int64_t load_stack;
    int64_t stack;
    int64_t
        for_id;   /* The class of the chain's last link was needed by this one, not by its code. */
    bool is_load; /* Else the chain is that of its initialisation. */
    Profile stacks;
    OutBytes log;
} ClassFinding;

static bool is_supertype_trigger(const char *trigger)
{
    return trigger && (!strcmp(trigger, "subclass") || !strcmp(trigger, "default_method"));
}

static void add_link(ClassFinding *finding, const AtollClassRecord *record)
{
    bool is_load = finding->is_load;
    json_array_append_new(
        finding->chain,
        json_pack("{so so so ss so so so}", "id", json_optional(record->id), "name",
                  json_text(record->name), "loader", json_text(record->loader), "phase",
                  is_load ? "load" : "init", "init_trigger",
                  json_text(is_load ? NULL : record->init_trigger), "triggered_by",
                  json_text(is_load ? record->loaded_by : record->triggered_by), "trigger_site",
                  json_text(is_load ? NULL : record->trigger_site)));
    finding->for_id = is_load                                      ? record->loaded_by_id
                      : is_supertype_trigger(record->init_trigger) ? record->triggered_by_id
                                                                   : ATOLL_NEVER;
}

/* A loader may have tried a name more than once. Prefers the latest record that did not fail. */
static bool find_class(ClassFinding *finding, TableId table, int64_t owner_id)
{
    const char *loader = query_text(finding->call, "loader");
    sqlite3_stmt *rows =
        sql_prepare(finding->db,
                    "SELECT * FROM %s WHERE owner_id = %lld AND name = %Q AND (%Q IS NULL OR "
                    "loader = %Q) ORDER BY state = 'failed', id DESC",
                    tables[table].name, (long long)owner_id, finding->call->name, loader, loader);
    while (sql_next(rows)) {
        ClassRow row;
        table_read_row(table, rows, &row);
        const AtollClassRecord *record = &row.record;
        json_object_set_new_nocheck(finding->loaders, record->loader ? record->loader : "",
                                    json_true());
        if (finding->record)
            continue;
        finding->record = table_row_json(table, &row);
        finding->is_load = !record->init_trigger;
        finding->load_stack = record->load_stack;
        finding->stack = finding->is_load ? record->load_stack : record->init_stack;
        add_link(finding, record);
    }
    return sql_finish(rows);
}

/* A piece that was lost ends the log, since what follows may name its entries. */
static bool read_stacks(ClassFinding *finding)
{
    sqlite3_stmt *rows = sql_prepare(
        finding->db, "SELECT position, data FROM stacks WHERE isolate_id = %lld ORDER BY position",
        (long long)finding->call->row.id);
    OutBytes *log = &finding->log;
    while (sql_next(rows) && sqlite3_column_int64(rows, 0) == (int64_t)log->size) {
        const void *data = sqlite3_column_blob(rows, 1);
        out_bytes_add(log, data, (size_t)sqlite3_column_bytes(rows, 1));
    }
    ProfileSource source = {log->data ? log->data : "", log->size, .keeps_lines = true};
    return sql_finish(rows) && !log->has_failed && profile_read(&finding->stacks, source);
}

static uint32_t stack_of(const ClassFinding *finding, int64_t logged)
{
    bool is_known = logged > 0 && logged < finding->stacks.logged_frame_count;
    return is_known ? finding->stacks.logged_frames[logged] : 0;
}

/* ---- The chain ---- */

/* The first frame from this one on that does more than pass a request on, or 0. */
static uint32_t skip_relays(const Profile *stacks, uint32_t frame)
{
    while (frame && stacks->methods[stacks->frames[frame].method].is_relay)
        frame = stacks->frames[frame].caller;
    return frame;
}

static const char *class_at(const Profile *stacks, uint32_t frame)
{
    return frame ? stacks->methods[stacks->frames[frame].method].class_name : NULL;
}

/* As a record's trigger_site. */
static json_t *site_json(const Profile *stacks, uint32_t frame)
{
    if (!frame)
        return json_null();
    const ProfileFrame *at = &stacks->frames[frame];
    const char *file = stacks->methods[at->method].file;
    char site[2 * sizeof(MethodName)];
    snprintf(site, sizeof site, at->line < 0 ? "%s(%s)" : "%s(%s:%d)",
             profile_method_name(stacks, at->method).text, *file ? file : "Unknown Source",
             at->line);
    return json_text(site);
}

/* Adds the classes for which the VM needed this one with no Java code between, such as a subclass
 * that it was loading. `caller` is the innermost class on the stack. */
static bool link_classes(ClassFinding *finding, const char *caller)
{
    sqlite3_stmt *rows =
        sql_prepare(finding->db, "SELECT * FROM classes WHERE owner_id = %lld AND id = ?",
                    (long long)finding->call->row.id);
    for (size_t count = 1; rows && finding->for_id != ATOLL_NEVER && count < MOST_NESTED; count++) {
        const char *needer = json_string_value(
            json_object_get(json_array_get(finding->chain, count - 1), "triggered_by"));
        sqlite3_reset(rows);
        sqlite3_bind_int64(rows, 1, finding->for_id);
        if (!needer || (finding->is_load && caller && !strcmp(needer, caller)) || !sql_next(rows))
            break;
        ClassRow row;
        table_read_row(TABLE_CLASSES, rows, &row);
        const AtollClassRecord *record = &row.record;
        if (!record->name || strcmp(record->name, needer) != 0)
            break;
        /* A class that was being verified may itself have been loaded long before. */
        bool was_loading =
            stack_of(finding, record->load_stack) == stack_of(finding, finding->stack);
        add_link(finding, record);
        if (finding->is_load && !was_loading) {
            json_t *link = json_array_get(finding->chain, count);
            json_object_set_new(link, "phase", json_string("link"));
            json_object_set_new(link, "triggered_by", json_text(caller));
            break;
        }
    }
    return sql_finish(rows);
}

static void link_frames(ClassFinding *finding, uint32_t frame)
{
    const Profile *stacks = &finding->stacks;
    for (size_t i = 0; frame && i < json_array_size(finding->chain); i++)
        json_object_set_new(json_array_get(finding->chain, i), "trigger_site",
                            site_json(stacks, frame));
    while (frame) {
        uint32_t caller = skip_relays(stacks, stacks->frames[frame].caller);
        bool is_init = !strcmp(stacks->methods[stacks->frames[frame].method].name, "<clinit>");
        json_array_append_new(finding->chain,
                              json_pack("{sn so sn ss sn so so}", "id", "name",
                                        json_text(class_at(stacks, frame)), "loader", "phase",
                                        is_init ? "init" : "call", "init_trigger", "triggered_by",
                                        json_text(class_at(stacks, caller)), "trigger_site",
                                        site_json(stacks, caller)));
        frame = caller;
    }
}

/* Frames name their classes without a loader, so of several with one name this takes the first. */
static bool identify_frames(ClassFinding *finding, size_t first)
{
    json_t *names = json_array();
    for (size_t i = first; i < json_array_size(finding->chain); i++)
        json_array_append(names, json_object_get(json_array_get(finding->chain, i), "name"));
    char *list = json_dumps(names, JSON_COMPACT);
    sqlite3_stmt *rows =
        sql_prepare(finding->db,
                    "SELECT name, min(id), loader, init_trigger FROM classes WHERE owner_id = %lld"
                    " AND name IN (SELECT value FROM json_each(%Q)) GROUP BY name",
                    (long long)finding->call->row.id, list);
    while (sql_next(rows)) {
        for (size_t i = first; i < json_array_size(finding->chain); i++) {
            json_t *link = json_array_get(finding->chain, i);
            const char *name = json_string_value(json_object_get(link, "name"));
            if (!name || strcmp(name, sql_text(rows, 0)) != 0)
                continue;
            const char *trigger = sql_text(rows, 3);
            json_object_set_new(link, "id", json_integer(sqlite3_column_int64(rows, 1)));
            json_object_set_new(link, "loader", json_text(sql_text(rows, 2)));
            if (trigger && !strcmp(trigger, "main") && i + 1 == json_array_size(finding->chain))
                json_object_set_new(link, "phase", json_string("init"));
            if (!strcmp(json_string_value(json_object_get(link, "phase")), "init"))
                json_object_set_new(link, "init_trigger", json_text(trigger));
        }
    }
    free(list);
    json_decref(names);
    return sql_finish(rows);
}

static bool add_causes(ClassFinding *finding)
{
    if (!read_stacks(finding))
        return false;
    const Profile *stacks = &finding->stacks;
    uint32_t stack = stack_of(finding, finding->stack);
    uint32_t frame = skip_relays(stacks, stack);
    if (!link_classes(finding, class_at(stacks, frame ? frame : stack)))
        return false;
    size_t first_frame = json_array_size(finding->chain);
    link_frames(finding, frame);
    json_t *record = finding->record;
    return identify_frames(finding, first_frame) &&
           json_object_set(record, "chain", finding->chain) == 0 &&
           json_object_set_new(record, "stack", profile_stack_json(stacks, stack)) == 0 &&
           json_object_set_new(
               record, "load_stack",
               profile_stack_json(stacks, stack_of(finding, finding->load_stack))) == 0;
}

/* ---- The route ---- */

static void reply_ambiguous(ApiCall *call, json_t *loaders)
{
    char labels[512] = "";
    for (void *at = json_object_iter(loaders); at; at = json_object_iter_next(loaders, at)) {
        size_t used = strlen(labels);
        snprintf(labels + used, sizeof labels - used, "%s%s", used ? ", " : "",
                 json_object_iter_key(at));
    }
    reply_problem(call, 409, "%zu loaders have a class %s; choose one with ?loader= from: %s",
                  json_object_size(loaders), call->name, labels);
}

static void show_class(ApiCall *call)
{
    ReadScope scopes[] = {{TABLE_CLASSES, call->row.id},
                          {TABLE_STACKS, call->row.id},
                          {TABLE_TEMPLATE_CLASSES, call->row.template_id}};
    StoreReader *reader = call_read(call, scopes, sizeof scopes / sizeof *scopes);
    if (!reader)
        return;
    ClassFinding finding = {
        .call = call, .db = reader_db(reader), .loaders = json_object(), .chain = json_array()};
    bool ok = find_class(&finding, TABLE_CLASSES, call->row.id) &&
              find_class(&finding, TABLE_TEMPLATE_CLASSES, call->row.template_id);
    if (ok && !finding.record)
        reply_problem(
            call, 404, "isolate %s has no record of a class %s%s", call->run->id_text, call->name,
            call->row.restored ? "; it was restored, and has none of the classes in its snapshot"
                               : "");
    else if (ok && json_object_size(finding.loaders) > 1)
        reply_ambiguous(call, finding.loaders);
    else if (ok && (ok = add_causes(&finding)))
        reply_json(call, 200, json_incref(finding.record));
    json_decref(finding.record);
    json_decref(finding.chain);
    json_decref(finding.loaders);
    profile_free(&finding.stacks);
    out_bytes_free(&finding.log);
    call_end_read(call, reader, ok);
}

static void read_history(ApiCall *call)
{
    query_history(call, LANE_QUERY, show_class);
}

static void name_stacks(ApiCall *call)
{
    guest_name_stacks(call->run->guest);
}

static void unpin_and_read(ApiCall *call)
{
    run_unpin(call->run);
    read_history(call);
}

void route_show_class(ApiCall *call)
{
    if (call->run->stage != STAGE_ALIVE) {
        read_history(call);
        return;
    }
    run_pin(call->run);
    call_work(call, LANE_EXPORT, name_stacks, unpin_and_read);
}
