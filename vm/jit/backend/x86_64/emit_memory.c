/* Code for loads and stores: in the heap, in metadata, and at raw addresses.
 *
 * On x86-64 every load acquires, every store releases, and a locked instruction does both. All that
 * the processor reorders is a store with a later load. So only a sequentially consistent store or
 * fence needs an instruction for its order. */
#include <stddef.h>

#include "jit/backend/x86_64/emit.h"
#include "runtime/class_state.h"
#include "runtime/intrinsic.h"
#include "runtime/known.h"

static void define_by(Generator *gen, uint32_t opcode, AsmOperand from)
{
    asm_op(&gen->as, opcode, regalloc_define(gen, NO_REGISTER), from);
}

static AsmOperand field_of(Generator *gen, Node *object, int64_t offset)
{
    int64_t fixed = (int64_t)(constant_bits(object) << REF_SHIFT) + offset;
    return node_is_constant(object) && fits_32(fixed) ? at(HEAP, fixed)
                                                      : in_heap(regalloc_use(gen, object), offset);
}

/* May use rax. */
static AsmOperand place_of(Generator *gen, const Node *node, bool has_index)
{
    AsmOperand field = field_of(gen, node_input(node, 0), node->value);
    if (!has_index)
        return field;
    Register index = regalloc_use(gen, node_input(node, 1));
    if (field.index != NO_REGISTER)
        asm_op(&gen->as, X_LEA | X_WIDE, RAX, in_heap(field.index, 0));
    return indexed(field.index == NO_REGISTER ? HEAP : RAX, index, storage_shift(node->storage),
                   field.displacement);
}

static void store(Generator *gen, AsmOperand to, Storage storage, Node *value)
{
    static const uint32_t sizes[] = {X_BYTE, X_66, 0, X_WIDE};
    unsigned shift = storage_shift(storage);
    if (is_immediate(value)) {
        asm_op(&gen->as, shift ? X_STORE_CONSTANT | sizes[shift] : X_STORE_CONSTANT_8, 0, to);
        asm_bytes(&gen->as, (uint64_t)value->value, shift < 2 ? 1U << shift : 4);
    } else if (type_is_floating(value->type)) {
        asm_op(&gen->as, X_SSE_STORE | precision_of(value), regalloc_use(gen, value), to);
    } else {
        asm_op(&gen->as, shift ? X_STORE | sizes[shift] : X_STORE_8, regalloc_use(gen, value), to);
    }
}

static void mark_card(Generator *gen, AsmOperand slot)
{
    Assembler *as = &gen->as;
    if (slot.base == HEAP && slot.index != NO_REGISTER) {
        asm_op(as, X_LEA | X_WIDE, RAX,
               indexed(NO_REGISTER, slot.index, slot.scale, slot.displacement));
    } else {
        asm_op(as, X_LEA | X_WIDE, RAX, slot);
        asm_alu(as, ALU_SUB, X_WIDE, RAX, in_register(HEAP));
    }
    asm_shift(as, SHIFT_SHR, X_WIDE, RAX, CARD_SHIFT);
    asm_alu(as, ALU_ADD, X_WIDE, RAX, IN_THREAD(cards));

    /* As ref_stored. The store has an opcode, an operand and the constant. */
    enum { SHORT_JUMP = 0x70, STORE_BYTES = 3 };
    asm_op(as, X_ALU_CONSTANT_8, ALU_CMP, at(RAX, 0));
    asm_bytes(as, CARD_DIRTY, 1);
    asm_bytes(as, SHORT_JUMP | CC_E | STORE_BYTES << 8, 2);
    asm_op(as, X_STORE_CONSTANT_8, 0, at(RAX, 0));
    asm_bytes(as, CARD_DIRTY, 1);
}

/* A locked instruction costs less than mfence. */
static void emit_fence(Generator *gen, MemoryOrder order)
{
    if (order != ORDER_SEQ_CST)
        return;
    asm_op(&gen->as, X_ALU_CONSTANT_8 | X_LOCK, ALU_ADD, at(RSP, -8));
    asm_bytes(&gen->as, 0, 1);
}

static void emit_store(Generator *gen, const Node *node, AsmOperand to)
{
    Node *value = node_last_input(node);
    store(gen, to, node->storage, value);
    if (value->type == TYPE_REF && !node->needs_no_barrier)
        mark_card(gen, to);
    emit_fence(gen, node->order);
}

/* The address that Unsafe means by a base and an offset; see UNSAFE_STATIC_BIT. */
static void emit_address(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    Node *base = node_input(node, 0);
    Node *offset = node_input(node, 1);
    bool has_base = node->known.is_non_null;
    if (node_is_constant(offset) && offset->value > 0 && offset->value <= UINT16_MAX && has_base) {
        define_by(gen, X_LEA | X_WIDE, field_of(gen, base, offset->value));
        return;
    }
    regalloc_fetch(gen, R11, offset);
    Label done = asm_label(as);
    if (!node_is_constant(base) || base->value) {
        regalloc_fetch(gen, RAX, base);
        if (!has_base) {
            asm_op(as, X_TEST, RAX, in_register(RAX));
            asm_jump(as, CC_E, done);
        }
        Label is_static = asm_label(as);
        Label resume = asm_label(as);
        asm_op(as, X_BIT_CONSTANT | X_WIDE, BIT_RESET, in_register(R11));
        asm_bytes(as, (uint64_t)__builtin_ctzll(UNSAFE_STATIC_BIT), 1);
        asm_jump(as, CC_B, is_static);
        asm_bind(as, resume);
        asm_op(as, X_LEA | X_WIDE, RAX, in_heap(RAX, 0));
        asm_alu(as, ALU_ADD, X_WIDE, R11, in_register(RAX));
        Section before = asm_switch(as, SECTION_SLOW);
        asm_bind(as, is_static);
        asm_op(as, X_LOAD, RAX, in_heap(RAX, known.mirror_state));
        asm_jump(as, CC_ALWAYS, resume);
        asm_switch(as, before);
    }
    asm_bind(as, done);
    define_by(gen, X_LOAD | X_WIDE, in_register(R11));
}

static void emit_exchange(Generator *gen, const Node *node)
{
    Register address = regalloc_use(gen, node_input(node, 0));
    Register value = regalloc_use(gen, node_input(node, 2));
    regalloc_fetch(gen, RAX, node_input(node, 1));
    asm_op(&gen->as, X_CMPXCHG | width_of(node), value, at(address, 0));
    define_by(gen, X_LOAD | width_of(node), in_register(RAX));
}

static void emit_class_id_or(Generator *gen, const Node *node)
{
    Register object = regalloc_use(gen, node_input(node, 0));
    Label done = asm_label(&gen->as);
    asm_load_constant(&gen->as, RAX, (uint64_t)node->value);
    asm_op(&gen->as, X_TEST, object, in_register(object));
    asm_jump(&gen->as, CC_E, done);
    asm_op(&gen->as, X_LOAD, RAX, in_heap(object, offsetof(Object, class_id)));
    asm_bind(&gen->as, done);
    define_by(gen, X_LOAD, in_register(RAX));
}

static void emit_class_state(Generator *gen, const Node *id)
{
    if (node_is_constant(id)) {
        define_by(gen, X_LOAD, at(HEAP, -id->value * (int64_t)sizeof(Ref)));
        return;
    }
    regalloc_fetch(gen, RAX, id);
    asm_op(&gen->as, X_UNARY | X_WIDE, UNARY_NEG, in_register(RAX));
    define_by(gen, X_LOAD, indexed(HEAP, RAX, 2, 0));
}

enum { PAUSE_INSTRUCTION = 0x90f3 };

bool emit_memory(Generator *gen, Node *node)
{
    Assembler *as = &gen->as;
    Node *input = node->inputs.count ? node_input(node, 0) : node;
    switch (node->operation) {
    case IR_CLASS_ID:
    case IR_LENGTH:
        define_by(gen, X_LOAD,
                  field_of(gen, input, node->operation == IR_LENGTH ? ARRAY_LENGTH_OFFSET : 0));
        break;
    case IR_CLASS_ID_OR:
        emit_class_id_or(gen, node);
        break;
    case IR_CLASS_STATE:
        emit_class_state(gen, input);
        break;
    case IR_HELD:
        define_by(gen, X_LOAD, at(HEAP, FACTS_OFFSET - node->value * (int64_t)sizeof(Ref)));
        break;
    case IR_CLASS_TRAITS:
        emit_class(gen, RAX, regalloc_use(gen, input));
        define_by(gen, X_MOVZX_16, at(RAX, offsetof(Class, traits)));
        break;
    case IR_VTABLE_ENTRY:
        emit_class(gen, RAX, regalloc_use(gen, input));
        asm_op(as, X_LOAD | X_WIDE, RAX, at(RAX, offsetof(Class, vtable)));
        define_by(gen, X_LOAD | X_WIDE, at(RAX, node->value * 8));
        break;
    case IR_LOAD:
        define_by(gen, load_opcode(node), place_of(gen, node, node->inputs.count > 1));
        break;
    case IR_STORE:
        emit_store(gen, node, place_of(gen, node, node->inputs.count > 2));
        break;
    case IR_CURRENT_THREAD:
    case IR_LOAD_THREAD:
        define_by(gen, X_LOAD, at(THREAD, node->value));
        break;
    case IR_STORE_THREAD:
        store(gen, at(THREAD, node->value), STORAGE_64, input);
        break;
    case IR_ADDRESS:
        emit_address(gen, node);
        break;
    case IR_LOAD_RAW:
        define_by(gen, load_opcode(node), at(regalloc_use(gen, input), node->value));
        break;
    case IR_STORE_RAW:
        emit_store(gen, node, at(regalloc_use(gen, input), 0));
        break;
    case IR_EXCHANGE:
        emit_exchange(gen, node);
        break;
    case IR_MARK_CARD:
        mark_card(gen, at(regalloc_use(gen, input), 0));
        break;
    case IR_FENCE:
        if (node->value)
            asm_bytes(as, PAUSE_INSTRUCTION, 2);
        emit_fence(gen, node->order);
        break;
    default:
        return node->operation == IR_KEEP_ALIVE;
    }
    return true;
}
