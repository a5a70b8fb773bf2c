#include "admin/supervisor/declared.h"

#include "admin/supervisor/normalize.h"
#include "admin/supervisor/program.h"
#include "admin/supervisor/redact.h"
#include "admin/supervisor/registry.h"
#include "admin/support/error.h"

#include <stdlib.h>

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

json_t *declared_specs(const Config *config, ConfigError *error)
{
    json_t *specs = json_object();
    config_fail(error, "out of memory");
    for (size_t i = 0; specs && i < config->programs.count; i++) {
        const ConfigProgram *program = &config->programs.items[i];
        const char *name = spec_text(program->spec, "name");
        SpecError fault;
        json_t *spec = normalize_spec(program->spec, &fault);
        if (!spec)
            describe_fault(config, program, &fault, error);
        if (json_object_set_new(specs, name, spec) != 0) {
            json_decref(specs);
            return NULL;
        }
    }
    return specs;
}

static void declare(Supervisor *supervisor, const char *name, const json_t *spec)
{
    Run *holder = registry_find(supervisor, name);
    if (holder && program_runs_spec(holder, spec)) {
        holder->row.declared = true;
        registry_save(supervisor, holder);
        return;
    }
    LoadOrder order = {
        .spec = spec,
        .requested_ns = clock_now_ns(),
        .replaces = holder,
        .grace_ns = supervisor->tunables->stop_grace_ns,
        .declared = true,
        .keeps_refusal = true,
    };
    AtollError error;
    const Run *run = program_load(supervisor, &order, &error);
    if (run && !run->refused)
        log_line("starting %s as isolate %s", name, run->id_text);
    else
        log_line("cannot start %s: %s", name, error.message);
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
