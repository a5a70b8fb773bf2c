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
    Operation operation = instruction->operation;
    if (operation < DO_move || operation > DO_move4)
        return 0;
    sources[0] = instruction->b;
    sources[1] = operation == DO_move_wide ? instruction->b + 1 : instruction->c;
    sources[2] = instruction->d;
    sources[3] = instruction->e;
    return operation <= DO_move_wide ? 1U + operation - DO_move : 2U + operation - DO_move2;
}

/* The operands that an operation reads, and after a colon the kind of its result: a star where the
 * bytecode decides. */
static const char *form_of(Operation operation)
{
    static const char *const conversions[] = {"b:J", "b:F", "b:D", "b:I", "b:F", "b:D",
                                              "b:I", "b:J", "b:D", "b:I", "b:J", "b:F"};
    /* clang-format off */
    switch (operation) {
    case DO_load_constant: case DO_load_mirror: case DO_new_object: case DO_new_nested: return ":L";
    case DO_iadd ... DO_iushr: case DO_lcmp ... DO_dcmpg: return "bc:I";
    case DO_iadd_k ... DO_iushr_k: case DO_ineg: case DO_i2b ... DO_i2s:
    case DO_array_length: case DO_instance_of: return "b:I";
    case DO_ladd ... DO_lushr: return "bc:J";
    case DO_ladd_k ... DO_lushr_k: case DO_lneg: return "b:J";
    case DO_fadd ... DO_frem: return "bc:F";
    case DO_dadd ... DO_drem: return "bc:D";
    case DO_fneg: return "b:F";
    case DO_dneg: return "b:D";
    case DO_i2l ... DO_d2f: return conversions[operation - DO_i2l];
    case DO_if_eq ... DO_if_le: case DO_if_leq ... DO_if_lle: case DO_put_8 ... DO_put_ref:
    case DO_put_own_32: case DO_put_own_ref: return "ab:V";
    case DO_if_eq_k ... DO_if_le_k: case DO_table_switch: case DO_lookup_switch:
    case DO_put_static_8 ... DO_put_static_ref: case DO_construct_root:
    case DO_return_32 ... DO_return_boolean: case DO_check_receiver: case DO_check_cast:
    case DO_throw:
    case DO_end_locking ... DO_monitor_exit: return "a:V";
    case DO_load_s8 ... DO_load_64: return "bc:*";
    case DO_store_8 ... DO_store_ref: return "abc:V";
    case DO_get_s8 ... DO_get_64: case DO_get_own_32: case DO_get_own_64: return "b:*";
    case DO_load_dynamic: case DO_get_static_s8 ... DO_get_static_64:
    case DO_invoke_static ... DO_invoke_member_selecting: return ":*";
    case DO_new_primitives: case DO_new_references: return "b:L";
    case DO_begin_locking: return ":I";
    default: return ":V";
    }
    /* clang-format on */
}

static char result_kind(const Shape *shape, uint32_t position)
{
    const Instruction *at = &shape->code[position];
    if (at->operation == DO_load_dynamic)
        return (char)at->c;
    if (at->operation <= DO_load_64)
        return shape_element_kind(shape, position);
    const char *descriptor = shape_member(shape, position).descriptor;
    return *(*descriptor == '(' ? descriptor_return(descriptor) : descriptor);
}

static void describe_access(const Shape *shape, uint32_t position)
{
    const Instruction *at = &shape->code[position];
    InstructionShape *access = &shape->instructions[position];
    const char *form = form_of(at->operation);
    for (; *form != ':'; form++)
        access->reads[access->read_count++] = *form == 'a' ? at->a : *form == 'b' ? at->b : at->c;
    access->result = type_of_kind(form[1] == '*' ? result_kind(shape, position) : form[1]);
    if (at->operation == DO_constant || at->operation == DO_constant_wide)
        access->result = at->operation == DO_constant ? SLOT_NARROW_CONSTANT : SLOT_WIDE_CONSTANT;
    if (at->operation == DO_begin_locking &&
        (shape->method->flags & (ACC_SYNCHRONIZED | ACC_STATIC)) == ACC_SYNCHRONIZED)
        access->reads[access->read_count++] = 0;
    if (at->operation == DO_new_nested)
        access->argument_slots = at->c;
    if (at->operation == DO_call_native)
        access->argument_slots = shape->method->info->arg_slots;
    if (at->operation >= DO_invoke_static && at->operation <= DO_invoke_member_selecting) {
        unsigned opcode = *shape_bytecode(shape, position);
        access->argument_slots = descriptor_arg_slots(shape_member(shape, position).descriptor) +
                                 (opcode != OP_invokestatic && opcode != OP_invokedynamic);
    }
}

uint32_t shape_successor_count(const Shape *shape, uint32_t position)
{
    const Instruction *at = &shape->code[position];
    switch (at->operation) {
    case DO_if_eq ... DO_if_lle:
        return 2;
    case DO_table_switch:
    case DO_lookup_switch:
        return (uint32_t)at->k + 1;
    case DO_return_void ... DO_return_boolean:
    case DO_throw:
        return 0;
    default:
        return 1;
    }
}

static bool is_switch(const Instruction *at)
{
    return at->operation == DO_table_switch || at->operation == DO_lookup_switch;
}

uint32_t shape_successor(const Shape *shape, uint32_t position, uint32_t index)
{
    if (is_switch(&shape->code[position]))
        position += 1 + index;
    else if (index || shape->code[position].operation < DO_if_eq ||
             shape->code[position].operation > DO_loop)
        return position + 1;
    return (uint32_t)((int32_t)position + shape->code[position].k / (int32_t)sizeof(Instruction));
}

uint32_t shape_edge_count(const Shape *shape, uint32_t position, uint32_t index)
{
    if (is_switch(&shape->code[position]))
        return shape->cells[position + 1 + index].taken;
    return index ? shape->cells[position].skipped : shape->cells[position].taken;
}

static bool may_throw(Operation operation)
{
    return (operation >= DO_load_constant && operation <= DO_load_mirror) || operation == DO_idiv ||
           operation == DO_irem || operation == DO_ldiv || operation == DO_lrem ||
           operation == DO_loop || operation == DO_poll || operation >= DO_load_s8;
}

static void find_leaders(Shape *shape)
{
    const Code *code = shape->method->code;
    for (uint32_t position = 0; position < shape->length; position++) {
        describe_access(shape, position);
        Operation operation = shape->code[position].operation;
        uint32_t count = shape_successor_count(shape, position);
        if (count == 1 && operation != DO_jump && operation != DO_loop &&
            !is_switch(&shape->code[position]))
            continue;
        shape->instructions[position + 1].is_leader = true;
        for (uint32_t i = 0; i < count; i++)
            shape->instructions[shape_successor(shape, position, i)].is_leader = true;
    }
    for (const Handler *each = code->handlers; each < code->handlers + code->handler_count;
         each++) {
        shape->instructions[each->target].is_leader = true;
        for (uint32_t position = each->first; position < each->end; position++)
            shape->instructions[position].has_handler = may_throw(shape->code[position].operation);
    }
    shape->instructions[0].is_leader = shape->instructions[shape->length].is_leader = true;
    if (shape->entry != METHOD_ENTRY)
        shape->instructions[shape->entry].is_leader = true;
}

bool shape_add_handler_live(const Shape *shape, uint32_t position, Bits *live)
{
    const Code *code = shape->method->code;
    unsigned thrown = code_stack_base(shape->method->info);
    bool had_thrown = bits_has(live, thrown);
    for (uint32_t i = 0; shape->instructions[position].has_handler && i < code->handler_count; i++)
        if (position >= code->handlers[i].first && position < code->handlers[i].end)
            bits_add_all(live, shape_live(shape, code->handlers[i].target), shape->words);
    if (!had_thrown)
        bits_remove(live, thrown);
    if (shape->takes_locks && position > 0)
        bits_add(live, code_lock_slot(shape->method->info));
    return shape->instructions[position].has_handler || shape->takes_locks;
}

static bool result_is_wide(const InstructionShape *access)
{
    return type_is_wide(access->result) || access->result == SLOT_WIDE_CONSTANT;
}

/* Turns what is live after an instruction into what is live before it. */
static void step_back(const Shape *shape, uint32_t position, Bits *live)
{
    const Instruction *at = &shape->code[position];
    const InstructionShape *access = &shape->instructions[position];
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
    if (access->result)
        bits_remove(live, at->a);
    if (result_is_wide(access))
        bits_remove(live, at->a + 1U);
    for (unsigned i = 0; i < access->read_count; i++)
        bits_add(live, access->reads[i]);
    for (unsigned i = 0; i < access->argument_slots; i++)
        bits_add(live, at->operation == DO_call_native          ? i
                       : !i && at->operation <= DO_invoke_basic ? at->c
                                                                : at->b + i);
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

static uint8_t join_types(uint8_t a, uint8_t b)
{
    uint8_t low = a < b ? a : b;
    uint8_t high = a < b ? b : a;
    bool fits = high == (type_is_wide(low) ? SLOT_WIDE_CONSTANT : SLOT_NARROW_CONSTANT);
    return a == b || (fits && low <= TYPE_REF) ? low : SLOT_UNUSABLE;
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
    uint8_t *thrown = &types[code_stack_base(shape->method->info)];
    uint8_t saved = *thrown;
    bool changed = false;
    *thrown = TYPE_REF;
    for (const Handler *each = code->handlers; each < code->handlers + code->handler_count; each++)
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
        const InstructionShape *access = &shape->instructions[position];
        if (access->has_handler && shape->entry != METHOD_ENTRY)
            changed |= merge_into_handlers(arena, shape, position, types);
        uint16_t sources[4];
        unsigned moved = at->operation == DO_move_wide ? 0 : shape_move_sources(at, sources);
        for (unsigned i = 0; i < moved; i++)
            types[at->a + i] = types[sources[i]];
        if (access->result || at->operation == DO_move_wide)
            types[at->a] = access->result ? access->result : types[at->b];
        if (result_is_wide(access) || at->operation == DO_move_wide)
            types[at->a + 1] = SLOT_UNUSABLE;
        if (access[1].is_leader)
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
