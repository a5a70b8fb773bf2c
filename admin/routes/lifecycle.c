#include "admin/routes/lifecycle.h"

#include "admin/routes/delivery.h"
#include "admin/routes/isolates.h"
#include "admin/routes/outcome.h"
#include "admin/routes/query.h"
#include "admin/supervisor/code.h"
#include "admin/supervisor/launch.h"
#include "admin/supervisor/normalize.h"
#include "admin/supervisor/program.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/starts.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_JSON_DEPTH = 16 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef enum { LOAD_NEW, LOAD_DECLARE, LOAD_RESTART } LoadKind;

typedef struct {
    LoadWait wait;
    LoadKind kind;
    json_t *spec;
    int64_t compared_id; /* The run whose code has been compared with what is on the disk. */
    char *compared_code;
    bool has_new_code;
    int64_t grace_ns;
    bool attaches;
    bool has_output; /* For the attached client. */
    bool has_input;
    bool has_made_room;
    bool checks_jdk;
    int status;
} Load;

static void free_load(void *state)
{
    Load *load = state;
    json_decref(load->spec);
    free(load->compared_code);
}

static void answer(ApiCall *call);

static Load *begin_load(ApiCall *call, LoadKind kind)
{
    Load *load = call_state(call, sizeof *load, free_load);
    if (!load)
        return NULL;
    *load = (Load){.wait.answer = answer,
                   .kind = kind,
                   .grace_ns = call->tunables.stop_grace_ns,
                   .has_output = true,
                   .status = 201};
    bool ok = outcome_read_query(call, &load->wait) &&
              query_number(call, "grace", UNIT_DURATION, &load->grace_ns);
    return ok ? load : NULL;
}

/* ---- Reading the spec ---- */

static bool nests_too_deeply(const char *text, size_t size)
{
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < size && depth <= MAX_JSON_DEPTH; i++) {
        if (text[i] == '"')
            quoted = !quoted;
        else if (quoted)
            i += text[i] == '\\';
        else
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    }
    return depth > MAX_JSON_DEPTH;
}

static json_t *parse_body(ApiCall *call)
{
    size_t size = evbuffer_get_length(call->input);
    const char *text = (const char *)evbuffer_pullup(call->input, -1);
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (!text || size < mark || memcmp(text, BYTE_ORDER_MARK, mark) != 0)
        mark = 0;

    json_error_t error;
    json_t *value = NULL;
    if (!text)
        reply_problem(call, 400, "the body is empty; send the spec as JSON");
    else if (nests_too_deeply(text, size))
        reply_problem(call, 400, "the JSON nests more than %d levels deep", MAX_JSON_DEPTH);
    else if (!(value =
                   json_loadb(text + mark, size - mark,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_ALLOW_NUL, &error)))
        reply_problem(call, 400, "malformed JSON at line %d, column %d: %s", error.line,
                      error.column, error.text);
    else if (!json_is_object(value))
        reply_problem(call, 400, "the spec must be a JSON object");
    return value;
}

static void read_spec(ApiCall *call)
{
    Load *load = call->state;
    json_t *given = parse_body(call);
    const char *name = spec_text(given, "name");
    if (call->name && name && strcmp(name, call->name) != 0)
        reply_problem(call, 422, "name: '%s' differs from '%s' in the path", name, call->name);
    else if (call->name && !call->status &&
             json_object_set_new(given, "name", json_string(call->name)) != 0)
        reply_json(call, 503, NULL);

    SpecError error;
    if (!call->status && !(load->spec = normalize_spec(given, &call->supervisor->menu, &error)))
        reply_problem(call, 422, "%s%s%s", error.field, *error.field ? ": " : "",
                      error.cause.message);
    if (load->has_input && json_string_length(json_object_get(load->spec, "stdin")) > 0)
        reply_problem(call, 422, "stdin: it cannot be given together with input=true");
    json_decref(given);
}

/* ---- The steps, last first ---- */

static bool attach(ApiCall *call, bool owns_input)
{
    const Load *load = call->state;
    return delivery_open(call, (FeedOptions){.stream = load->has_output ? BOTH_STREAMS : NO_STREAM,
                                             .tail = ALL_LINES,
                                             .follows = true,
                                             .is_attached = true,
                                             .owns_input = owns_input});
}

/* Undoes a load that has been answered with an error. Only a program's first run is unloaded, since
 * unloading would remove the files of earlier runs too. */
static void take_back(ApiCall *call)
{
    Run *run = call->run;
    if (!program_revoke(call->supervisor, run, "the server is out of memory") &&
        run->row.program_id == run->row.id)
        program_unload(call->supervisor, run, 0);
}

static void answer(ApiCall *call)
{
    const Load *load = call->state;
    Run *run = call->run;
    if (run->refused && run->policy == RESTART_NEVER) {
        reply_problem(call, run->is_misfit ? 422 : 503, "%s%s",
                      run->is_misfit ? "" : "cannot start the isolate: ",
                      run->row.reason ? run->row.reason : "");
        take_back(call);
        return;
    }
    if (load->attaches) {
        if (call->feed || attach(call, false))
            delivery_send(call);
        return;
    }
    char location[64];
    snprintf(location, sizeof location, "/v1/isolates/%s", run->id_text);
    if (load->status == 201)
        call_header(call, "Location", location);
    reply_run(call, load->status);
}

static void await_run(ApiCall *call)
{
    const Load *load = call->state;
    if (load->attaches)
        call_wait(call, UNTIL_LAUNCHED, FOREVER, answer);
    else
        outcome_await(call);
}

static void check_files(ApiCall *call);

#define NOT_STORED "the change must be stored, and the database cannot be written: %s"

static void check_saved(ApiCall *call)
{
    Supervisor *supervisor = call->supervisor;
    Run *run = call->run;
    AtollError cause;
    error_set(&cause, NOT_STORED, store_status(supervisor->store).problem);
    if (call->sync.ok) {
        run->is_stored = true;
        starts_request(run, true);
        await_run(call);
    } else if (program_revoke(supervisor, run, cause.message)) {
        reply_problem(call, 503, "%s", cause.message);
    } else {
        reply_problem(call, 503, "isolate %s has started, but its spec is not on disk yet: %s",
                      run->id_text, store_status(supervisor->store).problem);
    }
}

static void compare_code(ApiCall *call)
{
    Load *load = call->state;
    load->has_new_code = code_has_changed(call->supervisor->dir, &call->row, load->compared_code);
}

/* Returns true, having taken over the call, if it must first learn whether the code has changed. */
static bool divert_to_compare(ApiCall *call, Run *holder)
{
    Load *load = call->state;
    if (load->compared_id == holder->row.id ||
        (!holder->row.code && holder->stage != STAGE_LAUNCHING))
        return false;
    call_set_run(call, holder);
    if (holder->stage == STAGE_LAUNCHING) {
        call_wait(call, UNTIL_LAUNCHED, FOREVER, check_files);
        return true;
    }
    free(load->compared_code);
    load->compared_code = strdup(holder->row.code);
    load->compared_id = holder->row.id;
    call_work(call, LANE_LAUNCH, compare_code, check_files);
    return true;
}

/* Returns true, having taken over the call, if it declares the spec and code that the name already
 * runs, or if its precondition fails. */
static bool keep_if_same(ApiCall *call)
{
    Load *load = call->state;
    Run *holder = load->kind == LOAD_DECLARE ? registry_find(call->supervisor, call->name) : NULL;
    if (load->kind == LOAD_DECLARE && !call_meets_condition(call, holder != NULL))
        return true;
    if (!holder || !program_runs_spec(holder, load->spec))
        return false;
    if (holder->takeover.is_tentative && !holder->start_slot) {
        call_sync(call, check_files); /* By then it is known whether the tentative run stays. */
        return true;
    }
    if (divert_to_compare(call, holder))
        return true;
    if (load->has_new_code && load->compared_id == holder->row.id)
        return false;
    load->status = 200;
    call_set_run(call, holder);
    if (holder->row.supervised && !holder->is_stored)
        call_sync(call, check_saved);
    else
        await_run(call);
    return true;
}

/* Restarts call->run, whose spec it takes. */
static void check_restart(ApiCall *call)
{
    Load *load = call->state;
    json_decref(load->spec);
    load->spec = spec_parse(call->run->row.spec);
    if (load->spec)
        check_files(call);
    else
        reply_json(call, 503, NULL);
}

/* Returns true, having taken over the call, if it restarts a run that another has replaced, perhaps
 * while the call waited. To go on would start a second copy. */
static bool divert_if_superseded(ApiCall *call)
{
    const Load *load = call->state;
    Run *latest =
        load->kind == LOAD_RESTART ? registry_find_latest(call->supervisor, call->run) : NULL;
    if (!latest || latest == call->run)
        return false;
    if (call->means_latest) {
        call_set_run(call, latest);
        check_restart(call);
    } else {
        reply_superseded(call, latest);
    }
    return true;
}

static bool choose_replaced(ApiCall *call, LoadOrder *order)
{
    Load *load = call->state;
    const char *name = spec_text(load->spec, "name");
    Run *holder = name ? registry_find(call->supervisor, name) : NULL;
    Run *restarted = load->kind == LOAD_RESTART ? call->run : NULL;
    /* A run that was stopped by the previous server's shutdown holds its name only to keep its
     * files, so a new load may take the name. */
    bool yields = holder && !restarted && holder->stage == STAGE_ENDED && holder->unloading;
    if (holder && holder != restarted && load->kind != LOAD_DECLARE && !yields)
        return reply_problem(
            call, 409, "the name '%s' is in use by isolate %s, which is %s; unload that first",
            name, holder->id_text, holder->row.state);
    if (restarted && restarted->row.command)
        return reply_problem(
            call, 409,
            "isolate %s is a command of 'atoll java', which only its client can run again",
            restarted->id_text);
    if (restarted && restarted->successor)
        return reply_problem(call, 409, "isolate %s is already being replaced", restarted->id_text);

    order->replaces = restarted ? restarted : holder;
    order->restarts = restarted ? restarted->row.restarts + 1 : 0;
    order->declared = restarted && restarted->row.declared;
    load->status = holder && !restarted && !holder->unloading ? 200 : 201;
    return true;
}

/* Whether a crash must not undo the call: it starts supervision, or replaces a name's spec. */
static bool must_be_stored(const ApiCall *call)
{
    const Load *load = call->state;
    return spec_restart_policy(load->spec) != RESTART_NEVER ||
           (load->kind == LOAD_DECLARE && registry_find(call->supervisor, call->name));
}

static void start(ApiCall *call)
{
    Load *load = call->state;
    LoadOrder order = {
        .spec = load->spec,
        .requested_ns = call->arrived_ns,
        .grace_ns = load->grace_ns,
        .has_input = load->has_input,
        .patience_ns = MAX(load->wait.ready_ns, 0),
        .is_tentative = must_be_stored(call),
    };
    if (keep_if_same(call) || divert_if_superseded(call) || !choose_replaced(call, &order))
        return;
    if (!load->has_made_room && program_lacks_memory(call->supervisor, &order)) {
        load->has_made_room = true;
        call_make_room(call, start);
        return;
    }
    AtollError error;
    Run *run = program_load(call->supervisor, &order, &error);
    if (!run) {
        reply_problem(call, 503, "%s", error.message);
        return;
    }
    call_set_run(call, run);
    if (load->attaches && !attach(call, true)) /* Attached before the program can write anything. */
        take_back(call);
    else if (order.is_tentative)
        call_sync(call, check_saved);
    else if (run->row.name && !*store_status(call->supervisor->store).problem)
        /* A name should outlast a crash, but the load goes on even if the write fails. */
        call_sync(call, await_run);
    else
        await_run(call);
}

static void start_if_writable(ApiCall *call)
{
    if (call->sync.ok)
        start(call);
    else
        reply_problem(call, 503, NOT_STORED, store_status(call->supervisor->store).problem);
}

/* If the database is known to be failing, tries a write before loading. Otherwise the rows of
 * refused loads would pile up in the store's queue. */
static void check_store(ApiCall *call)
{
    if (must_be_stored(call) && *store_status(call->supervisor->store).problem)
        call_sync(call, start_if_writable);
    else
        start(call);
}

static void look_at_files(ApiCall *call)
{
    const Load *load = call->state;
    int64_t program_id = load->kind == LOAD_RESTART && call->row.current ? call->row.program_id : 0;
    AtollError error;
    if (!launch_check_files(load->spec, call->supervisor->dir, program_id, &error) ||
        (load->checks_jdk && !launch_check_jdk(load->spec, call->supervisor, &error)))
        reply_problem(call, 422, "%s", error.message);
}

static void check_files(ApiCall *call)
{
    Load *load = call->state;
    if (keep_if_same(call) || divert_if_superseded(call))
        return;
    /* The launch checks it in any case, but by then the answer may have begun, or another run been
     * stopped. */
    load->checks_jdk = must_be_stored(call) || load->kind == LOAD_RESTART || load->attaches;
    if (load->checks_jdk || launch_names_files(load->spec))
        call_work(call, LANE_LAUNCH, look_at_files, check_store);
    else
        check_store(call);
}

/* A usual spec is read on the loop, in microseconds. A huge one would hold up other requests. */
static void load_from_body(ApiCall *call, LoadKind kind)
{
    enum { LARGE_BODY_BYTES = 32 << 10 };
    Load *load = begin_load(call, kind);
    if (!load || !query_flag(call, "attach", &load->attaches) ||
        !query_flag(call, "output", &load->has_output) ||
        !query_flag(call, "input", &load->has_input))
        return;
    if (evbuffer_get_length(call->input) > LARGE_BODY_BYTES) {
        call_work(call, LANE_LAUNCH, read_spec, check_files);
        return;
    }
    read_spec(call);
    if (!call->status)
        check_files(call);
}

void route_load(ApiCall *call)
{
    load_from_body(call, LOAD_NEW);
}

void route_declare(ApiCall *call)
{
    load_from_body(call, LOAD_DECLARE);
}

void route_restart(ApiCall *call)
{
    if (begin_load(call, LOAD_RESTART))
        check_restart(call);
}
