/* When methods are profiled and compiled. interp/compiled.h says what a tick is.
 *
 * An isolate gets a domain once it has run for a while, or its program has run often. Even then a
 * cold method has no counters of its own. The thread counts all calls and back edges, and at each
 * tick the method that happens to be running starts a profile. */
#include "base/hash.h"
#include "jit/code/domain_pool.h"
#include "jit/code/shelved_code.h"
#include "jit/compile.h"
#include "jit/queue.h"
#include "jit/seeds.h"
#include "runtime/isolate.h"

enum {
    BOOTING_INTERVAL = 256,
    UNJOINED_INTERVAL = 32 * 1024,
    COLD_INTERVAL = 16, /* Plus noise, so that no loop always has its tick in one place. */
    CALL_INTERVAL = 64,
    LOOP_INTERVAL = 128,
    HOT = 400,
    HOT_LOOPS = 8 * 1024,
    HOT_EDGE_TICKS = 16,
};

static bool compiles_always(const Thread *t)
{
    return t->isolate->options->compile == COMPILE_ALWAYS;
}

/* At its first tick, a thread only joins a domain that exists. At its second, it creates one. */
static Domain *domain_at_tick(Thread *t)
{
    Isolate *isolate = t->isolate;
    Domain *domain = isolate->tiering.domain;
    if (isolate->options->compile == COMPILE_NEVER || isolate_is_template(isolate)) {
        t->tiering.ticks_left = INT32_MAX;
    } else if (!isolate->life.is_booted) {
        t->tiering.ticks_left = compiles_always(t) ? 0 : BOOTING_INTERVAL;
    } else if (!domain &&
               !(domain = domain_pool_join(isolate, compiles_always(t) || t->tiering.has_ticked))) {
        t->tiering.ticks_left = UNJOINED_INTERVAL;
        t->tiering.has_ticked = true;
    } else if (shelved_code_stays(domain, isolate)) {
        t->tiering.ticks_left = DORMANT_INTERVAL;
        return NULL;
    } else {
        t->tiering.class_data = t->tiering.profiles = domain->class_data;
    }
    return domain;
}

RACES static MethodData *start_profile(Thread *t, const Method *method)
{
    Domain *domain = domain_at_tick(t);
    if (!domain)
        return NULL;
    uint32_t noise = (uint32_t)(domain->bytes * HASH_SPREAD >> 32);
    t->tiering.ticks_left =
        compiles_always(t) ? 0 : (int32_t)(COLD_INTERVAL + noise % COLD_INTERVAL);
    MethodData *data =
        domain_is_full(domain) ? profile_find(t, method) : domain_method(domain, method);
    if (!data || data->cells)
        return data;
    if (domain_start_profile(t, domain, data)) {
        seeds_plant(t->isolate->tiering.seeds, data);
        return data;
    }
    data->calls_left = 0;
    return NULL;
}

RACES MethodData *compiled_tick_call(Thread *t, const Method *method)
{
    MethodData *data = profile_find(t, method);
    if (data && data->cells)
        data->calls += CALL_INTERVAL;
    else if (!(data = start_profile(t, method)))
        return NULL;
    data->calls_left = CALL_INTERVAL;
    if (data->shelved)
        shelved_code_restore(t->isolate->tiering.domain, data);
    if (data->code || !(compiles_always(t) || profile_heat(data) >= HOT))
        return data;
    if (data->is_uncompilable || !compile_accepts(data))
        data->calls_left = CALLS_UNCOUNTED;
    else
        queue_request(t, data, METHOD_ENTRY);
    return data;
}

RACES const Compiled *compiled_tick_loop(Thread *t)
{
    Frame *frame = t->stack.frame;
    MethodData *data = frame->data;
    if (!data && !(data = frame->data = start_profile(t, frame->method)))
        return NULL;
    int32_t position = (int32_t)frame_position(frame);
    int32_t interval = compiles_always(t) ? 1 : LOOP_INTERVAL;
    data->loops_left = interval;
    data->loops += interval;
    uint32_t ticks = ++data->cells[position].taken;
    bool is_hot = ticks >= HOT_EDGE_TICKS && (compiles_always(t) || data->loops >= HOT_LOOPS);
    if (is_hot && !domain_find_code(data, position) && compile_accepts(data))
        queue_request(t, data, position);
    else if (!data->code && data->calls && profile_heat(data) >= HOT)
        data->calls_left = 0;
    return domain_find_code(data, position);
}
