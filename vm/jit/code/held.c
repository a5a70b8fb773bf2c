#include "jit/code/held.h"

#include <sys/param.h>

#include "jit/code/domain.h"
#include "jit/code/facts.h"
#include "jit/code/machine_frame.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"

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

void compiled_visit_frame_held(const void *machine_frame, char *heap_base,
                               void (*visit)(void *context, Ref *slot), void *context)
{
    const Compiled *code = frame_code(machine_frame);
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
