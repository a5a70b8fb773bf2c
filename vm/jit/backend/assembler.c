#include "jit/backend/assembler.h"

#include "jit/backend/target.h"

void asm_bytes(Assembler *as, uint64_t value, unsigned count)
{
    __typeof__(as->bytes[0]) *list = &as->bytes[as->section];
    while (list->count + sizeof value > list->capacity)
        list->items = arena_grow(as->arena, list->items, &list->capacity, 1);
    memcpy(list->items + list->count, &value, sizeof value);
    list->count += count;
}

Label asm_label(Assembler *as)
{
    APPEND(as->arena, as->labels, (Spot){0});
    return as->labels.count;
}

void asm_bind(Assembler *as, Label label)
{
    as->labels.items[label - 1] = asm_here(as);
}

void asm_add_patch(Assembler *as, unsigned kind, Label to, Label from)
{
    APPEND(as->arena, as->patches, (Patch){asm_here(as), kind, to, from});
}

Label asm_literal(Assembler *as, uint64_t bits)
{
    for (uint32_t i = 0; i < as->literals.count; i++)
        if (as->literals.items[i].bits == bits)
            return as->literals.items[i].label;
    Label label = asm_label(as);
    Section before = asm_switch(as, SECTION_DATA);
    target_align(as, sizeof bits);
    asm_bind(as, label);
    asm_bytes(as, bits, sizeof bits);
    asm_switch(as, before);
    APPEND(as->arena, as->literals, (Literal){bits, label});
    return label;
}

static uint32_t final_offset(const Assembler *as, const uint32_t *starts, Label label)
{
    if (!label)
        return 0;
    Spot spot = asm_spot_of(as, label);
    INVARIANT(spot.is_bound);
    return starts[spot.section] + spot.offset;
}

const uint8_t *asm_finish(Assembler *as, uint32_t *size)
{
    uint32_t starts[SECTION_COUNT];
    *size = 0;
    for (Section s = 0; s < SECTION_COUNT; s++) {
        starts[s] = (uint32_t)align_up(*size, s == SECTION_DATA ? sizeof(uint64_t) : 1);
        *size = starts[s] + as->bytes[s].count;
    }
    uint8_t *code = arena_alloc(as->arena, *size);
    for (Section s = 0; s < SECTION_COUNT; s++)
        if (as->bytes[s].count)
            memcpy(code + starts[s], as->bytes[s].items, as->bytes[s].count);

    for (uint32_t i = 0; i < as->patches.count; i++) {
        const Patch *patch = &as->patches.items[i];
        target_patch(code, patch->kind, starts[patch->at.section] + patch->at.offset,
                     final_offset(as, starts, patch->to), final_offset(as, starts, patch->from));
    }
    return code;
}
