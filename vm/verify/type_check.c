/* Verification by type checking (JVMS 4.10.1): one pass, in which every jump must suit the frame
 * that the stack map declares at its target. */
#include <stdio.h>

#include "classfile/attribute.h"
#include "verify/verifier.h"

typedef enum { BY_FALLING, BY_BRANCH, BY_EXCEPTION } Arrival;

static const TypeFrame *declared_frame(const Verifier *v, int64_t bci)
{
    const TypeFrame *const *frames = v->flow;
    return is_instruction(v, bci) ? frames[bci] : NULL;
}

/* Rejects a frame because of one slot, where part is "locals" or "stack". If part is NULL, the
 * stack's depth or the flags are at fault. */
static bool reject_frame(Verifier *v, Arrival arrival, unsigned target, const char *part,
                         unsigned slot, Type found, Type declared)
{
    static const char *const reasons[] = {
        [BY_FALLING] = "Instruction type does not match stack map",
        [BY_BRANCH] = "Inconsistent stackmap frames at branch target %u",
        [BY_EXCEPTION] = "Stack map does not match the one at exception handler %u",
    };
    char reason[80];
    snprintf(reason, sizeof reason, reasons[arrival], target);
    if (!part)
        return verifier_reject(v, "%s", reason);
    TypeText wanted = type_describe(v, declared);
    return verifier_mismatch(v, reason, part, slot, found, wanted.text);
}

static bool arrive(Verifier *v, const TypeFrame *frame, int64_t target, Arrival arrival)
{
    const TypeFrame *declared = declared_frame(v, target);
    if (!declared)
        return verifier_reject(v, "Expecting a stackmap frame at branch target %d", (int)target);
    unsigned bci = (unsigned)target;
    if (frame->depth != declared->depth)
        return reject_frame(v, arrival, bci, NULL, 0, 0, 0);

    for (unsigned i = 0; i < declared->local_count; i++) {
        Type found = frame_local(frame, i);
        if (found != declared->locals[i] && !type_is_assignable(v, found, declared->locals[i]))
            return reject_frame(v, arrival, bci, "locals", i, found, declared->locals[i]);
    }
    for (unsigned i = 0; i < declared->depth; i++)
        if (!type_is_assignable(v, frame->stack[i], declared->stack[i]))
            return reject_frame(v, arrival, bci, "stack", i, frame->stack[i], declared->stack[i]);
    if (frame->flags & ~declared->flags)
        return reject_frame(v, arrival, bci, NULL, 0, 0, 0);
    return verifier_spend(v, declared->local_count + declared->depth);
}

static bool enter_handler(Verifier *v, const TypeFrame *frame, unsigned target)
{
    return arrive(v, frame, target, BY_EXCEPTION);
}

static bool branch(Verifier *v, int64_t target)
{
    int64_t offset = target - v->bci;
    if (offset < -UINT16_MAX || offset > UINT16_MAX)
        return verifier_reject(v, "Illegal target of jump or branch (bci %u + offset %d)", v->bci,
                               (int)offset);
    return arrive(v, &v->frame, target, BY_BRANCH);
}

static bool check_branches(Verifier *v, unsigned flags)
{
    if (flags & OPF_BRANCH)
        return branch(v, opcode_branch_target(v->method.code, v->bci));
    if (!(flags & OPF_SWITCH))
        return true;
    Switch cases = opcode_switch(v->method.code, v->bci);
    bool ok = branch(v, switch_target(&cases, cases.count));
    for (unsigned i = 0; ok && i < cases.count; i++)
        ok = branch(v, switch_target(&cases, i));
    return ok;
}

static bool check_variable_ranges(Verifier *v)
{
    AttributeWalk walk = attribute_walk(v->file, v->method.code_attributes, "LocalVariableTable");
    for (Bytes table; (table = attribute_next(&walk)).data;) {
        for (size_t at = 2; at + 10 <= table.length; at += 10) {
            unsigned start = read_u16(table.data + at);
            unsigned length = read_u16(table.data + at + 2);
            if (!is_instruction(v, start))
                return verifier_fail(v, VERIFY_MALFORMED,
                                     "Illegal local variable table start_pc %u", start);
            if (start + length != v->method.code_length && !is_instruction(v, start + length))
                return verifier_fail(v, VERIFY_MALFORMED, "Illegal local variable table length %u",
                                     length);
        }
    }
    return true;
}

static bool check_instruction(Verifier *v, bool fallen_into)
{
    const TypeFrame *declared = declared_frame(v, v->bci);
    if (!declared && !fallen_into)
        return verifier_reject(v, "Expecting a stack map frame");
    if (declared &&
        ((fallen_into && !arrive(v, &v->frame, v->bci, BY_FALLING)) || !frame_load(v, declared)))
        return false;

    const uint8_t *code = v->method.code + v->bci;
    if (*code == OP_wide && code[1] == OP_ret)
        return verifier_reject(v, "Bad wide instruction");
    if (*code == OP_jsr || *code == OP_jsr_w || *code == OP_ret)
        return verifier_reject(v, "Bad instruction: %02x", *code);
    return check_operands(v) && apply_instruction(v) && check_branches(v, opcode_info[*code].flags);
}

bool check_types(Verifier *v)
{
    v->enter_handler = enter_handler;
    v->local_initialized = NULL;
    if (!check_exception_table(v) || !check_variable_ranges(v))
        return false;
    v->flow = read_stack_map(v);
    if (!v->flow)
        return false;

    const MethodInfo *method = &v->method;
    bool falls_through = true;
    for (v->bci = 0; v->bci < method->code_length;
         v->bci += opcode_length(method->code, method->code_length, v->bci)) {
        if (!check_instruction(v, falls_through))
            return false;
        falls_through = !(opcode_info[method->code[v->bci]].flags & OPF_ENDS);
    }
    return !falls_through || verifier_reject(v, "Control flow falls through code end");
}
