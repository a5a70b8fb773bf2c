#include "jdk/sites/conversion.h"

#include "jdk/lang/box.h"
#include "jdk/native.h"

#define NUMBER_CLASS "java/lang/Number"

typedef struct {
    char kind;
    const char *name;
    const char *boxing;
    const char *unboxer;
    const char *unboxing;
} Wrapper;

#define WRAPPER(kind, letter, name, primitive)                                          \
    {                                                                                   \
        kind, "java/lang/" name, "(" letter ")Ljava/lang/" name ";", primitive "Value", \
            "()" letter                                                                 \
    }

static const Wrapper wrappers[] = {
    WRAPPER('I', "I", "Integer", "int"),     WRAPPER('J', "J", "Long", "long"),
    WRAPPER('Z', "Z", "Boolean", "boolean"), WRAPPER('D', "D", "Double", "double"),
    WRAPPER('C', "C", "Character", "char"),  WRAPPER('B', "B", "Byte", "byte"),
    WRAPPER('S', "S", "Short", "short"),     WRAPPER('F', "F", "Float", "float"),
};

/* For a primitive type or its wrapper class; otherwise NULL. */
static const Wrapper *wrapper_of(const Class *cls)
{
    for (const Wrapper *each = wrappers; each < wrappers + COUNT_OF(wrappers); each++)
        if (cls->kind == each->kind || native_class_is(cls, each->name))
            return each;
    return NULL;
}

static bool is_number(const Wrapper *wrapper)
{
    return wrapper->kind != 'Z' && wrapper->kind != 'C';
}

static bool widen_primitive(ClassWriter *w, char from, char to)
{
    if (from == to)
        return true;
    if (!value_widen(&(Value){0}, from, to))
        return false;
    if (to == 'J')
        writer_op(w, OP_i2l);
    else if (to == 'F')
        writer_op(w, from == 'J' ? OP_l2f : OP_i2f);
    else if (to == 'D')
        writer_op(w, from == 'J' ? OP_l2d : from == 'F' ? OP_f2d : OP_i2d);
    return true;
}

static bool box(ClassWriter *w, const Wrapper *wrapper, const Class *to)
{
    writer_invoke(w, OP_invokestatic, false,
                  (MemberRef){writer_class(w, wrapper->name), "valueOf", wrapper->boxing});
    return to == known.object || wrapper_of(to) == wrapper ||
           native_class_is(to, "java/lang/Comparable") ||
           (is_number(wrapper) && native_class_is(to, NUMBER_CLASS));
}

static void unbox(ClassWriter *w, uint16_t owner, const Wrapper *wrapper)
{
    writer_invoke(w, OP_invokevirtual, false,
                  (MemberRef){owner, wrapper->unboxer, wrapper->unboxing});
}

bool conversion_cast(ClassWriter *w, const Class *from, const Class *to)
{
    if (from == to)
        return true;
    if (to != known.object)
        writer_pool_op(w, OP_checkcast, writer_class(w, to->name));
    return !class_is_primitive(from) && !class_is_primitive(to);
}

bool conversion_widen(ClassWriter *w, const Class *from, const Class *to)
{
    if (!class_is_primitive(from) && !class_is_primitive(to))
        return class_is_subtype(from, to);
    const Wrapper *wrapper = wrapper_of(from);
    if (!wrapper)
        return false;
    if (!class_is_primitive(to))
        return box(w, wrapper, to);
    if (!class_is_primitive(from))
        unbox(w, writer_class(w, wrapper->name), wrapper);
    return widen_primitive(w, wrapper->kind, to->kind);
}

bool conversion_return(ClassWriter *w, const Class *from, const Class *expected,
                       const Class *declared)
{
    bool is_reference = !class_is_primitive(expected) && !class_is_primitive(declared);
    if (is_reference ? !class_is_subtype(expected, declared) : expected != declared)
        return false;
    if (declared->kind == 'V')
        return true;
    if (is_reference && !class_is_primitive(from))
        return conversion_cast(w, from, declared);
    if (class_is_primitive(from) || wrapper_of(from))
        return conversion_widen(w, from, expected);

    const Wrapper *wrapper = wrapper_of(declared);
    uint16_t owner = writer_class(w, is_number(wrapper) ? NUMBER_CLASS : wrapper->name);
    writer_pool_op(w, OP_checkcast, owner);
    unbox(w, owner, wrapper);
    return true;
}
