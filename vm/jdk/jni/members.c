/* The JNI functions for fields and methods. Their ids are the addresses of their metadata. */
#include "jdk/lang/members.h"

#include "classes/dispatch.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "interp/compiled.h"
#include "jdk/jni/env.h"
#include "jdk/lang/box.h"
#include "jdk/lang/invocation.h"
#include "runtime/describe.h"

static const Class *initialized_class(Thread *t, jclass mirror)
{
    const Class *cls = jni_class(t, mirror);
    return cls && (!cls->file || class_initialize(t, cls, TRIGGER_REFLECTION)) ? cls : NULL;
}

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             unsigned static_flag)
{
    JNI_ENTRY(t, env);
    const Class *cls = initialized_class(t, mirror);
    if (!cls)
        return NULL;
    const Method *method = name[0] == '<' ? class_declared_method(cls, name, descriptor)
                                          : dispatch_lookup(cls, name, descriptor);
    if (method && (method->flags & ACC_STATIC) == static_flag)
        return (jmethodID)method;
    exception_throw(t, JDK_NO_SUCH_METHOD_ERROR, "%sL%s;.%s%s", static_flag ? "static " : "",
                    cls->name, name, descriptor);
    return NULL;
}

static jmethodID get_method_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, 0);
}

static jmethodID get_static_method_id(JNIEnv *env, jclass mirror, const char *name,
                                      const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, ACC_STATIC);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           unsigned static_flag)
{
    JNI_ENTRY(t, env);
    const Class *cls = initialized_class(t, mirror);
    for (const Class *from = cls; from; from = from->super) {
        const Field *field = resolve_lookup_field(from, name, descriptor);
        if (field && (field->flags & ACC_STATIC) == static_flag)
            return (jfieldID)field;
    }
    if (!cls || static_flag)
        exception_throw(t, JDK_NO_SUCH_FIELD_ERROR, "%s", name);
    else
        exception_throw(t, JDK_NO_SUCH_FIELD_ERROR, "%s.%s %s", describe_class(t, cls), name,
                        descriptor);
    return NULL;
}

static jfieldID get_field_id(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_field(env, mirror, name, descriptor, 0);
}

static jfieldID get_static_field_id(JNIEnv *env, jclass mirror, const char *name,
                                    const char *descriptor)
{
    return find_field(env, mirror, name, descriptor, ACC_STATIC);
}

static jmethodID from_reflected_method(JNIEnv *env, jobject reflected)
{
    JNI_ENTRY(t, env);
    const Method *method = member_method(t, jni_object(t, reflected));
    return class_initialize(t, method->holder, TRIGGER_REFLECTION) ? (jmethodID)method : NULL;
}

static jfieldID from_reflected_field(JNIEnv *env, jobject reflected)
{
    JNI_ENTRY(t, env);
    const Field *field = member_field(t, jni_object(t, reflected));
    return class_initialize(t, field->holder, TRIGGER_REFLECTION) ? (jfieldID)field : NULL;
}

static jobject to_reflected_method(JNIEnv *env, UNUSED jclass mirror, jmethodID id,
                                   UNUSED jboolean is_static)
{
    JNI_ENTRY(t, env);
    return jni_local(t, member_reflect_method(t, (const Method *)id));
}

static jobject to_reflected_field(JNIEnv *env, UNUSED jclass mirror, jfieldID id,
                                  UNUSED jboolean is_static)
{
    JNI_ENTRY(t, env);
    return jni_local(t, member_reflect_field(t, (const Field *)id));
}

/* NULL means an exception is pending. */
static void *field_address(Thread *t, jobject reference, const Field *field)
{
    if (field->flags & ACC_STATIC)
        return (char *)class_state_peek(t, field->holder) + field->offset;
    Handle object = jni_handle(t, reference);
    return exception_require(t, object) ? (char *)handle_get(object) + field->offset : NULL;
}

static jvalue get_field(JNIEnv *env, jobject reference, jfieldID id)
{
    JNI_ENTRY(t, env);
    const Field *field = (const Field *)id;
    const void *address = field_address(t, reference, field);
    if (!address)
        return (jvalue){.j = 0};
    if (field->kind == 'L')
        return (jvalue){.l = jni_local(t, ref_decode(t, *(const Ref *)address))};
    return jni_export(t, field->kind, value_load(address, field->kind));
}

static void set_field(JNIEnv *env, jobject reference, jfieldID id, jvalue value)
{
    JNI_ENTRY(t, env);
    const Field *field = (const Field *)id;
    void *address = field_address(t, reference, field);
    if (address && field->kind == 'L')
        ref_store(t, address, jni_object(t, value.l));
    else if (address)
        value_store(address, field->kind, value_load(&value, field->kind));
    if (field->flags & ACC_VOLATILE)
        atomic_thread_fence(memory_order_seq_cst);
    if ((field->flags & ACC_STATIC) && (field->flags & ACC_FINAL))
        compiled_final_replaced(t);
}

#define AS_ACCESSORS(name, kind, type, member)                                      \
    static type get_##name(JNIEnv *env, jobject reference, jfieldID id)             \
    {                                                                               \
        return get_field(env, reference, id).member;                                \
    }                                                                               \
    static void set_##name(JNIEnv *env, jobject reference, jfieldID id, type value) \
    {                                                                               \
        set_field(env, reference, id, (jvalue){.member = value});                   \
    }
JNI_TYPES(AS_ACCESSORS)
#undef AS_ACCESSORS

typedef enum { CALL_SELECTED, CALL_EXACT, CALL_ON_NEW } CallKind;

/* target is the receiver, or else a class. */
static jvalue call_with_array(JNIEnv *env, CallKind how, jobject target, jmethodID id,
                              const jvalue *args)
{
    JNI_ENTRY(t, env);
    const Method *method = (const Method *)id;
    bool is_static = (method->flags & ACC_STATIC) != 0;
    Handle receiver = jni_handle(t, target);
    if (!is_static && !exception_require(t, receiver))
        return (jvalue){.j = 0};
    if (how == CALL_ON_NEW)
        handle_set(receiver, invocation_allocate(t, jni_class(t, target), TRIGGER_REFLECTION));
    else if (how == CALL_SELECTED && !(method->flags & (ACC_STATIC | ACC_PRIVATE)) &&
             !(method->traits & METHOD_CONSTRUCTOR))
        method = dispatch_select(t, object_class(handle_get(receiver)), method);
    else if (method->flags & ACC_ABSTRACT)
        exception_throw(t, JDK_ABSTRACT_METHOD_ERROR, "%s", describe_method(t, method));
    if (exception_pending(t))
        return (jvalue){.j = 0};

    Value values[method_info(method).arg_slots + 1];
    Value *next = values;
    if (!is_static)
        next++->l = handle_get(receiver);
    const char *p = method_descriptor(method) + 1;
    for (; *p != ')'; p = descriptor_next(p))
        *next++ = jni_import(t, descriptor_kind(p), *args++);
    Value result = call_method(t, method, values);
    if (how == CALL_ON_NEW)
        return (jvalue){.l = jni_local(t, handle_get(receiver))};
    return jni_export(t, descriptor_kind(p + 1), result);
}

static jvalue call_with_list(JNIEnv *env, CallKind how, jobject target, jmethodID id, va_list list)
{
    const Method *method = (const Method *)id;
    jvalue args[method_info(method).arg_slots + 1];
    jvalue *next = args;
    for (const char *p = method_descriptor(method) + 1; *p != ')'; p = descriptor_next(p), next++) {
        char kind = descriptor_kind(p);
        if (kind == 'L')
            next->l = va_arg(list, jobject);
        else if (kind == 'J')
            next->j = va_arg(list, jlong);
        else if (kind == 'D')
            next->d = va_arg(list, double);
        else if (kind == 'F')
            next->f = (float)va_arg(list, double);
        else
            next->i = va_arg(list, jint);
    }
    return call_with_array(env, how, target, id, args);
}

/* Defines the three forms of a call: with an array, a va_list and varargs. result is `return`, or
 * `(void)` to discard the value. The macro's variable arguments are the parameters between the
 * JNIEnv and the method id. */
#define DEFINE_CALLS(name, how, type, result, member, ...)                           \
    static type name##_a(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *args) \
    {                                                                                \
        result call_with_array(env, how, target, id, args).member;                   \
    }                                                                                \
    static type name##_v(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list list)       \
    {                                                                                \
        result call_with_list(env, how, target, id, list).member;                    \
    }                                                                                \
    static type name(JNIEnv *env, __VA_ARGS__, jmethodID id, ...)                    \
    {                                                                                \
        va_list list;                                                                \
        va_start(list, id);                                                          \
        jvalue value = call_with_list(env, how, target, id, list);                   \
        va_end(list);                                                                \
        result value.member;                                                         \
    }

#define DEFINE_BOTH_CALLS(name, type, result, member)                                 \
    DEFINE_CALLS(call_##name, CALL_SELECTED, type, result, member, jobject target)    \
    DEFINE_CALLS(call_exact_##name, CALL_EXACT, type, result, member, jobject target, \
                 UNUSED jclass mirror)

#define AS_CALLS(name, kind, type, member) DEFINE_BOTH_CALLS(name, type, return, member)
JNI_TYPES(AS_CALLS)
#undef AS_CALLS
DEFINE_BOTH_CALLS(Void, void, (void), j)
DEFINE_CALLS(new_object, CALL_ON_NEW, jobject, return, l, jclass target)

#define ADD_FORMS(entry, function)  \
    table->entry = function;        \
    table->entry##A = function##_a; \
    table->entry##V = function##_v;

#define ADD_CALLS(name, ...)                         \
    ADD_FORMS(Call##name##Method, call_##name)       \
    ADD_FORMS(CallStatic##name##Method, call_##name) \
    ADD_FORMS(CallNonvirtual##name##Method, call_exact_##name)

#define ADD_ACCESSORS(name, ...)                                          \
    table->Get##name##Field = table->GetStatic##name##Field = get_##name; \
    table->Set##name##Field = table->SetStatic##name##Field = set_##name;

void jni_add_members(JniTable *table)
{
    table->GetMethodID = get_method_id;
    table->GetStaticMethodID = get_static_method_id;
    table->GetFieldID = get_field_id;
    table->GetStaticFieldID = get_static_field_id;
    table->FromReflectedMethod = from_reflected_method;
    table->FromReflectedField = from_reflected_field;
    table->ToReflectedMethod = to_reflected_method;
    table->ToReflectedField = to_reflected_field;
    JNI_TYPES(ADD_ACCESSORS)
    JNI_TYPES(ADD_CALLS)
    ADD_CALLS(Void, )
    ADD_FORMS(NewObject, new_object)
}
