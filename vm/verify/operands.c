/* The static constraints on an instruction's operands (JVMS 4.9.1). */
#include <string.h>

#include "classfile/descriptor.h"
#include "classfile/manners.h"
#include "verify/verifier.h"

#define TAG(name) (1U << CONSTANT_##name)

enum { FIRST_ARRAY_TYPE = 4, LAST_ARRAY_TYPE = 11 };

/* The kinds of pool entry that an instruction may name. */
static unsigned allowed_tags(const Verifier *v, Opcode op)
{
    switch (op) {
    case OP_ldc:
    case OP_ldc_w:
        return TAG(INTEGER) | TAG(FLOAT) | TAG(STRING) | TAG(METHOD_HANDLE) | TAG(METHOD_TYPE) |
               TAG(DYNAMIC) | (v->file->major >= 49 ? TAG(CLASS) : 0);
    case OP_ldc2_w:
        return TAG(LONG) | TAG(DOUBLE) | TAG(DYNAMIC);
    case OP_getstatic ... OP_putfield:
        return TAG(FIELDREF);
    case OP_invokevirtual:
        return TAG(METHODREF);
    case OP_invokespecial:
    case OP_invokestatic:
        return TAG(METHODREF) | (v->file->major >= 52 ? TAG(INTERFACE_METHODREF) : 0);
    case OP_invokeinterface:
        return TAG(INTERFACE_METHODREF);
    case OP_invokedynamic:
        return TAG(INVOKE_DYNAMIC);
    default:
        return TAG(CLASS);
    }
}

typedef struct {
    char text[200];
} DottedName;

static DottedName dotted_name(const Verifier *v)
{
    DottedName name = {0};
    for (size_t i = 0; v->file->name[i] && i + 1 < sizeof name.text; i++)
        name.text[i] = v->file->name[i] == '/' ? '.' : v->file->name[i];
    return name;
}

static bool check_pool_entry(Verifier *v, Opcode op, unsigned index)
{
    ConstantTag tag = constant_tag(v->file, index);
    bool fits = allowed_tags(v, op) >> tag & 1;
    if (fits && tag == CONSTANT_DYNAMIC)
        fits = kind_slots(*constant_member(v->file, index).descriptor) ==
               (unsigned)opcode_info[op].pushes;
    if (fits)
        return true;
    DottedName name = dotted_name(v);
    if (index == 0 || index >= v->file->constant_count)
        return verifier_reject(v, "Illegal constant pool index %u in class %s", index, name.text);
    return verifier_reject(v, "Illegal type at constant pool entry %u in class %s", index,
                           name.text);
}

static bool check_field_owner(Verifier *v, unsigned index)
{
    if (v->inferring || *constant_text(v->file, constant_member(v->file, index).owner) != '[')
        return true;
    DottedName name = dotted_name(v);
    return verifier_reject(v, "Expecting reference to class in class %s at constant pool index %u",
                           name.text, index);
}

static bool is_direct_interface(Verifier *v, const char *name)
{
    for (size_t i = 0; i < v->file->interface_count && verifier_spend(v, 4); i++)
        if (strcmp(v->file->interface_names[i], name) == 0)
            return true;
    return false;
}

/* invokespecial may call only up the hierarchy, and into an interface only one step. */
static bool check_special_owner(Verifier *v, unsigned index, unsigned owner_index)
{
    Type owner = type_of_class_entry(v, owner_index);
    if (owner == v->this_type || owner == v->super_type)
        return verifier_ok(v);
    if (!v->inferring && is_direct_interface(v, constant_text(v->file, owner_index)))
        return true;
    if (!(v->inferring ? type_is_superclass(v, owner) : type_is_assignable(v, v->this_type, owner)))
        return verifier_reject(v, "Bad invokespecial instruction: current class isn't assignable "
                                  "to reference class.");
    return v->file->tags[index] != CONSTANT_INTERFACE_METHODREF ||
           verifier_reject(v, "Bad invokespecial instruction: interface method %s superinterface.",
                           java_manners[SAYS_DIRECT_SUPERINTERFACE]
                               ? "to invoke is not in a direct"
                               : "reference is in an indirect");
}

static bool check_invocation(Verifier *v, const uint8_t *code, unsigned index)
{
    if (*code == OP_invokeinterface) {
        const MethodType *type = type_of_method_entry(v, index);
        if (!type || code[3] != type->slots + 1)
            return verifier_reject(v, "Inconsistent args count operand in invokeinterface");
        if (code[4])
            return verifier_reject(v, "Fourth operand byte of invokeinterface must be zero");
    }
    if (*code == OP_invokedynamic && read_u16(code + 3))
        return verifier_reject(v, "Third and fourth operand bytes of invokedynamic must be zero");

    MemberRef member = constant_member(v->file, index);
    if (*member.name == '<')
        return (*code == OP_invokespecial && strcmp(member.name, "<init>") == 0) ||
               verifier_reject(v, "Illegal call to internal method");
    return *code != OP_invokespecial || check_special_owner(v, index, member.owner);
}

static bool check_creation(Verifier *v, const uint8_t *code, unsigned index)
{
    unsigned dimensions = type_dimensions(type_of_class_entry(v, index));
    if (*code == OP_new)
        return !dimensions || verifier_reject(v, "Illegal new instruction");
    if (*code == OP_anewarray)
        return dimensions < TYPE_MAX_DIMENSIONS ||
               verifier_reject(
                   v, v->inferring
                          ? "Array with too many dimensions"
                          : "Illegal anewarray instruction, array has more than 255 dimensions");
    if (!dimensions)
        return verifier_reject(v, "Illegal constant pool index in multianewarray instruction");
    return (code[3] >= 1 && code[3] <= dimensions) ||
           verifier_reject(v, "Illegal dimension in multianewarray instruction: %u", code[3]);
}

static bool check_switch(Verifier *v, const uint8_t *code)
{
    Switch cases = opcode_switch(v->method.code, v->bci);
    for (const uint8_t *padding = code + 1; padding < cases.operands; padding++)
        if (*padding && v->file->major < 51)
            return verifier_reject(v, "Nonzero padding byte in lookupswitch or tableswitch");
    for (unsigned i = 1; i < cases.count && !cases.is_table; i++)
        if (switch_key(&cases, i - 1) >= switch_key(&cases, i))
            return verifier_reject(v, "Bad lookupswitch instruction");
    return true;
}

static bool check_local(Verifier *v, LocalAccess access)
{
    const OpcodeInfo *info = &opcode_info[access.opcode];
    unsigned slots = info->pops == 2 || info->pushes == 2 ? 2 : 1;
    if (access.slot + slots <= v->method.max_locals)
        return true;
    return verifier_reject(v, "%s",
                           info->pushes == 2 ? "get long/double overflows locals"
                                             : "Local variable table overflow");
}

bool check_operands(Verifier *v)
{
    const uint8_t *code = v->method.code + v->bci;
    unsigned index = 0;
    if (opcode_info[*code].flags & OPF_POOL) {
        index = operand_index(v);
        if (!check_pool_entry(v, *code, index))
            return false;
    }

    switch (*code) {
    case OP_getfield:
    case OP_putfield:
        return check_field_owner(v, index);
    case OP_invokevirtual ... OP_invokedynamic:
        return check_invocation(v, code, index);
    case OP_new:
    case OP_anewarray:
    case OP_multianewarray:
        return check_creation(v, code, index);
    case OP_newarray:
        return (code[1] >= FIRST_ARRAY_TYPE && code[1] <= LAST_ARRAY_TYPE) ||
               verifier_reject(v, "Illegal newarray instruction");
    case OP_tableswitch:
    case OP_lookupswitch:
        return check_switch(v, code);
    default: {
        LocalAccess access = opcode_local_access(v->method.code, v->bci);
        return access.opcode == OP_nop || check_local(v, access);
    }
    }
}
