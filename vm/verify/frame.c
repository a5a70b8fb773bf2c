/* The operand stack and locals of the instruction being verified. */
#include <stdio.h>
#include <string.h>

#include "verify/verifier.h"

static void copy_frame(const TypeFrame *from, TypeFrame *to)
{
    for (size_t i = 0; i < from->local_count; i++)
        to->locals[i] = from->locals[i];
    for (size_t i = 0; i < from->depth; i++)
        to->stack[i] = from->stack[i];
    to->local_count = from->local_count;
    to->depth = from->depth;
    to->flags = from->flags;
}

bool frame_load(Verifier *v, const TypeFrame *from)
{
    copy_frame(from, &v->frame);
    v->frame_version++;
    return verifier_spend(v, from->local_count + from->depth);
}

bool frame_save(Verifier *v, const TypeFrame *from, TypeFrame *to)
{
    to->locals =
        verifier_alloc(v, &v->method_memory, from->local_count + from->depth, sizeof(Type));
    if (!to->locals)
        return false;
    to->stack = to->locals + from->local_count;
    copy_frame(from, to);
    return true;
}

/* If this overwrites half of a long or double, the other half is left as it is. That is safe,
 * because loads and comparisons of frames look at both halves. */
bool frame_set_local(Verifier *v, unsigned slot, Type type)
{
    TypeFrame *frame = &v->frame;
    if (frame_local(frame, slot) == type)
        return true;
    if (slot >= frame->local_count) {
        size_t gap = slot - frame->local_count;
        if (!verifier_spend(v, gap))
            return false;
        memset(frame->locals + frame->local_count, TYPE_TOP, gap * sizeof(Type));
        frame->local_count = slot + 1;
    }
    frame->locals[slot] = type;
    v->frame_version++;
    return true;
}

Type *frame_peek(Verifier *v, unsigned depth)
{
    if (depth < v->frame.depth)
        return &v->frame.stack[v->frame.depth - 1 - depth];
    verifier_reject(v, "Operand stack underflow");
    return NULL;
}

bool frame_reject_operand(Verifier *v, unsigned depth, const char *reason, const char *wanted)
{
    unsigned slot = v->frame.depth - 1 - depth;
    return verifier_mismatch(v, reason ? reason : "Bad type on operand stack", "stack", slot,
                             v->frame.stack[slot], wanted);
}

bool frame_reject_for_opcode(Verifier *v, unsigned depth, const char *wanted)
{
    char reason[64];
    snprintf(reason, sizeof reason, "Bad type on operand stack in %s",
             opcode_info[v->method.code[v->bci]].name);
    return frame_reject_operand(v, depth, reason, wanted);
}

bool frame_expect(Verifier *v, unsigned depth, Type type)
{
    const Type *found = frame_peek(v, depth);
    if (!found || !verifier_ok(v))
        return false;
    if (*found == type || type_is_assignable(v, *found, type))
        return true;
    TypeText wanted = type_describe(v, type);
    return frame_reject_operand(v, depth, NULL, wanted.text);
}

bool frame_push(Verifier *v, Type type)
{
    TypeFrame *frame = &v->frame;
    if (frame->depth + type_is_wide(type) >= v->method.max_stack)
        return verifier_reject(v, "Operand stack overflow");
    frame->stack[frame->depth++] = type;
    if (type_is_wide(type))
        frame->stack[frame->depth++] = type + 1;
    return verifier_ok(v);
}

bool frame_pop(Verifier *v, Type type)
{
    unsigned extra = type_is_wide(type);
    if ((extra && !frame_expect(v, 0, type + 1)) || !frame_expect(v, extra, type))
        return false;
    v->frame.depth -= 1 + extra;
    return true;
}
