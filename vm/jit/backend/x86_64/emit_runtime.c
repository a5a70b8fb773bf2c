/* Code for calls, and for the operations that have a fast path here and a helper behind it. */
#include <stddef.h>

#include "classes/resolve.h"
#include "jit/backend/x86_64/emit.h"
#include "jit/code/domain.h"
#include "runtime/object.h"

/* Code between begin_slow and end_slow goes out of line, and jumps back when it is done. */
typedef struct {
    Label start;
    Label done;
    Section section;
} SlowPath;

static SlowPath slow_path(Generator *gen)
{
    return (SlowPath){asm_label(&gen->as), asm_label(&gen->as), gen->as.section};
}

static void begin_slow(Generator *gen, SlowPath path)
{
    asm_bind(&gen->as, path.done);
    asm_switch(&gen->as, SECTION_SLOW);
    asm_bind(&gen->as, path.start);
}

static void end_slow(Generator *gen, SlowPath path)
{
    asm_jump(&gen->as, CC_ALWAYS, path.done);
    asm_switch(&gen->as, path.section);
}

static void take_result(Generator *gen)
{
    if (gen->node->type != TYPE_VOID && !lifetime_of(gen, gen->node)->is_unused)
        asm_op(&gen->as, X_LOAD | width_of(gen->node), regalloc_define(gen, NO_REGISTER),
               in_register(RAX));
}

/* A negative length is read as unsigned. No buffer has room for that, so the helper throws. */
static void emit_allocation(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    const Class *cls = node->target;
    Register length = node->inputs.count ? regalloc_use(gen, node_input(node, 0)) : NO_REGISTER;
    SlowPath path = slow_path(gen);
    asm_op(as, X_LOAD | X_WIDE, RAX, IN_THREAD(carrier.alloc_top));
    if (length == NO_REGISTER) {
        asm_op(as, X_LEA | X_WIDE, R11, at(RAX, cls->instance_size));
    } else {
        asm_op(as, X_LEA | X_WIDE, R11,
               indexed(RAX, length, cls->element_shift, ARRAY_DATA_OFFSET + OBJECT_ALIGNMENT - 1));
        asm_alu_constant(as, ALU_AND, X_WIDE, in_register(R11), -OBJECT_ALIGNMENT);
    }
    asm_alu(as, ALU_CMP, X_WIDE, R11, IN_THREAD(carrier.alloc_end));
    asm_jump(as, CC_A, path.start);
    asm_op(as, X_STORE | X_WIDE, R11, IN_THREAD(carrier.alloc_top));
    asm_op(as, X_STORE_CONSTANT, 0, at(RAX, offsetof(Object, class_id)));
    asm_bytes(as, cls->id, 4);
    if (length != NO_REGISTER)
        asm_op(as, X_STORE, length, at(RAX, ARRAY_LENGTH_OFFSET));
    asm_alu(as, ALU_SUB, X_WIDE, RAX, in_register(HEAP));
    asm_shift(as, SHIFT_SHR, X_WIDE, RAX, REF_SHIFT);

    begin_slow(gen, path);
    asm_load_constant(as, R11, (uintptr_t)cls);
    if (length != NO_REGISTER)
        asm_move(as, in_register(RAX), in_register(length));
    site_call_helper(gen, HELPER_allocate);
    end_slow(gen, path);
    take_result(gen);
}

/* Leaves in a register where the thread's next lock would be listed. */
static void find_locks_end(Generator *gen, Register to)
{
    _Static_assert(sizeof(HeldLock) == 8, "see below");
    asm_op(&gen->as, X_LOAD, to, IN_THREAD(stack.lock_count));
    asm_shift(&gen->as, SHIFT_SHL, X_WIDE, to, 3);
    asm_alu(&gen->as, ALU_ADD, X_WIDE, to, IN_THREAD(stack.locks));
}

/* Flips the header's lock bit atomically. Jumps to failed if the header has any of the bits in
 * absent. */
static void flip_lock(Generator *gen, Register object, int32_t absent, Label failed)
{
    Assembler *as = &gen->as;
    AsmOperand mark = in_heap(object, offsetof(Object, mark));
    asm_op(as, X_LOAD, RAX, mark);
    asm_alu_constant(as, ALU_AND, 0, in_register(RAX), ~absent);
    asm_op(as, X_LOAD, R11, in_register(RAX));
    asm_alu_constant(as, ALU_XOR, 0, in_register(R11), MARK_LOCKED);
    asm_op(as, X_CMPXCHG, R11, mark);
    asm_jump(as, CC_NE, failed);
}

/* As monitor_try_enter. */
static void emit_lock(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    Register object = regalloc_use(gen, node_input(node, 0));
    SlowPath path = slow_path(gen);
    asm_op(as, X_LOAD, RAX, IN_THREAD(stack.lock_count));
    asm_alu(as, ALU_CMP, 0, RAX, IN_THREAD(stack.lock_capacity));
    asm_jump(as, CC_E, path.start);
    flip_lock(gen, object, MARK_LOCKED, path.start);
    find_locks_end(gen, RAX);
    asm_op(as, X_STORE, object, at(RAX, offsetof(HeldLock, object)));
    asm_op(as, X_STORE_CONSTANT, 0, at(RAX, offsetof(HeldLock, is_first)));
    asm_bytes(as, true, 4);
    asm_alu_constant(as, ALU_ADD, 0, IN_THREAD(stack.lock_count), 1);

    begin_slow(gen, path);
    asm_move(as, in_register(R11), in_register(object));
    site_call_helper(gen, HELPER_lock);
    end_slow(gen, path);
}

/* As monitor_try_exit. */
static void emit_unlock(Generator *gen)
{
    Assembler *as = &gen->as;
    Register object = regalloc_temporary(gen);
    SlowPath path = slow_path(gen);
    Label released = asm_label(as);
    find_locks_end(gen, RAX);
    asm_op(as, X_LOAD, object, at(RAX, (int64_t)offsetof(HeldLock, object) - 8));
    asm_alu_constant(as, ALU_CMP, 0, at(RAX, (int64_t)offsetof(HeldLock, is_first) - 8), false);
    asm_jump(as, CC_E, released);
    flip_lock(gen, object, MARK_CONTENDED, path.start);
    asm_bind(as, released);
    asm_alu_constant(as, ALU_SUB, 0, IN_THREAD(stack.lock_count), 1);

    begin_slow(gen, path);
    site_call_helper(gen, HELPER_unlock);
    end_slow(gen, path);
}

static void emit_poll(Generator *gen, bool checks_stack)
{
    Assembler *as = &gen->as;
    SlowPath path = slow_path(gen);
    if (checks_stack) {
        asm_alu(as, ALU_CMP, X_WIDE, RSP, IN_THREAD(carrier.c_stack_limit));
        asm_jump(as, CC_B, path.start);
    }
    asm_alu_constant(as, ALU_CMP, 0, IN_THREAD(carrier.attention), 0);
    asm_jump(as, CC_NE, path.start);

    begin_slow(gen, path);
    asm_load_constant(as, R11, checks_stack);
    site_call_helper(gen, HELPER_attend);
    end_slow(gen, path);
}

static void load_or_miss(Generator *gen, Register to, AsmOperand from, Label missed)
{
    asm_op(&gen->as, X_LOAD | X_WIDE, to, from);
    asm_op(&gen->as, X_TEST | X_WIDE, to, in_register(to));
    asm_jump(&gen->as, CC_E, missed);
}

/* Leaves the callee's MethodData in rax. If the domain has not cached it yet, leaves instead the
 * word of helper_stubs whose helper finds and calls it. */
static void emit_selection(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    uint64_t link = (uint64_t)node->value;
    bool is_virtual = node->operation == IR_CALL_VIRTUAL;
    SlowPath path = slow_path(gen);
    asm_op(as, X_LOAD, RAX, in_heap(argument_register(0), offsetof(Object, class_id)));
    asm_op(as, X_LOAD | X_WIDE, R11, IN_THREAD(tiering.class_data));
    load_or_miss(gen, R11, indexed(R11, RAX, 3, 0), path.start);
    if (is_virtual) {
        load_or_miss(gen, RAX,
                     at(R11, (int64_t)(offsetof(ClassData, vtable) + 8 * (link >> LINK_TAG_BITS))),
                     path.start);
    } else {
        _Static_assert(offsetof(CachedSelection, next) == 0, "a bucket is read like a selection");
        Label again = asm_label(as);
        asm_load_constant(as, RAX, link);
        asm_alu_constant(as, ALU_ADD, X_WIDE, in_register(R11),
                         (int32_t)(offsetof(ClassData, selections) + 8UL * selection_bucket(link)));
        asm_bind(as, again);
        load_or_miss(gen, R11, at(R11, 0), path.start);
        asm_alu(as, ALU_CMP, X_WIDE, RAX, at(R11, offsetof(CachedSelection, link)));
        asm_jump(as, CC_NE, again);
        asm_op(as, X_LOAD | X_WIDE, RAX, at(R11, offsetof(CachedSelection, target)));
    }

    begin_slow(gen, path);
    asm_load_constant(as, R11, link);
    asm_load_constant(
        as, RAX,
        (uintptr_t)&helper_stubs[is_virtual ? HELPER_select_virtual : HELPER_select_interface]);
    end_slow(gen, path);
}

/* A variadic function is told in rax at most how many of its arguments are in xmm registers. */
static void emit_c_call(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    bool is_real = node->value == 'F' || node->value == 'D';
    asm_load_constant(as, RAX, C_REAL_ARGUMENTS);
    if (node->operation == IR_CALL_C) {
        asm_load_constant(as, R11, (uint64_t)node->value | (is_real ? C_RESULT_IS_REAL : 0));
        asm_call(as, stub_call_c);
        site_mark(gen);
        return;
    }
    asm_op(as, X_INDIRECT, INDIRECT_CALL, in_register(R10));
    if (is_real)
        asm_move(as, in_register(RAX), in_register(XMM0));
}

static void emit_call(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    regalloc_pass_arguments(gen);
    if (node->operation == IR_CALL_LEAF) {
        asm_move(as, in_register(RDI), in_register(THREAD));
        asm_call(as, node->target);
    } else if (node_calls_c(node)) {
        emit_c_call(gen, node);
    } else if (node->operation == IR_CALL_RUNTIME) {
        site_call_helper(gen, (RuntimeHelper)node->value);
    } else {
        if (node->operation == IR_CALL)
            asm_load_constant(as, RAX, (uintptr_t)node->target);
        else
            emit_selection(gen, node);
        asm_op(as, X_INDIRECT, INDIRECT_CALL, at(RAX, offsetof(MethodData, entry)));
        site_mark(gen);
    }
    take_result(gen);
}

bool emit_runtime(Generator *gen, Node *node)
{
    switch (node->operation) {
    case IR_NEW:
    case IR_NEW_ARRAY:
        emit_allocation(gen, node);
        return true;
    case IR_LOCK:
        emit_lock(gen, node);
        return true;
    case IR_UNLOCK:
        emit_unlock(gen);
        return true;
    case IR_TOP_LOCK:
        find_locks_end(gen, RAX);
        asm_op(&gen->as, X_LOAD, regalloc_define(gen, NO_REGISTER),
               at(RAX, (int64_t)offsetof(HeldLock, object) - 8));
        return true;
    case IR_POLL:
    case IR_CHECK_STACK:
        emit_poll(gen, node->operation == IR_CHECK_STACK);
        return true;
    default:
        if (node_is(node, IR_CALLS))
            emit_call(gen, node);
        return node_is(node, IR_CALLS);
    }
}
