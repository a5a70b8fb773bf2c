/* What each instruction needs of the frame and does to it (JVMS 4.10.1.9). Its operands have
 * passed check_operands. */
#include <string.h>

#include "classfile/names.h"
#include "verify/verifier.h"

/* For an instruction that works on primitives alone: what it pops, and what it pushes. */
typedef struct {
    uint8_t pops[2]; /* From the top. */
    uint8_t push;
} Effect;

enum { I = TYPE_INT, J = TYPE_LONG, F = TYPE_FLOAT, D = TYPE_DOUBLE };

/* clang-format off */
#define ARITHMETIC(name) \
    [OP_i##name] = {{I, I}, I}, [OP_l##name] = {{J, J}, J}, \
    [OP_f##name] = {{F, F}, F}, [OP_d##name] = {{D, D}, D}
#define SHIFT(name)   [OP_i##name] = {{I, I}, I}, [OP_l##name] = {{I, J}, J}
#define BITWISE(name) [OP_i##name] = {{I, I}, I}, [OP_l##name] = {{J, J}, J}

static const Effect effects[256] = {
    [OP_aconst_null] = {{0}, TYPE_NULL},
    [OP_iconst_m1 ... OP_iconst_5] = {{0}, I},
    [OP_lconst_0 ... OP_lconst_1] = {{0}, J},
    [OP_fconst_0 ... OP_fconst_2] = {{0}, F},
    [OP_dconst_0 ... OP_dconst_1] = {{0}, D},
    [OP_bipush ... OP_sipush] = {{0}, I},
    ARITHMETIC(add), ARITHMETIC(sub), ARITHMETIC(mul), ARITHMETIC(div), ARITHMETIC(rem),
    SHIFT(shl), SHIFT(shr), SHIFT(ushr),
    BITWISE(and), BITWISE(or), BITWISE(xor),
    [OP_ineg] = {{I}, I}, [OP_i2l] = {{I}, J},  [OP_i2f] = {{I}, F},  [OP_i2d] = {{I}, D},
    [OP_l2i] = {{J}, I},  [OP_lneg] = {{J}, J}, [OP_l2f] = {{J}, F},  [OP_l2d] = {{J}, D},
    [OP_f2i] = {{F}, I},  [OP_f2l] = {{F}, J},  [OP_fneg] = {{F}, F}, [OP_f2d] = {{F}, D},
    [OP_d2i] = {{D}, I},  [OP_d2l] = {{D}, J},  [OP_d2f] = {{D}, F},  [OP_dneg] = {{D}, D},
    [OP_i2b ... OP_i2s] = {{I}, I},
    [OP_lcmp] = {{J, J}, I},
    [OP_fcmpl ... OP_fcmpg] = {{F, F}, I},
    [OP_dcmpl ... OP_dcmpg] = {{D, D}, I},
    [OP_ifeq ... OP_ifle] = {{I}, 0},
    [OP_if_icmpeq ... OP_if_icmple] = {{I, I}, 0},
    [OP_tableswitch ... OP_lookupswitch] = {{I}, 0},
};
/* clang-format on */

/* Loads, stores and returns each come in the order int, long, float, double, reference. */
static Type primitive_of(Opcode op, Opcode first)
{
    static const Type order[] = {TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE};
    return order[(op - first) % 4];
}

static bool apply_effect(Verifier *v, const Effect *effect)
{
    return (!effect->pops[0] || frame_pop(v, effect->pops[0])) &&
           (!effect->pops[1] || frame_pop(v, effect->pops[1])) &&
           (!effect->push || frame_push(v, effect->push));
}

/* The slot at a depth, if it holds a reference, initialised or not. */
static const Type *peek_reference(Verifier *v, unsigned depth)
{
    const Type *type = frame_peek(v, depth);
    if (!type || type_is_reference(*type) || type_is_uninitialized(*type))
        return type;
    frame_reject_operand(v, depth, NULL, "reference type");
    return NULL;
}

static bool pop_any_reference(Verifier *v)
{
    if (!peek_reference(v, 0))
        return false;
    v->frame.depth--;
    return true;
}

/* Only type checking lets an object be compared or locked before it is initialised. */
static bool pop_identity(Verifier *v)
{
    return v->inferring ? frame_pop(v, TYPE_OBJECT) : pop_any_reference(v);
}

static bool expect_local(Verifier *v, unsigned slot, Type type)
{
    Type found = frame_local(&v->frame, slot);
    if (found == type)
        return true;
    TypeText wanted = type_describe(v, type);
    return verifier_mismatch(v, "Bad local variable type", "locals", slot, found, wanted.text);
}

static bool apply_load(Verifier *v, LocalAccess access)
{
    if (access.opcode == OP_aload) {
        Type type = frame_local(&v->frame, access.slot);
        if (type_is_reference(type) || type_is_uninitialized(type))
            return frame_push(v, type);
        return verifier_mismatch(v, "Bad local variable type", "locals", access.slot, type,
                                 "reference type");
    }
    Type type = primitive_of(access.opcode, OP_iload);
    if (type_is_wide(type) && access.slot + 1U >= v->frame.local_count)
        return verifier_reject(v, "get long/double overflows locals");
    return expect_local(v, access.slot, type) &&
           (!type_is_wide(type) || expect_local(v, access.slot + 1U, type + 1)) &&
           frame_push(v, type);
}

static bool apply_store(Verifier *v, LocalAccess access)
{
    if (access.opcode == OP_astore) {
        const Type *top = frame_peek(v, 0);
        if (!top || (type_kind(*top) != KIND_RETURN_ADDRESS && !peek_reference(v, 0)))
            return false;
        v->frame.depth--;
        return frame_set_local(v, access.slot, *top);
    }
    Type type = primitive_of(access.opcode, OP_istore);
    return frame_pop(v, type) && frame_set_local(v, access.slot, type) &&
           (!type_is_wide(type) || frame_set_local(v, access.slot + 1U, type + 1));
}

/* Pops an index and an array of elements with this descriptor, and gives an element's type. */
static Type pop_element(Verifier *v, char element)
{
    const Type *top = frame_pop(v, TYPE_INT) ? peek_reference(v, 0) : NULL;
    if (!top)
        return TYPE_TOP;
    Type array = *top;
    bool fits = element == 'L' ? type_dimensions(array) && type_is_reference(array - TYPE_DIMENSION)
                               : array == type_of_element(element) + TYPE_DIMENSION;
    if (!fits && array != TYPE_NULL &&
        !(element == 'B' && array == KIND_BOOLEAN + TYPE_DIMENSION)) {
        frame_reject_for_opcode(v, 0, NULL);
        return TYPE_TOP;
    }
    v->frame.depth--;
    if (element != 'L')
        return type_of_primitive(element);
    return array == TYPE_NULL ? TYPE_NULL : array - TYPE_DIMENSION;
}

static bool apply_array_access(Verifier *v, Opcode op)
{
    static const char elements[] = "IJFDLBCS";
    if (op <= OP_saload)
        return frame_push(v, pop_element(v, elements[op - OP_iaload]));
    /* Whether a reference suits the array is checked at run time, by aastore. */
    char element = elements[op - OP_iastore];
    return frame_pop(v, element == 'L' ? TYPE_OBJECT : type_of_primitive(element)) &&
           pop_element(v, element) != TYPE_TOP;
}

static bool apply_array_length(Verifier *v)
{
    const Type *array = peek_reference(v, 0);
    if (!array)
        return false;
    if (*array != TYPE_NULL && !type_dimensions(*array))
        return frame_reject_for_opcode(v, 0, NULL);
    v->frame.depth--;
    return frame_push(v, TYPE_INT);
}

/* Requires `slots` slots, from depth down, to hold whole values: no long or double may be split. */
static bool expect_whole(Verifier *v, unsigned depth, unsigned slots)
{
    for (unsigned i = 0; i < slots; i++) {
        const Type *type = frame_peek(v, depth + i);
        if (!type)
            return false;
        if ((*type == TYPE_TOP && !v->inferring) || (type_is_high(*type) && i + 1 == slots))
            return frame_reject_operand(v, depth + i, NULL, "category1 type");
    }
    return true;
}

static bool apply_shuffle(Verifier *v, Opcode op)
{
    TypeFrame *frame = &v->frame;
    unsigned taken = (uint8_t)opcode_info[op].pops;
    unsigned given = (uint8_t)opcode_info[op].pushes;
    unsigned upper = opcode_shuffle_upper(op);
    if (!expect_whole(v, 0, upper) || !expect_whole(v, upper, taken - upper))
        return false;
    if (frame->depth - taken + given > v->method.max_stack)
        return verifier_reject(v, "Operand stack overflow");

    Type *base = frame->stack + frame->depth - taken;
    Type old[4] = {0};
    memcpy(old, base, taken * sizeof *base);
    for (unsigned i = 0; i < given; i++)
        base[i] = old[opcode_shuffle_source(op, i)];
    frame->depth = frame->depth - taken + given;
    return true;
}

static Type constant_type(Verifier *v, unsigned index)
{
    switch (v->file->tags[index]) {
    case CONSTANT_INTEGER:
        return TYPE_INT;
    case CONSTANT_FLOAT:
        return TYPE_FLOAT;
    case CONSTANT_LONG:
        return TYPE_LONG;
    case CONSTANT_DOUBLE:
        return TYPE_DOUBLE;
    case CONSTANT_STRING:
        return type_of_name(v, JDK_STRING);
    case CONSTANT_CLASS:
        return type_of_name(v, JDK_CLASS);
    case CONSTANT_METHOD_HANDLE:
        return type_of_name(v, JDK_METHOD_HANDLE);
    case CONSTANT_METHOD_TYPE:
        return type_of_name(v, JDK_METHOD_TYPE);
    default:
        return type_of_field_entry(v, index);
    }
}

static bool apply_value_return(Verifier *v, Opcode op)
{
    Type type = TYPE_TOP;
    if (op == OP_areturn) {
        const Type *top = peek_reference(v, 0);
        type = top ? *top : TYPE_TOP;
    } else {
        type = primitive_of(op, OP_ireturn);
        frame_expect(v, 0, type + type_is_wide(type));
    }
    if (!verifier_ok(v))
        return false;
    if (v->result == TYPE_TOP)
        return verifier_reject(v, "Method does not expect a return value");
    if (type_is_assignable(v, type, v->result))
        return true;
    TypeText wanted = type_describe(v, v->result);
    return frame_reject_operand(v, type_is_wide(type), "Bad return type", wanted.text);
}

static bool apply_void_return(Verifier *v)
{
    if (v->result != TYPE_TOP)
        return verifier_reject(v, "Method expects a return value");
    return !v->frame.flags || strcmp(v->method.name, "<init>") != 0 ||
           verifier_reject(v, "Constructor must call super() or this() before return");
}

static bool apply_new_array(Verifier *v, const uint8_t *code)
{
    Type array = *code == OP_newarray ? type_of_element("....ZCFDBSIJ"[code[1]])
                                      : type_of_class_entry(v, operand_index(v));
    for (unsigned i = *code == OP_multianewarray ? code[3] : 1; i > 0; i--)
        if (!frame_pop(v, TYPE_INT))
            return false;
    return frame_push(v, *code == OP_multianewarray ? array : array + TYPE_DIMENSION);
}

static bool apply(Verifier *v, LocalAccess access)
{
    const uint8_t *code = v->method.code + v->bci;
    Opcode op = access.opcode == OP_nop ? *code : access.opcode;
    switch (op) {
    case OP_ldc ... OP_ldc2_w:
        return frame_push(v, constant_type(v, operand_index(v)));
    case OP_iload ... OP_aload:
        return apply_load(v, access);
    case OP_iinc:
        return expect_local(v, access.slot, TYPE_INT);
    case OP_iaload ... OP_saload:
    case OP_iastore ... OP_sastore:
        return apply_array_access(v, op);
    case OP_pop ... OP_swap:
        return apply_shuffle(v, op);
    case OP_if_acmpeq:
    case OP_if_acmpne:
    case OP_monitorenter:
    case OP_monitorexit:
        return pop_identity(v) && (opcode_info[op].pops == 1 || pop_identity(v));
    case OP_ifnull:
    case OP_ifnonnull:
        return pop_any_reference(v);
    case OP_ireturn ... OP_areturn:
        return apply_value_return(v, op);
    case OP_return:
        return apply_void_return(v);
    case OP_getstatic ... OP_putfield:
        return apply_field_access(v);
    case OP_invokevirtual ... OP_invokedynamic:
        return apply_invocation(v);
    case OP_new:
        return frame_push(v, type_make(KIND_UNINITIALIZED, v->bci));
    case OP_newarray:
    case OP_anewarray:
    case OP_multianewarray:
        return apply_new_array(v, code);
    case OP_arraylength:
        return apply_array_length(v);
    case OP_athrow:
        return frame_pop(v, TYPE_THROWABLE);
    case OP_checkcast:
        return frame_pop(v, TYPE_OBJECT) && frame_push(v, type_of_class_entry(v, operand_index(v)));
    case OP_instanceof:
        return frame_pop(v, TYPE_OBJECT) && frame_push(v, TYPE_INT);
    default:
        return apply_effect(v, &effects[op]);
    }
}

bool apply_instruction(Verifier *v)
{
    /* A handler sees the locals as they were before a store. */
    LocalAccess access = opcode_local_access(v->method.code, v->bci);
    if (access.opcode >= OP_istore && access.opcode <= OP_astore)
        return reach_handlers(v, 0) && apply_store(v, access);
    return apply(v, access) && reach_handlers(v, 0);
}
