/* java.lang.reflect.Array. */
#include "classes/array_class.h"
#include "jdk/lang/box.h"
#include "jdk/native.h"
#include "runtime/library.h"

#include <string.h>

enum { MAX_DIMENSIONS = 255 };

static void throw_illegal(Thread *t, const char *message)
{
    exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "%s", message);
}

/* The kind of the array's elements, or 0 with an exception pending. */
static char element_kind(Thread *t, Handle array)
{
    if (!exception_require(t, array))
        return 0;
    const Class *component = object_class(handle_get(array))->component;
    if (component)
        return component->kind;
    throw_illegal(t, "Argument is not an array");
    return 0;
}

/* NULL means an exception is pending. */
static void *element_address(Thread *t, Handle array, int32_t index)
{
    Object *object = handle_get(array);
    if (index >= 0 && index < array_length(object))
        return ARRAY_DATA(object, char) + ((size_t)index << object_class(object)->element_shift);
    exception_throw_plain(t, JDK_ARRAY_INDEX_EXCEPTION);
    return NULL;
}

static int32_t get_length(Thread *t, Handle array)
{
    return element_kind(t, array) ? array_length(handle_get(array)) : 0;
}

static Object *get_element(Thread *t, Handle array, int32_t index)
{
    char kind = element_kind(t, array);
    const void *address = kind ? element_address(t, array, index) : NULL;
    if (!address)
        return NULL;
    if (kind == 'L')
        return array_get(t, handle_get(array), index);
    return library_box(t, kind, value_load(address, kind));
}

/* The address of an element of a primitive array, and its kind. NULL if an exception is pending. */
static void *primitive_address(Thread *t, Handle array, int32_t index, char *kind)
{
    *kind = element_kind(t, array);
    if (*kind == 'L')
        throw_illegal(t, "Argument is not an array of primitive type");
    return exception_pending(t) ? NULL : element_address(t, array, index);
}

static Value get_primitive(Thread *t, Handle array, int32_t index, char wanted)
{
    char kind = 0;
    const void *address = primitive_address(t, array, index, &kind);
    Value value = address ? value_load(address, kind) : (Value){0};
    if (address && !value_widen(&value, kind, wanted))
        throw_illegal(t, "argument type mismatch");
    return value;
}

static void set_primitive(Thread *t, Handle array, int32_t index, char given, Value value)
{
    char kind = 0;
    void *address = primitive_address(t, array, index, &kind);
    if (address && value_widen(&value, given, kind))
        value_store(address, kind, value);
    else
        throw_illegal(t, "argument type mismatch");
}

static void set_element(Thread *t, Handle array, int32_t index, Handle element)
{
    char kind = element_kind(t, array);
    if (!kind)
        return;
    Object *object = handle_get(element);
    if (kind != 'L' && !object) {
        exception_throw_plain(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION);
    } else if (kind != 'L') {
        char given = box_kind(object);
        set_primitive(t, array, index, given,
                      given == 'L' ? (Value){0} : library_unbox(given, object));
    } else if (element_address(t, array, index)) {
        if (!object || object_is_instance(object, object_class(handle_get(array))->component))
            array_set(t, handle_get(array), index, object);
        else
            throw_illegal(t, "array element type mismatch");
    }
}

/*    Java's name, descriptor, C type, member of Value */
#define ELEMENT_TYPES(X)      \
    X(Boolean, "Z", bool, i)  \
    X(Byte, "B", int8_t, i)   \
    X(Char, "C", uint16_t, i) \
    X(Short, "S", int16_t, i) \
    X(Int, "I", int32_t, i)   \
    X(Long, "J", int64_t, j)  \
    X(Float, "F", float, f)   \
    X(Double, "D", double, d)

#define AS_FUNCTIONS(name, kind, type, member)                                 \
    static type get_##name(Thread *t, Handle array, int32_t index)             \
    {                                                                          \
        return (type)get_primitive(t, array, index, *(kind)).member;           \
    }                                                                          \
    static void set_##name(Thread *t, Handle array, int32_t index, type value) \
    {                                                                          \
        set_primitive(t, array, index, *(kind), (Value){.member = value});     \
    }
ELEMENT_TYPES(AS_FUNCTIONS)
#undef AS_FUNCTIONS

/* The class of arrays with that many more dimensions. NULL means an exception is pending. */
static const Class *array_type(Thread *t, const Class *component, int32_t dimensions)
{
    if (component->kind == 'V' || class_dimensions(component) + dimensions > MAX_DIMENSIONS) {
        exception_throw_plain(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION);
        return NULL;
    }
    while (component && dimensions-- > 0)
        component = array_class_of(t, component);
    return component;
}

static bool check_length(Thread *t, int32_t length)
{
    if (length < 0)
        exception_throw(t, JDK_NEGATIVE_ARRAY_SIZE_EXCEPTION, "%d", length);
    return length >= 0;
}

static Object *new_array(Thread *t, Handle component, int32_t length)
{
    if (!exception_require(t, component) || !check_length(t, length))
        return NULL;
    const Class *cls = array_type(t, mirror_class(handle_get(component)), 1);
    return cls ? heap_alloc_array(t, cls, length) : NULL;
}

static Object *new_nested_array(Thread *t, Handle component, Handle dimensions)
{
    if (!exception_require(t, dimensions) || !exception_require(t, component))
        return NULL;
    int32_t lengths[MAX_DIMENSIONS];
    int32_t count = array_length(handle_get(dimensions));
    if (count == 0 || count > MAX_DIMENSIONS) {
        exception_throw_plain(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION);
        return NULL;
    }
    for (int32_t i = 0; i < count; i++) {
        lengths[i] = ARRAY_DATA(handle_get(dimensions), int32_t)[i];
        if (!check_length(t, lengths[i]))
            return NULL;
    }
    const Class *cls = array_type(t, mirror_class(handle_get(component)), count);
    return cls ? heap_alloc_nested(t, cls, lengths, count) : NULL;
}

#define AS_NATIVES(name, kind, ...) \
    NATIVE("get" #name "(LI)" kind, get_##name), NATIVE("set" #name "(LI" kind ")V", set_##name),
static const Native primitive_natives[] = {ELEMENT_TYPES(AS_NATIVES)};
#undef AS_NATIVES

static const Native general_natives[] = {
    NATIVE("getLength(L)I", get_length),
    NATIVE("get(LI)L", get_element),
    NATIVE("set(LIL)V", set_element),
    NATIVE("newArray(LI)L", new_array),
    NATIVE("multiNewArray(LL)L", new_nested_array),
};

const NativeClass array_natives[] = {
    NATIVE_CLASS("java/lang/reflect/Array", general_natives),
    NATIVE_CLASS("java/lang/reflect/Array", primitive_natives),
    {0},
};
