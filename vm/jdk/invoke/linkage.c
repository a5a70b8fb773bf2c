/* Calls into java.lang.invoke that resolve method types, method handles, dynamic constants and
 * call sites (JVMS 5.4.3.5 and 5.4.3.6). */
#include "classes/access.h"
#include "classes/loader.h"
#include "classfile/descriptor.h"
#include "jdk/invoke/member_name.h"
#include "jdk/lang/build.h"
#include "jdk/release.h"
#include "runtime/intern.h"
#include "runtime/library.h"

#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"

static const struct {
    const char *name;
    PolymorphicKind kind;
} handle_methods[] = {
    {"invoke", POLYMORPHIC_ADAPTED},
    {"invokeExact", POLYMORPHIC_ADAPTED},
    {"invokeBasic", POLYMORPHIC_BASIC},
    {"linkToStatic", POLYMORPHIC_DIRECT},
    {"linkToSpecial", POLYMORPHIC_DIRECT},
    {"linkToVirtual", POLYMORPHIC_SELECTING},
    {"linkToInterface", POLYMORPHIC_SELECTING},
    {"linkToNative", POLYMORPHIC_FOREIGN},
};

/* The methods of VarHandle.AccessMode. */
#define ORDERED(name) name, name "Acquire", name "Release"
static const char *const access_modes[] = {
    "get",
    "getVolatile",
    "getAcquire",
    "getOpaque",
    "set",
    "setVolatile",
    "setRelease",
    "setOpaque",
    "compareAndSet",
    "weakCompareAndSetPlain",
    ORDERED("weakCompareAndSet"),
    ORDERED("compareAndExchange"),
    ORDERED("getAndSet"),
    ORDERED("getAndAdd"),
    ORDERED("getAndBitwiseOr"),
    ORDERED("getAndBitwiseAnd"),
    ORDERED("getAndBitwiseXor"),
};

PolymorphicKind library_polymorphic_kind(const char *class_name, const char *name)
{
    if (strcmp(class_name, JDK_METHOD_HANDLE) == 0) {
        for (size_t i = 0; i < COUNT_OF(handle_methods); i++)
            if (strcmp(name, handle_methods[i].name) == 0)
                return handle_methods[i].kind;
    } else if (strcmp(class_name, JDK_VAR_HANDLE) == 0) {
        for (size_t i = 0; i < COUNT_OF(access_modes); i++)
            if (strcmp(name, access_modes[i]) == 0)
                return POLYMORPHIC_ADAPTED;
    }
    return POLYMORPHIC_NONE;
}

static Object *accessible_type(Thread *t, const Class *from, const char *type)
{
    const Class *cls = loader_load_type(t, from, type);
    if (!cls)
        return NULL;
    const Class *element = class_element(cls);
    if (!class_is_primitive(element) && !access_check_class(t, from, element))
        return NULL;
    return class_mirror(t, cls);
}

Object *library_descriptor_type(Thread *t, const Class *from, const char *descriptor)
{
    if (*descriptor != '(')
        return accessible_type(t, from, descriptor);
    HANDLE_SCOPE(t);
    int64_t count = 0;
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p))
        count++;
    Handle parameters = build_array(t, known.mirror, count);
    if (!handle_get(parameters))
        return NULL;
    const char *p = descriptor + 1;
    for (size_t i = 0; *p != ')'; p = descriptor_next(p), i++)
        if (!build_element(t, parameters, i, accessible_type(t, from, p)))
            return NULL;
    Object *result = accessible_type(t, from, p + 1);
    return call_static(t, METHOD_HANDLE_NATIVES, "findMethodHandleType",
                       "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;", result,
                       handle_get(parameters))
        .l;
}

/* Evaluates value unless an exception is pending, so a sequence of these needs only one check. */
#define ARGUMENT(t, value) handle_new(t, exception_pending(t) ? NULL : (value))

/* appendix receives the second result of linkMethod; linkMethodHandleConstant ignores it. */
static Object *link_reference(Thread *t, const Class *from, HandleRef ref, const char *method,
                              const char *descriptor, Handle appendix)
{
    Handle type = ARGUMENT(t, library_descriptor_type(t, from, ref.descriptor));
    Handle caller = ARGUMENT(t, class_mirror(t, from));
    Handle named = ARGUMENT(t, class_mirror(t, ref.named));
    Handle name = ARGUMENT(t, intern_utf8(t, ref.name));
    return call_static(t, METHOD_HANDLE_NATIVES, method, descriptor, handle_get(caller),
                       (int)ref.kind, handle_get(named), handle_get(name), handle_get(type),
                       handle_get(appendix))
        .l;
}

/* tail is the end of the descriptor, after the arguments of the bootstrap method. Only 17 takes the
 * index in the constant pool. */
static Object *link_bootstrap(Thread *t, const BootstrapCall *call, const char *method,
                              const char *tail, Handle appendix)
{
    Handle caller = ARGUMENT(t, class_mirror(t, call->from));
    Handle name = ARGUMENT(t, intern_utf8(t, call->name));
    const char *descriptor = scratch_printf(t, "(" OBJECT "%s" OBJECT OBJECT OBJECT OBJECT "%s",
                                            release_is(IN_17) ? "I" : "", tail);
    if (release_is(IN_17))
        return call_static(t, METHOD_HANDLE_NATIVES, method, descriptor, handle_get(caller),
                           (int)call->pool_index, handle_get(call->bootstrap), handle_get(name),
                           handle_get(call->type), handle_get(call->arguments),
                           handle_get(appendix))
            .l;
    return call_static(t, METHOD_HANDLE_NATIVES, method, descriptor, handle_get(caller),
                       handle_get(call->bootstrap), handle_get(name), handle_get(call->type),
                       handle_get(call->arguments), handle_get(appendix))
        .l;
}

Object *library_method_handle(Thread *t, const Class *from, HandleRef ref)
{
    HANDLE_SCOPE(t);
    if (!member_name_check(t, from, ref))
        return NULL;
    return link_reference(t, from, ref, "linkMethodHandleConstant",
                          "(" CLASS "I" CLASS STRING OBJECT ")Ljava/lang/invoke/MethodHandle;",
                          handle_new(t, NULL));
}

Object *library_dynamic_constant(Thread *t, const BootstrapCall *call)
{
    HANDLE_SCOPE(t);
    return link_bootstrap(t, call, "linkDynamicConstant", ")" OBJECT, handle_new(t, NULL));
}

/* The class library leaves the appendix in the first element of the array that it is given. */
static Object *complete_adapter(Thread *t, Handle adapter, const Object *member)
{
    if (exception_pending(t))
        return NULL;
    Object *array = handle_get(adapter);
    array_set(t, array, ADAPTER_APPENDIX, array_get(t, array, 0));
    array_set(t, array, ADAPTER_MEMBER, member);
    return array;
}

Object *library_link_call_site(Thread *t, const BootstrapCall *call)
{
    HANDLE_SCOPE(t);
    Handle adapter = build_array(t, known.object, ADAPTER_LENGTH);
    return complete_adapter(
        t, adapter, link_bootstrap(t, call, "linkCallSite", "[" OBJECT ")" MEMBER_NAME, adapter));
}

Object *library_link_polymorphic(Thread *t, const Class *from, HandleRef ref)
{
    HANDLE_SCOPE(t);
    Handle adapter = build_array(t, known.object, ADAPTER_LENGTH);
    return complete_adapter(
        t, adapter,
        link_reference(t, from, ref, "linkMethod",
                       "(" CLASS "I" CLASS STRING OBJECT "[" OBJECT ")" MEMBER_NAME, adapter));
}
