#include "interp/emitter.h"

#include <stdlib.h>
#include <string.h>

#include "interp/interpreter.h"
#include "runtime/resources/working_memory.h"

enum { MAX_INSTRUCTIONS = 1 << 22, MAX_MAP_BYTES = 64 << 20 };

bool emitter_init(Thread *t, Emitter *e, const MethodInfo *method)
{
    *e = (Emitter){.thread = t,
                   .slot_count = interpreter_frame_slots(method),
                   .stack_base = code_stack_base(method)};
    e->state.types = working_memory_calloc(t, e->slot_count, sizeof *e->state.types);
    e->operands = working_memory_calloc(t, e->slot_count, sizeof *e->operands);
    return e->state.types && e->operands && e->slot_count <= UINT16_MAX &&
           WORKING_RESERVE(e->thread, e->emitted, e->capacity, method->code_length / 3U + 1);
}

void emitter_destroy(Emitter *e)
{
    free(e->state.types);
    free(e->operands);
    free(e->emitted);
    free(e->maps);
}

static bool is_in_place(const Emitter *e, unsigned slot)
{
    return !e->operands[slot].is_constant && e->operands[slot].value == slot;
}

static void mark_in_place(Emitter *e, unsigned first, unsigned end)
{
    for (unsigned slot = first; slot < end; slot++)
        e->operands[slot] = (Operand){slot, false, false};
}

void emitter_begin_block(Emitter *e)
{
    e->top = e->state.top;
    e->producer = 0;
    mark_in_place(e, e->stack_base, e->top);
}

/* Adds the reference map for the next instruction, and returns its offset. The map still lists the
 * operands that the instruction has popped, since the instruction may collect before it reads them.
 * Neighbouring instructions share a map when they can. */
static uint32_t add_map(Emitter *e)
{
    uint32_t size = (e->slot_count + 7) / 8;
    if (e->maps_size > MAX_MAP_BYTES ||
        !WORKING_RESERVE(e->thread, e->maps, e->maps_capacity, e->maps_size + size)) {
        e->has_failed = true;
        return 0;
    }
    uint8_t *map = memset(e->maps + e->maps_size, 0, size);
    for (unsigned slot = 0; slot < e->state.top; slot++)
        if (e->state.types[slot] == SLOT_REFERENCE &&
            (slot < e->stack_base || is_in_place(e, slot)))
            map[slot / 8] |= 1U << slot % 8;
    if (!e->maps_size || memcmp(map - size, map, size) != 0)
        e->maps_size += size;
    return e->maps_size - size;
}

/* Whether the operation gets a map of the slots that hold references. */
static bool needs_map(Operation operation)
{
    const OperationInfo *info = &operation_info[operation];
    return (info->traits & OT_THROWS) || info->family == FAMILY_STUB ||
           info->family == FAMILY_SWITCH;
}

Emitted *emit(Emitter *e, Instruction instruction)
{
    e->producer = 0;
    if (e->count == MAX_INSTRUCTIONS ||
        !WORKING_RESERVE(e->thread, e->emitted, e->capacity, e->count + 1)) {
        e->has_failed = true;
        return &e->spare;
    }
    uint32_t map = needs_map(instruction.operation) ? add_map(e) : 0;
    e->emitted[e->count] = (Emitted){instruction, NULL, map, (uint16_t)e->bci};
    return &e->emitted[e->count++];
}

void emit_producing(Emitter *e, Instruction instruction, unsigned width)
{
    instruction.a = (uint16_t)e->top;
    emit(e, instruction);
    mark_in_place(e, e->top, e->top + width);
    e->top += width;
    e->producer = width && !e->has_failed ? e->count : 0;
}

void emitter_push_constant(Emitter *e, uint64_t bits, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        e->operands[e->top++] = (Operand){(uint32_t)(bits >> 32 * i), true, i + 2 == width};
}

void emitter_push_slot(Emitter *e, unsigned slot, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        e->operands[e->top++] = (Operand){slot + i, false, i + 2 == width};
}

static bool is_pair(const Operand *low)
{
    return low[0].is_constant == low[1].is_constant &&
           (low[0].is_constant || low[1].value == low[0].value + 1);
}

static void emit_copy(Emitter *e, unsigned to, const Operand *from, unsigned width)
{
    Instruction copy = {.a = (uint16_t)to};
    if (from->is_constant) {
        copy.operation = width == 2 ? DO_constant_wide : DO_constant;
        copy.imm = (int32_t)from[0].value;
        copy.k = width == 2 ? (int32_t)from[1].value : 0;
    } else {
        copy.operation = width == 2 ? DO_move_wide : DO_move;
        copy.b = (uint16_t)from->value;
    }
    emit(e, copy);
}

/* A long is copied whole. Reading 64 bits just after storing them as two halves would stall the
 * processor. */
static bool starts_wide(const Emitter *e, unsigned slot, unsigned end)
{
    return slot + 1 < end && e->operands[slot].is_wide && is_pair(&e->operands[slot]);
}

void emitter_settle(Emitter *e, unsigned first, unsigned end)
{
    for (unsigned slot = first, run = 0; slot < end; slot += run) {
        run = 1;
        if (is_in_place(e, slot))
            continue;
        const Operand *from = &e->operands[slot];
        bool is_wide = starts_wide(e, slot, end);
        while (!is_wide && !from->is_constant && run < 4 && slot + run < end &&
               !from[run].is_constant && !is_in_place(e, slot + run) &&
               !starts_wide(e, slot + run, end))
            run++;
        if (run > 1) {
            static const uint16_t moves[] = {[2] = DO_move2, [3] = DO_move3, [4] = DO_move4};
            uint16_t sources[4] = {0};
            for (unsigned i = 0; i < run; i++)
                sources[i] = (uint16_t)from[i].value;
            emit(e, (Instruction){moves[run], (uint16_t)slot, .b = sources[0], .c = sources[1],
                                  .d = sources[2], .e = sources[3]});
        } else {
            run += is_wide;
            emit_copy(e, slot, from, run);
        }
        mark_in_place(e, slot, slot + run);
    }
}

uint16_t emitter_pop(Emitter *e, unsigned width)
{
    e->top -= width;
    const Operand *operand = &e->operands[e->top];
    if (operand->is_constant || (width == 2 && !is_pair(operand)))
        emitter_settle(e, e->top, e->top + width);
    return (uint16_t)operand->value;
}

bool emitter_pop_constant(Emitter *e, unsigned width, int32_t *value)
{
    const Operand *operand = &e->operands[e->top - width];
    *value = (int32_t)operand->value;
    if (!operand->is_constant ||
        (width == 2 && (!is_pair(operand) || (int32_t)operand[1].value != *value >> 31)))
        return false;
    e->top -= width;
    return true;
}

static bool reads_any(const Emitter *e, unsigned slot, unsigned first, unsigned count)
{
    return !e->operands[slot].is_constant && e->operands[slot].value - first < count;
}

void emitter_release_locals(Emitter *e, unsigned local, unsigned width)
{
    for (unsigned slot = e->stack_base; slot < e->top; slot++) {
        bool is_wide = starts_wide(e, slot, e->top);
        if (reads_any(e, slot, local, width) || (is_wide && reads_any(e, slot + 1, local, width)))
            emitter_settle(e, slot, slot + 1 + is_wide);
    }
}

void emitter_store(Emitter *e, unsigned local, unsigned width)
{
    e->top -= width;
    if (width == 2 && !is_pair(&e->operands[e->top]))
        emitter_settle(e, e->top, e->top + width);
    emitter_release_locals(e, local, width);

    /* Any instruction emitted just now has cleared the producer. */
    if (e->producer && e->emitted[e->producer - 1].instruction.a == e->top &&
        is_in_place(e, e->top))
        e->emitted[e->producer - 1].instruction.a = (uint16_t)local;
    else
        emit_copy(e, local, &e->operands[e->top], width);
    e->producer = 0;
}

void emitter_duplicate(Emitter *e, unsigned count, unsigned skip)
{
    unsigned source = e->top - count;
    unsigned base = source - skip;
    Operand *operands = e->operands;
    e->producer = 0;
    e->top += count;
    if (!skip) {
        memcpy(&operands[source + count], &operands[source], count * sizeof *operands);
        return;
    }

    /* Values that really lie in these stack slots are moved up, from the top down. For constants
     * and values that lie elsewhere, only the Operand moves. */
    for (unsigned slot = source + count; slot-- > base;) {
        operands[slot + count] = operands[slot];
        if (reads_any(e, slot, base, count + skip)) {
            emit_copy(e, slot + count, &operands[slot], 1);
            mark_in_place(e, slot + count, slot + count + 1);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        operands[base + i] = operands[source + count + i];
        if (reads_any(e, base + i, base, e->top - base))
            emitter_settle(e, base + i, base + i + 1);
    }
}

void emitter_swap(Emitter *e)
{
    emitter_duplicate(e, 1, 1);
    e->top--;
}
