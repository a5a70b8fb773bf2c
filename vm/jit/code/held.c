#include "jit/code/held.h"

#include <sys/param.h>

#include "jit/code/machine_frame.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"

bool held_assign_places(Graph *g, Domain *domain)
{
    uint32_t *places = NEW(g->arena, uint32_t, g->witnessed_count + 1);
    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            if (node->operation == IR_HELD && !places[node->value])
                places[node->value] = ++g->held_count;
    uint32_t before = atomic_fetch_add(&domain->fact_count, g->held_count);
    if (before + g->held_count >= MAX_FACTS)
        return false;
    g->first_held = before + 1;
    for (uint32_t i = 1; i <= g->witnessed_count; i++)
        places[i] += places[i] ? before : 0;

    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            if (node->operation == IR_HELD)
                node->value = places[node->value];
    for (uint32_t i = 0; i < g->facts.count; i++) {
        Expectation *all = g->facts.items[i]->expectations.items;
        for (uint32_t k = 0; k < g->facts.items[i]->expectations.count; k++)
            all[k].place = places[all[k].place];
    }
    return true;
}

static Ref *place_in(char *heap_base, uint32_t place)
{
    return (Ref *)(heap_base + FACTS_OFFSET) - place;
}

bool held_offer(const Thread *t, uint32_t place, Ref object)
{
    Ref before = __sync_val_compare_and_swap(place_in(t->heap_base, place), 0, object);
    return !before || before == object;
}

static void visit_places(char *heap_base, uint32_t first, uint32_t count,
                         void (*visit)(void *context, Ref *slot), void *context)
{
    for (uint32_t place = first; place < first + count; place++)
        if (*place_in(heap_base, place))
            visit(context, place_in(heap_base, place));
}

void compiled_visit_held(const Isolate *isolate, char *heap_base,
                         void (*visit)(void *context, Ref *slot), void *context)
{
    const Domain *domain = isolate->tiering.domain;
    if (domain)
        visit_places(heap_base, 1, MIN(domain->fact_count, MAX_FACTS - 1), visit, context);
}

void compiled_visit_frame_held(const FrameIterator *it, char *heap_base,
                               void (*visit)(void *context, Ref *slot), void *context)
{
    const Compiled *code = it->compiled && !it->scope ? frame_code(it->compiled) : NULL;
    if (code)
        visit_places(heap_base, code->first_held, code->held_count, visit, context);
}

typedef struct {
    Ref (*update)(void *context, Ref ref);
    void *context;
    bool has_emptied;
} Sweep;

static void sweep_place(void *context, Ref *slot)
{
    Sweep *sweep = context;
    *slot = sweep->update(sweep->context, *slot);
    sweep->has_emptied |= !*slot;
}

void compiled_sweep_held(const Isolate *isolate, char *heap_base,
                         Ref (*update)(void *context, Ref ref), void *context)
{
    Sweep sweep = {update, context, false};
    compiled_visit_held(isolate, heap_base, sweep_place, &sweep);
    if (sweep.has_emptied)
        facts_forget(heap_base);
}
