/* Tests, as comparisons that set the flags. */
#include <stddef.h>

#include "jit/backend/x86_64/emit.h"
#include "runtime/class_state.h"

void emit_class(Generator *gen, Register to, Register id)
{
    asm_load_constant(&gen->as, to, (uintptr_t)class_table);
    asm_op(&gen->as, X_LOAD | X_WIDE, to, indexed(to, id, 3, 0));
}

/* Unordered operands set all of the carry, zero and parity flags. */
static Flags compare_floating(Generator *gen, Test test)
{
    bool is_equality = condition_is(test.condition, COMPARES_EQUALITY);
    bool wants_less = test.condition == IF_LT || test.condition == IF_LE;
    bool is_strict = test.condition == IF_LT || test.condition == IF_GT;
    bool swaps = !is_equality && wants_less != test.if_unordered;
    Register left = regalloc_use(gen, swaps ? test.right : test.left);
    AsmOperand right = operand_of(gen, swaps ? test.left : test.right);
    asm_op(&gen->as, X_UCOMIS | (test.left->type == TYPE_DOUBLE ? X_66 : 0), left, right);
    if (!is_equality)
        return test.if_unordered ? (is_strict ? CC_B : CC_BE) : is_strict ? CC_A : CC_AE;
    if (test.if_unordered == (test.condition == IF_NE)) {
        asm_op(&gen->as, X_SET | CC_NP, 0, in_register(RAX));
        asm_op(&gen->as, X_SET | CC_E, 0, in_register(R11));
        asm_op(&gen->as, (X_TEST - 1) | X_BYTE, R11, in_register(RAX));
        return test.condition == IF_EQ ? CC_NE : CC_E;
    }
    return test.condition == IF_EQ ? CC_E : CC_NE;
}

static Flags compare_integers(Generator *gen, Test test)
{
    static const struct {
        uint8_t straight;
        uint8_t swapped; /* If the right input is compared with the left. */
    } flags[] = {
        [IF_EQ] = {CC_E, CC_E},    [IF_NE] = {CC_NE, CC_NE},        [IF_LT] = {CC_L, CC_G},
        [IF_GE] = {CC_GE, CC_LE},  [IF_GT] = {CC_G, CC_L},          [IF_LE] = {CC_LE, CC_GE},
        [IF_BELOW] = {CC_B, CC_A}, [IF_NOT_BELOW] = {CC_AE, CC_BE},
    };
    uint32_t wide = width_of(test.left);
    if (is_immediate(test.left) && test.right->id) {
        asm_alu_constant(&gen->as, ALU_CMP, wide, operand_of(gen, test.right),
                         (int32_t)test.left->value);
        return flags[test.condition].swapped;
    }
    Register left = regalloc_use(gen, test.left);
    if (is_immediate(test.right) && !test.right->value)
        asm_op(&gen->as, X_TEST | wide, left, in_register(left));
    else if (is_immediate(test.right))
        asm_alu_constant(&gen->as, ALU_CMP, wide, in_register(left), (int32_t)test.right->value);
    else
        asm_alu(&gen->as, ALU_CMP, wide, left, operand_of(gen, test.right));
    return flags[test.condition].straight;
}

/* Asks the runtime whether the class in r11 is a subtype of that in rax. As in every class test
 * here, the zero flag means yes. */
static void ask_runtime(Generator *gen)
{
    target_call_helper(&gen->as, HELPER_is_subtype);
    asm_alu_constant(&gen->as, ALU_CMP, 0, in_register(RAX), true);
}

static void test_subtype(Generator *gen, Register id, const Class *target)
{
    Assembler *as = &gen->as;
    if (target->display_index < DISPLAY_DEPTH) {
        emit_class(gen, RAX, id);
        asm_alu_constant(as, ALU_CMP, 0,
                         at(RAX, (int64_t)(offsetof(Class, display) + 4UL * target->display_index)),
                         (int32_t)target->id);
        return;
    }
    Label again = asm_label(as);
    Label done = asm_label(as);
    asm_alu_constant(as, ALU_CMP, 0, in_register(id), (int32_t)target->id);
    asm_jump(as, CC_E, done);
    emit_class(gen, R11, id);
    if (class_is_interface(target)) {
        asm_op(as, X_LOAD | X_WIDE, RAX, at(R11, offsetof(Class, all_interfaces)));
        asm_op(as, X_LOAD, R11, at(R11, offsetof(Class, all_interface_count)));
        asm_bind(as, again);
        asm_alu_constant(as, ALU_SUB, 0, in_register(R11), 1);
        asm_jump(as, CC_B, done);
        asm_alu_constant(as, ALU_CMP, 0, indexed(RAX, R11, 3, offsetof(InterfaceEntry, id)),
                         (int32_t)target->id);
        asm_jump(as, CC_NE, again);
    } else {
        asm_load_constant(as, RAX, (uintptr_t)target);
        ask_runtime(gen);
    }
    asm_bind(as, done);
}

static void test_storable(Generator *gen, Register value, Register array)
{
    Assembler *as = &gen->as;
    Register index = regalloc_temporary(gen);
    Label deep = asm_label(as);
    Label done = asm_label(as);
    asm_op(as, X_TEST, value, in_register(value));
    asm_jump(as, CC_E, done);
    emit_class(gen, R11, value);
    emit_class(gen, RAX, array);
    asm_op(as, X_LOAD | X_WIDE, RAX, at(RAX, offsetof(Class, component)));
    asm_op(as, X_LOAD, index, at(RAX, offsetof(Class, display_index)));
    asm_alu_constant(as, ALU_CMP, 0, in_register(index), DISPLAY_DEPTH);
    asm_jump(as, CC_AE, deep);
    asm_op(as, X_LOAD, index, indexed(R11, index, 2, offsetof(Class, display)));
    asm_alu(as, ALU_CMP, 0, index, at(RAX, offsetof(Class, id)));
    asm_bind(as, done);

    Section before = asm_switch(as, SECTION_SLOW);
    asm_bind(as, deep);
    asm_alu(as, ALU_CMP, X_WIDE, RAX, in_register(R11));
    asm_jump(as, CC_E, done);
    ask_runtime(gen);
    asm_jump(as, CC_ALWAYS, done);
    asm_switch(as, before);
}

Flags emit_test(Generator *gen, Test test)
{
    if (test.condition == IF_FACT && !test.right->value) {
        asm_op(&gen->as, X_ALU_CONSTANT_8, ALU_SUB, IN_THREAD(tiering.stress_left));
        asm_bytes(&gen->as, 1, 1);
        return CC_AE;
    }
    if (test.condition == IF_FACT) {
        asm_op(&gen->as, X_ALU_CONSTANT_8, ALU_CMP, at(HEAP, FACTS_OFFSET + test.right->value));
        asm_bytes(&gen->as, 0, 1);
        return CC_NE;
    }
    if (!condition_is_on_classes(test.condition))
        return type_is_floating(test.left->type) ? compare_floating(gen, test)
                                                 : compare_integers(gen, test);
    Register id = regalloc_use(gen, test.left);
    if (condition_is(test.condition, COMPARES_FOR_STORE))
        test_storable(gen, id, regalloc_use(gen, test.right));
    else
        test_subtype(gen, id, class_table[test.right->value]);
    return condition_info[test.condition].is_negative ? CC_NE : CC_E;
}
