/* How verification types relate. A class loader can see which classes are asked for, and a program
 * with an optional dependency relies on some never being asked for. So names are compared first,
 * and then the target is loaded before the source, as in HotSpot. Any object passes for an
 * interface: that check is left until a method is invoked. */
#include <string.h>

#include "verify/verifier.h"

static bool is_interface(Verifier *v, Type type)
{
    ClassRef cls = type_load(v, type);
    return cls && (v->hierarchy->file(cls)->flags & ACC_INTERFACE);
}

static bool extends(Verifier *v, ClassRef cls, ClassRef ancestor)
{
    while (cls && cls != ancestor && verifier_spend(v, 1))
        cls = v->hierarchy->superclass(cls);
    return cls && cls == ancestor;
}

static bool is_subclass(Verifier *v, Type from, Type to)
{
    ClassRef ancestor = type_load(v, to);
    return extends(v, type_load(v, from), ancestor);
}

static bool is_array_interface(Type type)
{
    return type == TYPE_CLONEABLE || type == TYPE_SERIALIZABLE;
}

/* Strips from two reference types the array dimensions that both have, and returns how many. It
 * never strips a type down to a primitive element. */
static unsigned peel(Type *a, Type *b)
{
    unsigned peeled = 0;
    while (type_dimensions(*a) && type_dimensions(*b) && type_is_reference(*a - TYPE_DIMENSION) &&
           type_is_reference(*b - TYPE_DIMENSION)) {
        *a -= TYPE_DIMENSION;
        *b -= TYPE_DIMENSION;
        peeled++;
    }
    return peeled;
}

static bool is_primitive_array(Type type)
{
    return type_dimensions(type) == 1 && type_kind(type) != KIND_CLASS;
}

/* Whether an array is assignable to a class other than the root. */
static bool array_is_assignable(Verifier *v, Type array, Type to)
{
    if (!v->inferring)
        return is_interface(v, to) && is_array_interface(to);
    /* HotSpot's inference takes an array of primitives for a plain object. */
    return is_array_interface(to) || (is_primitive_array(array) && is_interface(v, to));
}

bool type_is_assignable(Verifier *v, Type from, Type to)
{
    if (from == to || to == TYPE_TOP)
        return true;
    if (!type_is_reference(from) || !type_is_reference(to) || to == TYPE_NULL)
        return false;
    if (from == TYPE_NULL)
        return true;

    peel(&from, &to);
    if (to == TYPE_OBJECT)
        return true;
    if (type_dimensions(to))
        return false;
    if (type_dimensions(from))
        return array_is_assignable(v, from, to);
    if (is_interface(v, to))
        return true;
    return !(v->inferring && from == TYPE_OBJECT) && is_subclass(v, from, to);
}

bool type_may_use_protected(Verifier *v, Type receiver)
{
    /* An interface could otherwise call the root class's protected methods on anything. */
    if (!v->inferring && receiver == TYPE_OBJECT && (v->file->flags & ACC_INTERFACE))
        return false;
    return type_is_assignable(v, receiver, v->this_type);
}

bool type_is_superclass(Verifier *v, Type type)
{
    if (type_kind(type) != KIND_CLASS || type_dimensions(type) || type == v->this_type)
        return false;
    const Hierarchy *hierarchy = v->hierarchy;
    const char *name = v->classes[type_payload(type)].name;
    ClassRef super = hierarchy->superclass(hierarchy->self);
    for (; super && verifier_spend(v, 1); super = hierarchy->superclass(super))
        if (strcmp(hierarchy->file(super)->name, name) == 0)
            return extends(v, super, type_load(v, type));
    return false;
}

static unsigned class_depth(Verifier *v, ClassRef cls)
{
    unsigned depth = 0;
    while ((cls = v->hierarchy->superclass(cls)))
        depth++;
    verifier_spend(v, depth);
    return depth;
}

static Type common_superclass(Verifier *v, Type a, Type b)
{
    if (a == TYPE_OBJECT || b == TYPE_OBJECT || is_interface(v, b) || is_interface(v, a))
        return TYPE_OBJECT;
    ClassRef left = type_load(v, a);
    ClassRef right = type_load(v, b);
    if (!left || !right)
        return TYPE_TOP;

    ClassRef common = left;
    ClassRef other = right;
    unsigned depth = class_depth(v, common);
    unsigned other_depth = class_depth(v, other);
    while (common != other) {
        if (depth > other_depth) {
            common = v->hierarchy->superclass(common);
            depth--;
        } else {
            other = v->hierarchy->superclass(other);
            other_depth--;
        }
    }
    if (depth == 0)
        return TYPE_OBJECT;
    return common == right ? b : common == left ? a : type_of_loaded(v, common);
}

Type type_merge(Verifier *v, Type a, Type b)
{
    if (a == b)
        return a;
    if (!type_is_reference(a) || !type_is_reference(b))
        return TYPE_TOP;
    if (a == TYPE_NULL || b == TYPE_NULL)
        return a == TYPE_NULL ? b : a;

    unsigned dimensions = peel(&a, &b);
    Type element = TYPE_OBJECT;
    if (!type_dimensions(a) && !type_dimensions(b))
        element = common_superclass(v, a, b);
    else if (is_array_interface(a) || is_array_interface(b))
        element = is_array_interface(a) ? a : b;
    return element == TYPE_TOP ? TYPE_TOP : element + dimensions * TYPE_DIMENSION;
}
