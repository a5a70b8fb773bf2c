#include "jit/frontend/method_shape.h"

#include "classfile/descriptor.h"
#include "classfile/opcode.h"

enum { MAX_LENGTH = 12000, MAX_SLOTS = 1024, MAX_HANDLER_WORK = 1 << 20 };

char shape_element_kind(const Shape *shape, uint32_t position)
{
    unsigned opcode = *shape_bytecode(shape, position);
    return "IJFDLBCS"[opcode - (opcode >= OP_iastore ? OP_iastore : OP_iaload)];
}

unsigned shape_move_sources(const Instruction *instruction, uint16_t sources[static 4])
{
    static const uint8_t counts[] = {
        [DO_move] = 1, [DO_move_wide] = 2, [DO_move2] = 2, [DO_move3] = 3, [DO_move4] = 4};
    Operation operation = instruction->operation;
    if (operation_info[operation].family != FAMILY_MOVE)
        return 0;
    sources[0] = instruction->b;
    sources[1] = operation == DO_move_wide ? instruction->b + 1 : instruction->c;
    sources[2] = instruction->d;
    sources[3] = instruction->e;
    return counts[operation];
}

static char result_kind(const Shape *shape, uint32_t position)
{
    const Instruction *at = &shape->code[position];
    if (at->operation == DO_load_dynamic)
        return (char)at->c;
    if (instruction_info(at)->family == FAMILY_ELEMENT)
        return shape_element_kind(shape, position);
    const char *descriptor = shape_member(shape, position).descriptor;
    return *(*descriptor == '(' ? descriptor_return(descriptor) : descriptor);
}

static void describe_instruction(const Shape *shape, uint32_t position)
{
    const Instruction *at = &shape->code[position];
    InstructionShape *own = &shape->instructions[position];
    const OperationInfo *info = instruction_info(at);
    for (const char *read = info->reads; *read; read++)
        own->reads[own->read_count++] = *read == 'a' ? at->a : *read == 'b' ? at->b : at->c;
    own->result = type_of_kind(info->to == '*' ? result_kind(shape, position) : info->to);
    if (info->family == FAMILY_LITERAL)
        own->result = type_is_wide(own->result) ? SLOT_WIDE_CONSTANT : SLOT_NARROW_CONSTANT;
    if (at->operation == DO_begin_locking &&
        (shape->method->flags & (ACC_SYNCHRONIZED | ACC_STATIC)) == ACC_SYNCHRONIZED)
        own->reads[own->read_count++] = 0;
    if (at->operation == DO_new_nested)
        own->argument_slots = at->c;
    if (at->operation == DO_call_native)
        own->argument_slots = method_info(shape->method).arg_slots;
    if (info->family == FAMILY_INVOKE) {
        unsigned opcode = *shape_bytecode(shape, position);
        own->argument_slots = descriptor_arg_slots(shape_member(shape, position).descriptor) +
                              (opcode != OP_invokestatic && opcode != OP_invokedynamic);
    }
}

uint32_t shape_successor_count(const Shape *shape, uint32_t position)
{
    const Instruction *at = &shape->code[position];
    switch (instruction_info(at)->family) {
    case FAMILY_BRANCH:
        return 2;
    case FAMILY_SWITCH:
        return (uint32_t)at->k + 1;
    case FAMILY_RETURN:
    case FAMILY_THROW:
        return 0;
    default:
        return 1;
    }
}

static OperationFamily family_at(const Shape *shape, uint32_t position)
{
    return instruction_info(&shape->code[position])->family;
}

uint32_t shape_successor(const Shape *shape, uint32_t position, uint32_t index)
{
    OperationFamily family = family_at(shape, position);
    if (family == FAMILY_SWITCH)
        position += 1 + index;
    else if (index || (family != FAMILY_BRANCH && family != FAMILY_JUMP))
        return position + 1;
    return (uint32_t)((int32_t)position + shape->code[position].k / (int32_t)sizeof(Instruction));
}

uint32_t shape_edge_count(const Shape *shape, uint32_t position, uint32_t index)
{
    if (family_at(shape, position) == FAMILY_SWITCH)
        return shape->cells[position + 1 + index].taken;
    return index ? shape->cells[position].skipped : shape->cells[position].taken;
}

static void find_leaders(Shape *shape)
{
    const Code *code = shape->method->code;
    for (uint32_t position = 0; position < shape->length; position++) {
        describe_instruction(shape, position);
        OperationFamily family = family_at(shape, position);
        uint32_t count = shape_successor_count(shape, position);
        if (count == 1 && family != FAMILY_JUMP && family != FAMILY_SWITCH)
            continue;
        shape->instructions[position + 1].is_leader = true;
        for (uint32_t i = 0; i < count; i++)
            shape->instructions[shape_successor(shape, position, i)].is_leader = true;
    }
    for (const Handler *each = code_handlers(code);
         each < code_handlers(code) + code->handler_count; each++) {
        shape->instructions[each->target].is_leader = true;
        for (uint32_t position = each->first; position < each->end; position++)
            shape->instructions[position].has_handler =
                instruction_info(&shape->code[position])->traits & OT_THROWS;
    }
    shape->instructions[0].is_leader = shape->instructions[shape->length].is_leader = true;
    if (shape->entry != METHOD_ENTRY)
        shape->instructions[shape->entry].is_leader = true;
}

bool shape_add_handler_live(const Shape *shape, uint32_t position, Bits *live)
{
    const Code *code = shape->method->code;
    unsigned thrown = code_exception_slot(shape->method->code);
    bool had_thrown = bits_has(live, thrown);
    for (uint32_t i = 0; shape->instructions[position].has_handler && i < code->handler_count; i++)
        if (position >= code_handlers(code)[i].first && position < code_handlers(code)[i].end)
            bits_add_all(live, shape_live(shape, code_handlers(code)[i].target), shape->words);
    if (!had_thrown)
        bits_remove(live, thrown);
    if (shape->takes_locks && position > 0)
        bits_add(live, shape->method->code->lock_slot);
    return shape->instructions[position].has_handler || shape->takes_locks;
}

static bool result_is_wide(const InstructionShape *own)
{
    return type_is_wide(own->result) || own->result == SLOT_WIDE_CONSTANT;
}

/* Turns what is live after an instruction into what is live before it. */
static void step_back(const Shape *shape, uint32_t position, Bits *live)
{
    const Instruction *at = &shape->code[position];
    const InstructionShape *own = &shape->instructions[position];
    uint16_t sources[4];
    unsigned moved = shape_move_sources(at, sources);
    bool needed[4] = {false};
    for (unsigned i = moved; i--;) {
        needed[i] = bits_has(live, at->a + i);
        bits_remove(live, at->a + i);
        if (needed[i] && at->operation != DO_move_wide)
            bits_add(live, sources[i]);
    }
    if (at->operation == DO_move_wide && needed[0])
        bits_add(live, sources[0]);
    if (own->result)
        bits_remove(live, at->a);
    if (result_is_wide(own))
        bits_remove(live, at->a + 1U);
    for (unsigned i = 0; i < own->read_count; i++)
        bits_add(live, own->reads[i]);
    for (unsigned i = 0; i < own->argument_slots; i++)
        bits_add(live, at->operation == DO_call_native ? i : shape_argument_slot(at, i));
    shape_add_handler_live(shape, position, live);
}

static void find_liveness(Arena *arena, Shape *shape)
{
    shape->live = NEW(arena, Bits, (shape->length + 1) * shape->words);
    Bits *live = NEW(arena, Bits, shape->words);
    bool goes_back = shape->method->code->handler_count != 0;
    for (bool changed = true; changed; changed &= goes_back) {
        changed = false;
        for (uint32_t position = shape->length; position--;) {
            memset(live, 0, shape->words * sizeof *live);
            for (uint32_t i = shape_successor_count(shape, position); i--;) {
                uint32_t next = shape_successor(shape, position, i);
                goes_back |= next <= position;
                bits_add_all(live, shape_live(shape, next), shape->words);
            }
            step_back(shape, position, live);
            changed |= bits_add_all(shape->live + position * shape->words, live, shape->words);
        }
    }
}

/* Whether a slot holds an untyped constant that can stand for a value of this type. */
static bool is_constant_for(uint8_t slot_type, uint8_t type)
{
    return type < TYPE_COUNT &&
           slot_type == (type_is_wide(type) ? SLOT_WIDE_CONSTANT : SLOT_NARROW_CONSTANT);
}

static uint8_t join_types(uint8_t a, uint8_t b)
{
    if (a == b || is_constant_for(b, a))
        return a;
    return is_constant_for(a, b) ? b : SLOT_UNUSABLE;
}

static bool merge_types(Arena *arena, const Shape *shape, uint32_t position, const uint8_t *types)
{
    uint8_t *known_types = shape->types[position];
    if (!known_types) {
        shape->types[position] = arena_copy(arena, types, shape->slot_count);
        return true;
    }
    bool changed = false;
    EACH_BIT (slot, shape_live(shape, position), shape->words) {
        uint8_t joined = join_types(known_types[slot], types[slot]);
        changed |= joined != known_types[slot];
        known_types[slot] = joined;
    }
    return changed;
}

static bool merge_into_handlers(Arena *arena, const Shape *shape, uint32_t position, uint8_t *types)
{
    const Code *code = shape->method->code;
    uint8_t *thrown = &types[code_exception_slot(shape->method->code)];
    uint8_t saved = *thrown;
    bool changed = false;
    *thrown = TYPE_REF;
    for (const Handler *each = code_handlers(code);
         each < code_handlers(code) + code->handler_count; each++)
        if (position >= each->first && position < each->end)
            changed |= merge_types(arena, shape, each->target, types);
    *thrown = saved;
    return changed;
}

static bool flow_types(Arena *arena, const Shape *shape, uint32_t position, uint8_t *types)
{
    bool changed = false;
    memcpy(types, shape->types[position], shape->slot_count);
    for (;; position++) {
        const Instruction *at = &shape->code[position];
        const InstructionShape *own = &shape->instructions[position];
        if (own->has_handler && shape->entry != METHOD_ENTRY)
            changed |= merge_into_handlers(arena, shape, position, types);
        uint16_t sources[4];
        unsigned moved = at->operation == DO_move_wide ? 0 : shape_move_sources(at, sources);
        for (unsigned i = 0; i < moved; i++)
            types[at->a + i] = types[sources[i]];
        if (own->result || at->operation == DO_move_wide)
            types[at->a] = own->result ? own->result : types[at->b];
        if (result_is_wide(own) || at->operation == DO_move_wide)
            types[at->a + 1] = SLOT_UNUSABLE;
        if (own[1].is_leader)
            break;
    }
    for (uint32_t i = shape_successor_count(shape, position); i--;)
        changed |= merge_types(arena, shape, shape_successor(shape, position, i), types);
    return changed;
}

static void find_types(Arena *arena, Shape *shape, const MethodData *data)
{
    uint8_t *types = NEW(arena, uint8_t, shape->slot_count);
    memset(types, SLOT_UNUSABLE, shape->slot_count);
    for (unsigned i = 0, slot = 0; i < data->argument_count;
         slot += kind_slots(data->arguments[i++]))
        types[slot] = type_of_kind(data->arguments[i]);
    shape->types = NEW(arena, uint8_t *, shape->length + 1);
    merge_types(arena, shape, 0, types);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t position = 0; position < shape->length; position++)
            if (shape->types[position])
                changed |= flow_types(arena, shape, position, types);
    }
}

Shape *shape_analyze(Arena *arena, const MethodData *data, int32_t entry)
{
    const Method *method = data->method;
    const Code *code = method->code;
    if (code->instruction_count > MAX_LENGTH || method->frame_slots > MAX_SLOTS ||
        (uint64_t)code->instruction_count * code->handler_count > MAX_HANDLER_WORK)
        return NULL;
    const Cell *cells = data->cells;
    Shape *shape = NEW(arena, Shape, 1);
    *shape = (Shape){
        .method = method,
        .code = code->instructions,
        .length = code->instruction_count,
        .slot_count = method->frame_slots,
        .words = bits_words(method->frame_slots),
        .cells = cells ? arena_copy(arena, cells, code->instruction_count * sizeof(Cell))
                       : NEW(arena, Cell, code->instruction_count),
        .is_profiled = cells != NULL,
        .takes_locks = code->instructions[0].operation == DO_begin_locking,
        .instructions = NEW(arena, InstructionShape, code->instruction_count + 1),
        .entry = entry,
    };
    find_leaders(shape);
    find_liveness(arena, shape);
    find_types(arena, shape, data);
    return shape_find_regions(arena, shape, data) ? shape : NULL;
}
