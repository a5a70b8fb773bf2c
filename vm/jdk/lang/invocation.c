/* Method.invoke and Constructor.newInstance. */
#include "jdk/lang/invocation.h"

#include "classes/dispatch.h"
#include "classfile/descriptor.h"
#include "interp/code.h"
#include "interp/interpreter.h"
#include "jdk/lang/box.h"
#include "jdk/lang/members.h"
#include "jdk/native.h"
#include "runtime/describe.h"
#include "runtime/library.h"

#include <string.h>

Object *invocation_allocate(Thread *t, const Class *cls, InitTrigger trigger)
{
    if (class_is_primitive(cls))
        exception_throw_plain(t, "java/lang/InstantiationException");
    else if (!cls->file || (cls->flags & (ACC_INTERFACE | ACC_ABSTRACT)))
        exception_throw(t, "java/lang/InstantiationException", "%s", describe_class(t, cls));
    else if (cls == known.mirror)
        exception_throw(t, "java/lang/IllegalAccessException", "%s", describe_class(t, cls));
    else if (class_initialize(t, cls, trigger))
        return heap_alloc(t, cls);
    return NULL;
}

static void wrap_exception(Thread *t)
{
    Object *cause = exception_catch(t);
    if (!cause)
        return;
    Object *wrapper = call_new(t, "java/lang/reflect/InvocationTargetException",
                               "(Ljava/lang/Throwable;)V", cause);
    if (wrapper)
        exception_raise(t, wrapper);
}

/* Collects only if it fails. */
static bool convert_argument(Thread *t, Object *argument, const Class *type, Value *value)
{
    if (!class_is_primitive(type)) {
        value->l = argument;
        if (!argument || object_is_instance(argument, type))
            return true;
    } else if (!argument) {
        exception_throw_plain(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION);
        return false;
    } else {
        char kind = box_kind(argument);
        *value = kind == 'L' ? (Value){0} : library_unbox(kind, argument);
        if (value_widen(value, kind, type->kind))
            return true;
    }
    exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "argument type mismatch");
    return false;
}

/* Nothing may collect between reading the arguments and call_method, which then keeps them
 * alive. */
static Value invoke(Thread *t, const Method *method, Object *receiver, const Object *types,
                    const Object *arguments)
{
    int32_t count = array_length(types);
    if (count != (arguments ? array_length(arguments) : 0)) {
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "wrong number of arguments");
        return (Value){0};
    }
    Value values[count + 1];
    values[0].l = receiver;
    for (int32_t i = 0; i < count; i++) {
        const Class *type = mirror_class(array_get(t, types, i));
        if (!convert_argument(t, array_get(t, arguments, i), type, &values[i + 1]))
            return (Value){0};
    }
    Value result = call_method(t, method, receiver ? values : values + 1);
    if (exception_pending(t))
        wrap_exception(t);
    return result;
}

static const Method *select_method(Thread *t, const Method *method, Handle receiver)
{
    if (!exception_require(t, receiver))
        return NULL;
    if (!object_is_instance(handle_get(receiver), method->holder)) {
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                        "object is not an instance of declaring class");
        return NULL;
    }
    if (method->flags & ACC_PRIVATE)
        return method;
    const Method *selected = dispatch_select(t, object_class(handle_get(receiver)), method);
    if (!selected)
        wrap_exception(t);
    return selected;
}

static Object *invoke_method(Thread *t, Handle reflected, Handle receiver, Handle arguments)
{
    const Method *method = member_method(t, handle_get(reflected));
    bool is_static = (method->flags & ACC_STATIC) != 0;
    if (!class_initialize(t, method->holder, TRIGGER_REFLECTION))
        return NULL;
    const Method *target = is_static ? method : select_method(t, method, receiver);
    if (!target)
        return NULL;
    const Object *types = JDK_GET_REF(t, handle_get(reflected), "parameterTypes");
    Value result =
        invoke(t, target, is_static ? NULL : handle_get(receiver), types, handle_get(arguments));
    if (exception_pending(t))
        return NULL;
    return library_box(t, descriptor_kind(descriptor_return(method_descriptor(method))), result);
}

enum { REFLECTED_SLOT, INSTANCE_SLOT };

static Object *new_instance(Thread *t, Handle reflected, Handle arguments)
{
    const Method *constructor = member_method(t, handle_get(reflected));
    Handle instance =
        handle_new(t, invocation_allocate(t, constructor->holder, TRIGGER_REFLECTION));
    if (!handle_get(instance))
        return NULL;
    const Object *types = JDK_GET_REF(t, handle_get(reflected), "parameterTypes");
    /* Where a snapshot finds it. The handle keeps the arguments. */
    t->stack.frame->slots[INSTANCE_SLOT] = ref_encode(t, handle_get(instance));
    invoke(t, constructor, handle_get(instance), types, handle_get(arguments));
    return handle_get(instance);
}

static bool is_native(const Method *method, const char *name)
{
    return strstr(method->holder->name, "jdk/internal/reflect/") &&
           strcmp(method_name(method), name) == 0;
}

bool invocation_has_called(const Thread *t, const Method *native, const Slot *slots,
                           const Method *called)
{
    bool constructs = is_native(native, "newInstance0");
    if (!constructs && !is_native(native, "invoke0"))
        return false;
    const Method *reflected = member_method(t, ref_decode(t, slots[REFLECTED_SLOT]));
    return constructs ? called == reflected : called->key == reflected->key;
}

Object *invocation_finish(Thread *t, const Method *called, uint64_t result)
{
    char kind = descriptor_kind(descriptor_return(method_descriptor(called)));
    if (exception_pending(t)) {
        wrap_exception(t);
        return NULL;
    }
    if (called->traits & METHOD_CONSTRUCTOR)
        return ref_decode(t, t->stack.frame->slots[INSTANCE_SLOT]);
    return library_box(t, kind, interpreter_result(t, kind, result));
}

static const Native method_natives[] = {
    NATIVE("invoke0(LLL)L", invoke_method),
};

static const Native constructor_natives[] = {
    NATIVE("newInstance0(LL)L", new_instance),
};

const NativeClass invocation_natives[] = {
    NATIVE_CLASS("jdk/internal/reflect/NativeMethodAccessorImpl", method_natives),
    NATIVE_CLASS("jdk/internal/reflect/NativeConstructorAccessorImpl", constructor_natives),
    NATIVE_CLASS("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", method_natives),
    NATIVE_CLASS("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
                 constructor_natives),
    {0},
};
