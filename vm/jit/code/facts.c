#include "jit/code/facts.h"

#include <sys/mman.h>

#include "jit/code/held.h"
#include "runtime/class_state.h"

static FactOutcome check_class(const Thread *t, const Expectation *expected, const Object **found)
{
    const ClassState *state = class_state_peek(t, expected->cls);
    ClassStatus status = state ? state->status : STATUS_UNDEFINED;
    *found = (const Object *)state;
    if (expected->kind == EXPECT_LOADED)
        return status == STATUS_UNDEFINED ? FACT_NOT_YET : FACT_HOLDS;
    if (status == STATUS_INITIALIZING && state->initializer == t->serial)
        return FACT_HOLDS_FOR_NOW;
    return status == STATUS_INITIALIZED ? FACT_HOLDS : FACT_NOT_YET;
}

uint64_t fact_read_field(const Object *object, const Expectation *field)
{
    const void *place = (const char *)object + field->offset;
    switch (field->size) {
    case sizeof(uint8_t):
        return __atomic_load_n((const uint8_t *)place, __ATOMIC_ACQUIRE);
    case sizeof(uint16_t):
        return __atomic_load_n((const uint16_t *)place, __ATOMIC_ACQUIRE);
    case sizeof(uint32_t):
        return __atomic_load_n((const uint32_t *)place, __ATOMIC_ACQUIRE);
    default:
        return __atomic_load_n((const uint64_t *)place, __ATOMIC_ACQUIRE);
    }
}

/* Links, constants and stable fields are zero until they are set. */
static FactOutcome check_field(const Thread *t, const Expectation *expected, const Object *parent,
                               const Object **found)
{
    uint64_t bits = fact_read_field(parent, expected);
    bool matches = bits == expected->value;
    if (expected->kind == EXPECT_OBJECT) {
        *found = ref_decode(t, (Ref)bits);
        matches = bits && (matches || !expected->value) &&
                  (*found)->class_id == expected->cls->id &&
                  (!expected->place || held_offer(t, expected->place, (Ref)bits));
    }
    return matches ? FACT_HOLDS : bits ? FACT_DIFFERS : FACT_NOT_YET;
}

FactOutcome fact_evaluate(const Thread *t, const Fact *fact, const Expectation **culprit)
{
    const Object *objects[MAX_EXPECTATIONS];
    const Expectation *all = fact->expectations;
    bool is_initializing[MAX_EXPECTATIONS];
    FactOutcome result = FACT_HOLDS;
    for (uint32_t i = 0; i < fact->count; i++) {
        const Expectation *each = &all[i];
        objects[i] = NULL;
        /* A static final may yet be set while its class is being initialised. */
        FactOutcome outcome = expectation_is_on_class(each) ? check_class(t, each, &objects[i])
                              : each->parent >= i || is_initializing[each->parent]
                                  ? FACT_NOT_YET
                                  : check_field(t, each, objects[each->parent], &objects[i]);
        is_initializing[i] = outcome == FACT_HOLDS_FOR_NOW;
        if (fact_has_failed(outcome)) {
            while (!expectation_is_on_class(each) && !expectation_is_on_class(&all[each->parent]))
                each = &all[each->parent];
            *culprit = each;
            return outcome;
        }
        result = outcome == FACT_HOLDS_FOR_NOW ? outcome : result;
    }
    if (result == FACT_HOLDS)
        __atomic_store_n(&t->heap_base[FACTS_OFFSET + (ptrdiff_t)fact->number], 1,
                         __ATOMIC_RELEASE);
    return result;
}

void facts_forget(char *heap_base)
{
    madvise(heap_base + FACTS_OFFSET, MAX_FACTS, MADV_DONTNEED);
}
