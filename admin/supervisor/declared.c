#include "admin/supervisor/declared.h"

#include "admin/supervisor/code.h"
#include "admin/supervisor/normalize.h"
#include "admin/supervisor/program.h"
#include "admin/supervisor/redact.h"
#include "admin/supervisor/registry.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <string.h>

/* The error is redacted, since it goes to the server's log, which more people can read than the
 * config file. */
static void describe_fault(const Config *config, const ConfigProgram *program,
                           const SpecError *fault, ConfigError *error)
{
    char *cause = redact_message(program->spec, fault->cause.message);
    config_fail(error, "%s:%d: %s: %s", config->path, config_program_line(program, fault->field),
                *fault->field ? fault->field : spec_text(program->spec, "name"),
                cause ? cause : "out of memory");
    free(cause);
}

json_t *declared_specs(const Config *config, const JdkMenu *menu, ConfigError *error)
{
    json_t *specs = json_object();
    config_fail(error, "out of memory");
    for (size_t i = 0; specs && i < config->programs.count; i++) {
        const ConfigProgram *program = &config->programs.items[i];
        const char *name = spec_text(program->spec, "name");
        SpecError fault;
        json_t *spec = normalize_spec(program->spec, menu, &fault);
        if (!spec)
            describe_fault(config, program, &fault, error);
        if (json_object_set_new(specs, name, spec) != 0) {
            json_decref(specs);
            return NULL;
        }
    }
    return specs;
}

/* Whether the last server has rolled back this very spec and code. It waits for the disk, which is
 * harmless while the server starts. */
static bool was_rejected(const Run *holder, const json_t *spec)
{
    if (!holder || holder->stage != STAGE_ENDED || !holder->unloading)
        return false;
    char *code = code_rejected(holder->row.code, spec);
    RunRow row = holder->row;
    row.spec = code ? json_dumps(spec, JSON_COMPACT) : NULL;
    bool is_same = row.spec && !code_has_changed(holder->supervisor->dir, &row, code);
    free(row.spec);
    free(code);
    return is_same;
}

/* At the server's start nothing else serves, so a version that has failed is not tried again. */
static void start(Supervisor *supervisor, const char *name, const json_t *spec, Run *holder)
{
    json_t *restored = was_rejected(holder, spec) ? spec_parse(holder->row.spec) : NULL;
    LoadOrder order = {
        .spec = restored ? restored : spec,
        .requested_ns = clock_now_ns(),
        .replaces = holder,
        .grace_ns = supervisor->tunables->stop_grace_ns,
        .declared = true,
        .is_by_policy = restored != NULL,
        .keeps_refusal = true,
    };
    AtollError error;
    const Run *run = program_load(supervisor, &order, &error);
    if (run && !run->refused)
        log_line("starting %s as isolate %s%s", name, run->id_text,
                 restored ? ", without the version that was rolled back; SIGHUP tries that again"
                          : "");
    else
        log_line("cannot start %s: %s", name, error.message);
    json_decref(restored);
}

/* ---- A program whose spec is the same may have new code ---- */

typedef struct {
    WorkerTask task;
    Run *run; /* Holds a reference. */
    RunRow row;
    char *code;
    bool has_changed;
} CodeCheck;

static void check_code(WorkerTask *task)
{
    CodeCheck *check = CONTAINER_OF(task, CodeCheck, task);
    check->has_changed = code_has_changed(check->run->supervisor->dir, &check->row, check->code);
}

static void on_code_checked(WorkerTask *task)
{
    CodeCheck *check = CONTAINER_OF(task, CodeCheck, task);
    Run *run = check->run;
    json_t *spec = check->has_changed && run->row.current && !run->unloading
                       ? spec_parse(run->row.spec)
                       : NULL;
    if (spec)
        start(run->supervisor, run->row.name, spec, run);
    json_decref(spec);
    run_release(run);
    free(check->code);
    free(check);
}

static void declare(Supervisor *supervisor, const char *name, const json_t *spec)
{
    Run *holder = registry_find(supervisor, name);
    if (!holder || !program_runs_spec(holder, spec)) {
        start(supervisor, name, spec, holder);
        return;
    }
    holder->row.declared = true;
    registry_save(supervisor, holder);
    CodeCheck *check = holder->row.code ? malloc(sizeof *check) : NULL;
    if (!check)
        return;
    *check = (CodeCheck){{.work = check_code, .done = on_code_checked},
                         run_retain(holder),
                         holder->row,
                         .code = strdup(holder->row.code)};
    workers_submit(supervisor->workers, LANE_LAUNCH, &check->task);
}

void declared_apply(Supervisor *supervisor, json_t *specs)
{
    for (Run *run = TAILQ_FIRST(&supervisor->runs), *next; run; run = next) {
        next = TAILQ_NEXT(run, link);
        const RunRow *row = &run->row;
        if (row->declared && row->current && !json_object_get(specs, row->name)) {
            log_line("unloading %s, which is no longer declared", row->name);
            program_unload(supervisor, run, supervisor->tunables->stop_grace_ns);
        }
    }
    for (void *at = json_object_iter(specs); at; at = json_object_iter_next(specs, at))
        declare(supervisor, json_object_iter_key(at), json_object_iter_value(at));
}
