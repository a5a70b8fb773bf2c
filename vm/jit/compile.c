#include "jit/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jit/backend/backend.h"
#include "jit/bug_report.h"
#include "jit/code/code_cache.h"
#include "jit/code/machine_frame.h"
#include "jit/frontend/frontend.h"
#include "jit/passes/pipeline.h"
#include "os/clock.h"
#include "runtime/class_state.h"
#include "runtime/intrinsic.h"
#include "runtime/isolate.h"

enum { MIN_TRAPS = 20, NODES_PER_TRAP = 4, MAX_BACKOFF = 12 };

static struct {
    _Atomic uint64_t compilations;
    _Atomic uint64_t failures;
    _Atomic uint64_t ns;
} totals;

/* Lays tables out in one block of memory or, while it has none, measures them. */
typedef struct {
    char *memory;
    size_t size;
} Packer;

static void *pack(Packer *p, const void *items, size_t size)
{
    void *place = p->memory ? p->memory + p->size : NULL;
    if (place && items)
        memcpy(place, items, size);
    p->size += align_up(size, sizeof(void *));
    return place;
}

#define PACK(p, list) pack(p, (list).items, (list).count * sizeof *(list).items)

static void pack_tables(Packer *p, Compiled *code, const Graph *g, const SiteTables *tables)
{
    pack(p, NULL, sizeof *code);
    code->scopes = PACK(p, g->scopes);
    code->sites = PACK(p, tables->sites);
    code->maps = PACK(p, tables->maps);
    code->locations = PACK(p, tables->locations);
    code->constants = PACK(p, tables->constants);
    code->classes = pack(p, g->classes.items, g->classes.count * sizeof(void *));
    code->bound = pack(p, g->bound.items, g->bound.count * sizeof(void *));
    code->facts = pack(p, NULL, g->facts.count * sizeof(Fact));
    for (uint32_t i = 0; i < g->facts.count; i++) {
        const FactDraft *draft = g->facts.items[i];
        Fact fact = {PACK(p, draft->expectations), draft->expectations.count,
                     .number = draft->number};
        if (code->facts)
            code->facts[i] = fact;
    }
}

static uint32_t put_mortal_classes_first(const Graph *g)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < g->classes.count; i++) {
        const Class *cls = g->classes.items[i];
        if (cls->loader_key < LOADER_FIRST_CUSTOM && !(cls->traits & CLASS_HIDDEN))
            continue;
        g->classes.items[i] = g->classes.items[count];
        g->classes.items[count++] = cls;
    }
    return count;
}

static Compiled *make_code(const Compilation *c, const MachineCode *machine)
{
    const Graph *g = &c->graph;
    unsigned backoff = c->data->compilations < MAX_BACKOFF ? c->data->compilations : MAX_BACKOFF;
    Compiled shape = {.data = c->data,
                      .position = c->position,
                      .frame_words = machine->frame_words,
                      .code_bytes = machine->size,
                      .node_count = g->live_node_count,
                      .traps_left = (int32_t)(MIN_TRAPS + g->live_node_count / NODES_PER_TRAP)
                                    << backoff,
                      .first_held = g->first_held,
                      .held_count = g->held_count,
                      .class_count = g->classes.count,
                      .mortal_count = put_mortal_classes_first(g),
                      .bound_count = g->bound.count,
                      .caution = c->caution,
                      .is_private = c->domain->is_private};
    Packer measured = {0};
    pack_tables(&measured, &shape, g, &machine->tables);
    Compiled *code = shelf_alloc(c->domain->shelf, SIDE_WARM, measured.size);
    if (!code)
        return NULL;
    *code = shape;
    code->total_bytes = (uint32_t)measured.size + machine->size;
    pack_tables(&(Packer){(char *)code, 0}, code, g, &machine->tables);
    if (code_cache_add(code, machine->bytes))
        return code;
    shelf_free(c->domain->shelf, code, measured.size);
    return NULL;
}

/* The file in which perf looks for the names of generated code. */
static void add_to_perf_map(const Compiled *code)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *file = fopen(path, "ae");
    if (!file)
        return;
    const Method *method = code->data->method;
    (void)fprintf(file, "%lx %x %s.%s%s\n", (uintptr_t)code->entry, code->code_bytes,
                  method->holder->name, method_name(method),
                  code->position == METHOD_ENTRY ? "" : " (loop)");
    (void)fclose(file);
}

bool compile_accepts(const MethodData *data)
{
    const Method *method = data->method;
    return data->argument_count <= MAX_ARGUMENTS && !library_is_inspected(method) &&
           method->frame_slots * sizeof(Slot) < COMPILED_RESERVE_BYTES / 2 &&
           (!(method->flags & ACC_NATIVE) || frontend_knows_native(method));
}

typedef struct {
    Compilation *c;
    Thread *t;
    MachineCode machine;
} CompileStep;

static bool build(void *context)
{
    const CompileStep *step = context;
    Compilation *c = step->c;
    invariants_begin_stage("the front end");
    return frontend_build_graph(&c->graph, step->t, c->domain, c->data, c->position, c->caution);
}

static bool generate(void *context)
{
    CompileStep *step = context;
    Compilation *c = step->c;
    if (!pipeline_run(&(Pipeline){&c->graph, c->domain, c->checks_each_pass}))
        return false;
    invariants_begin_stage("the back end");
    return backend_generate(&c->graph, &step->machine);
}

void compile_begin(Compilation *c, Thread *t)
{
    c->started_at = clock_now();
    c->caution = c->data->caution;
    c->replacements = c->domain->replacements;
    c->has_perf_map = t->isolate->options->perf_map;
    c->checks_each_pass = t->isolate->options->check_compiler;
    c->audience = bug_audience_of(t);
    c->is_early = !class_state_peek(t, c->data->method->holder);
    c->is_built =
        !c->is_early && invariants_attempt(build, &(CompileStep){.c = c, .t = t}, &c->broken);
}

CompilationEnd compile_finish(Compilation *c)
{
    Graph *g = &c->graph;
    CompileStep step = {.c = c};
    bool is_generated = c->is_built && invariants_attempt(generate, &step, &c->broken);
    if (c->broken.condition)
        bug_report(c->audience, &c->broken, c->data->method, g);
    Compiled *code = is_generated ? make_code(c, &step.machine) : NULL;
    if (code && c->has_perf_map)
        add_to_perf_map(code);
    if (code)
        domain_install(c->domain, code, c->replacements);
    for (uint32_t i = 0; !code && i < g->classes.count; i++)
        class_unpin(g->classes.items[i]);
    totals.compilations++;
    totals.failures += !code;
    totals.ns += (uint64_t)(clock_now() - c->started_at);
    return code                          ? COMPILATION_INSTALLED
           : is_generated || c->is_early ? COMPILATION_PUT_OFF
                                         : COMPILATION_HOPELESS;
}

void compile_count(AtollInfo *info)
{
    info->compilations = totals.compilations;
    info->failed_compilations = totals.failures;
    info->compile_ns = totals.ns;
    info->code_bytes = code_cache_used();
}
