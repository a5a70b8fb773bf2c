/* The instructions that use fields and methods (JVMS 4.10.1.8 and 4.10.1.9). */
#include <string.h>

#include "verify/verifier.h"

enum { PROTECTION_UNKNOWN, PROTECTION_NONE, PROTECTION_APPLIES };

/* The member that the current instruction names. */
typedef struct {
    Opcode op;
    unsigned index;
    MemberRef member;
    Type owner;
} Use;

static Use current_use(Verifier *v)
{
    Use use = {.op = v->method.code[v->bci], .index = operand_index(v)};
    use.member = constant_member(v->file, use.index);
    if (use.op != OP_invokedynamic && use.op != OP_invokestatic && use.op >= OP_getfield)
        use.owner = type_of_class_entry(v, use.member.owner);
    return use;
}

/* Whether the member is a protected one that this class inherits from another package. */
static bool is_protected(Verifier *v, const Use *use)
{
    uint8_t *known = &v->pool_facts[use->index].protection;
    if (*known == PROTECTION_UNKNOWN) {
        bool applies =
            type_is_superclass(v, use->owner) &&
            v->hierarchy->is_protected(v->hierarchy, type_load(v, use->owner), use->member);
        *known = applies ? PROTECTION_APPLIES : PROTECTION_NONE;
    }
    return *known == PROTECTION_APPLIES;
}

static bool check_protected(Verifier *v, const Use *use, unsigned depth, Type receiver)
{
    if (receiver == v->this_type || !is_protected(v, use) || type_may_use_protected(v, receiver))
        return verifier_ok(v);
    /* An array's clone is public, though old compilers name Object's protected clone. */
    if (use->op == OP_invokevirtual && use->owner == TYPE_OBJECT && type_dimensions(receiver) &&
        strcmp(use->member.name, "clone") == 0)
        return true;
    const char *reason = use->op == OP_getfield   ? "Bad access to protected data in getfield"
                         : use->op == OP_putfield ? "Bad access to protected data in putfield"
                                                  : "Bad access to protected data in invokevirtual";
    TypeText wanted = type_describe(v, v->this_type);
    return frame_reject_operand(v, depth, reason, wanted.text);
}

/* A constructor may set its class's own fields before it calls super(). */
static bool may_set_early(Verifier *v, const Use *use, Type operand)
{
    if (operand != TYPE_UNINITIALIZED_THIS || use->owner != v->this_type)
        return false;
    MemberRef member = use->member;
    for (size_t i = 0; i < v->file->field_count && verifier_spend(v, 4); i++) {
        FieldInfo field = classfile_field(v->file, i);
        if (strcmp(field.name, member.name) == 0 &&
            strcmp(field.descriptor, member.descriptor) == 0)
            return true;
    }
    return false;
}

static bool check_putfield_receiver(Verifier *v, const Use *use, unsigned depth, Type receiver)
{
    if (may_set_early(v, use, receiver))
        return true;
    if (type_is_assignable(v, receiver, use->owner))
        return check_protected(v, use, depth, receiver);
    TypeText wanted = type_describe(v, use->owner);
    return frame_reject_for_opcode(v, depth, wanted.text);
}

static bool check_constructor_receiver(Verifier *v, const Use *use, unsigned depth, Type receiver)
{
    if (receiver == TYPE_UNINITIALIZED_THIS)
        return use->owner == v->this_type || use->owner == v->super_type ||
               verifier_reject(v, "Bad <init> method call");
    if (type_is_reference(receiver))
        return frame_reject_operand(v, depth, "Bad operand type when invoking <init>", NULL);
    if (!type_is_uninitialized(receiver))
        return frame_reject_operand(v, depth, NULL, "reference type");

    /* A stack map may name a `new` further on, whose operand is not yet checked. */
    unsigned created = read_u16(v->method.code + type_payload(receiver) + 1);
    if (constant_tag(v->file, created) != CONSTANT_CLASS ||
        type_of_class_entry(v, created) != use->owner)
        return verifier_reject(v, "Call to wrong <init> method");
    return !is_protected(v, use) || verifier_reject(v, "Bad access to protected <init> method");
}

static bool check_receiver(Verifier *v, const Use *use, unsigned depth)
{
    const Type *receiver = frame_peek(v, depth);
    if (!receiver || !verifier_ok(v))
        return false;
    switch (use->op) {
    case OP_putfield:
        return check_putfield_receiver(v, use, depth, *receiver);
    case OP_invokespecial:
        if (*use->member.name == '<')
            return check_constructor_receiver(v, use, depth, *receiver);
        return (!v->inferring || frame_expect(v, depth, use->owner)) &&
               frame_expect(v, depth, v->this_type);
    case OP_invokeinterface:
        return frame_expect(v, depth, use->owner);
    default:
        return frame_expect(v, depth, use->owner) && check_protected(v, use, depth, *receiver);
    }
}

/* Pops `count` slots of the given types, and the receiver under them if there is one. HotSpot's
 * inference checks them from the bottom and its type checker from the top. This does the same, so
 * that classes are loaded in the same order. */
static bool pop_operands(Verifier *v, const Use *use, const Type *slots, unsigned count)
{
    unsigned total = count + (use->owner != TYPE_TOP);
    if (!verifier_spend(v, total))
        return false;
    for (unsigned i = 0; i < total; i++) {
        unsigned depth = v->inferring ? total - 1 - i : i;
        if (!(depth == count ? check_receiver(v, use, depth)
                             : frame_expect(v, depth, slots[count - 1 - depth])))
            return false;
    }
    v->frame.depth -= total;
    return verifier_ok(v);
}

bool apply_field_access(Verifier *v)
{
    Use use = current_use(v);
    Type type = type_of_field_entry(v, use.index);
    const Type slots[] = {type, type + 1};

    /* HotSpot's inference also lets the uninitialised object be the value that is stored. */
    Type *value = v->inferring && use.op == OP_putfield ? frame_peek(v, 0) : NULL;
    if (value && may_set_early(v, &use, *value))
        *value = v->this_type;

    if (use.op == OP_putstatic || use.op == OP_putfield)
        return pop_operands(v, &use, slots, 1 + type_is_wide(type));
    return pop_operands(v, &use, slots, 0) && frame_push(v, type);
}

/* Every copy of the object that a constructor was called on becomes usable. The constructor may
 * throw at any point, so a handler must allow for the frame both before and after. */
static bool initialize(Verifier *v, Type object, Type initialized)
{
    TypeFrame *frame = &v->frame;
    bool is_this = object == TYPE_UNINITIALIZED_THIS;
    if (!reach_handlers(v, is_this ? FRAME_THIS_UNINITIALIZED : 0) ||
        !verifier_spend(v, frame->local_count + frame->depth))
        return false;
    for (unsigned i = 0; i < frame->depth; i++)
        if (frame->stack[i] == object)
            frame->stack[i] = initialized;
    for (unsigned slot = 0; slot < frame->local_count; slot++) {
        if (frame->locals[slot] != object)
            continue;
        frame_set_local(v, slot, initialized);
        if (v->local_initialized)
            v->local_initialized(v, slot);
    }
    if (!is_this)
        return verifier_ok(v);
    frame->flags &= ~(unsigned)FRAME_THIS_UNINITIALIZED;
    v->frame_version++;
    return reach_handlers(v, v->inferring ? FRAME_MUST_THROW : FRAME_THIS_UNINITIALIZED);
}

bool apply_invocation(Verifier *v)
{
    Use use = current_use(v);
    const MethodType *type = type_of_method_entry(v, use.index);
    if (!type || !pop_operands(v, &use, type->parameters, type->slots))
        return false;
    if (*use.member.name != '<')
        return type->result == TYPE_TOP || frame_push(v, type->result);
    Type object = v->frame.stack[v->frame.depth];
    return initialize(v, object, object == TYPE_UNINITIALIZED_THIS ? v->this_type : use.owner);
}
