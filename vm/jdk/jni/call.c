/* Binding a native method to a library's function, and calling it.
 *
 * A Method may be shared by the classes of several loaders, which have libraries of their own. So
 * the mirror of the method's class keeps the bindings in a long[], and they go when it does. */
#include "classfile/descriptor.h"
#include "jdk/instrument/transform.h"
#include "jdk/jni/bridge.h"
#include "jdk/jni/env.h"
#include "jdk/jni/jdk_libraries.h"
#include "jdk/release.h"
#include "os/arch.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"

#include <ctype.h>
#include <stdio.h>

#include ARCH_HEADER(foreign_call.h)

#define STRING "L" JDK_STRING ";"

enum { ESCAPE_LENGTH = sizeof "_0abcd" - 1 };

/* The slot that holds the method's bound function, valid until the next collection. NULL if an
 * exception is pending. */
static int64_t *binding_of(Thread *t, const Method *method)
{
    Handle mirror = handle_new(t, class_mirror(t, method->holder));
    if (!handle_get(mirror))
        return NULL;
    Object *bindings = object_get_ref(t, handle_get(mirror), jdk.mirror_natives);
    if (!bindings) {
        bindings = heap_alloc_primitives(t, 'J', method->holder->method_count);
        if (!bindings)
            return NULL;
        bindings = ref_publish(t, &FIELD(handle_get(mirror), Ref, jdk.mirror_natives), bindings);
    }
    return &ARRAY_DATA(bindings, int64_t)[method_index(method)];
}

/* Appends the symbol form of modified UTF-8 text, and returns the new end. */
static char *mangle(char *to, const char *text, const char *end)
{
    static const char escaped[] = "_;[";
    while (text < end) {
        unsigned c = (uint8_t)*text++;
        unsigned rest = c >= 0xe0 ? 2 : c >= 0xc0;
        for (c &= rest ? 0x3f >> rest : 0x7f; rest > 0; rest--)
            c = c << 6 | (*text++ & 0x3f);
        const char *special = c && c < 0x80 ? strchr(escaped, (int)c) : NULL;
        if (special)
            to += sprintf(to, "_%d", (int)(special - escaped) + 1);
        else if (c == '/' || (c < 0x80 && isalnum((int)c)))
            *to++ = (char)(c == '/' ? '_' : c);
        else
            to += sprintf(to, "_0%04x", c);
    }
    *to = '\0';
    return to;
}

/* From 25 on, the class library also checks that the method's module has native access. */
static int64_t find_symbol(Thread *t, const Method *method, const char *symbol)
{
    const Class *holder = method->holder;
    Handle name = handle_new(t, exception_pending(t) ? NULL : string_new(t, symbol));
    if (release_is(UP_TO_21))
        return call_static(t, JDK_LOADER, "findNative", "(L" JDK_LOADER ";" STRING ")J",
                           class_loader(t, holder), handle_get(name))
            .j;
    Handle java_name =
        handle_new(t, exception_pending(t) ? NULL : string_new(t, method_name(method)));
    Object *mirror = exception_pending(t) ? NULL : class_mirror(t, holder);
    return call_static(t, JDK_LOADER, "findNative",
                       "(L" JDK_LOADER ";L" JDK_CLASS ";" STRING STRING ")J",
                       class_loader(t, holder), mirror, handle_get(name), handle_get(java_name))
        .j;
}

/* Tries the short name, and then the one with the parameters. */
static int64_t find_function(Thread *t, const Method *method, const char *name)
{
    const Class *holder = method->holder;
    size_t length = strlen(holder->name) + strlen(name) + strlen(method_descriptor(method));
    char *symbol = scratch_alloc(t, sizeof "Java____" + length * ESCAPE_LENGTH);
    if (!symbol)
        return 0;
    char *end = mangle(stpcpy(symbol, "Java_"), holder->name, strchr(holder->name, '\0'));
    end = mangle(stpcpy(end, "_"), name, strchr(name, '\0'));
    int64_t function = find_symbol(t, method, symbol);
    if (function)
        return function;
    mangle(stpcpy(end, "__"), method_descriptor(method) + 1,
           descriptor_return(method_descriptor(method)) - 1);
    return find_symbol(t, method, symbol);
}

/* 0 if there is none, or an exception is pending. */
static int64_t bound_function(Thread *t, const Method *method)
{
    int64_t *binding = binding_of(t, method);
    if (!binding || *binding)
        return binding ? *binding : 0;
    int64_t function = find_function(t, method, method_name(method));
    const char *wrapper =
        function || exception_pending(t) ? NULL : transform_unprefixed_name(t, method);
    if (wrapper)
        function = find_function(t, method, wrapper);
    if (function)
        *binding_of(t, method) = function;
    return function;
}

typedef struct {
    const Method *method;
    const Slot *args;
    void (*function)(void);
    char result_kind;
    CallResult returned;
    Value result;
    ForeignArguments *arguments;
} Call;

static void prepare_call(JniThread *env, void *context)
{
    Call *call = context;
    Thread *t = env->thread;
    const Method *method = call->method;
    const Slot *slot = call->args;
    const Object *receiver =
        method->flags & ACC_STATIC ? class_mirror(t, method->holder) : ref_decode(t, *slot++);
    foreign_call_begin(call->arguments);
    foreign_call_add(call->arguments, false, (int64_t)env);
    foreign_call_add(call->arguments, false, (int64_t)jni_local(t, receiver));
    const char *p = method_descriptor(method) + 1;
    for (; *p != ')'; slot += kind_slots(*p), p = descriptor_next(p)) {
        char kind = descriptor_kind(p);
        int64_t bits = (int32_t)*slot;
        if (kind == 'L')
            bits = (int64_t)jni_local(t, ref_decode(t, *slot));
        else if (kind_slots(kind) == 2)
            memcpy(&bits, slot, sizeof bits);
        foreign_call_add(call->arguments, kind == 'F' || kind == 'D', bits);
    }
    call->result_kind = descriptor_kind(p + 1);
}

static void run_call(void *context)
{
    Call *call = context;
    call->returned = foreign_call(call->function, call->arguments);
}

static void finish_call(JniThread *env, void *context)
{
    Call *call = context;
    call->result = call->result_kind == 'L'
                       ? (Value){.l = jni_object(env->thread, (jobject)call->returned.word)}
                       : native_call_result(call->result_kind, call->returned);
}

Value jni_call(Thread *t, const Method *method, const Slot *args)
{
    HANDLE_SCOPE(t);
    if (!t->isolate->options->spec.allow_jni && jdk_library_refuse(t, method))
        return (Value){0};
    int64_t function = t->isolate->library.jni ? bound_function(t, method) : 0;
    JniThread *env = function ? jni_thread(t) : NULL;
    if (!env) {
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "'%s'", describe_method(t, method));
        return (Value){0};
    }
    ForeignArguments arguments;
    Call call = {.method = method,
                 .args = args,
                 .function = (void (*)(void))function,
                 .arguments = &arguments};
    jni_run(env, &(JniRun){prepare_call, run_call, finish_call}, &call);
    return call.result;
}

/* The native method that an agent has renamed and put this one in the place of, or NULL. */
static const Method *wrapped_by(const Thread *t, const Method *wrapper)
{
    const Class *cls = wrapper->holder;
    for (const Method *each = cls->methods; each < cls->methods + cls->method_count; each++) {
        const char *name = each->flags & ACC_NATIVE ? transform_unprefixed_name(t, each) : NULL;
        if (name && class_declared_method(cls, name, method_descriptor(each)) == wrapper)
            return each;
    }
    return NULL;
}

static const Method *find_native_method(Thread *t, const Class *cls, const JNINativeMethod *entry)
{
    const Method *method = NULL;
    for (const Class *from = cls; from && !method; from = from->super)
        method = class_declared_method(from, entry->name, entry->signature);
    if (method && (method->flags & ACC_NATIVE))
        return method;
    const Method *wrapped = method ? wrapped_by(t, method) : NULL;
    if (wrapped)
        return wrapped;
    if (method)
        exception_throw(t, JDK_NO_SUCH_METHOD_ERROR, "Method '%s' is not declared as native",
                        describe_method(t, method));
    else
        exception_throw(t, JDK_NO_SUCH_METHOD_ERROR,
                        "Method '%s.%s%s' name or signature does not match", describe_class(t, cls),
                        entry->name, entry->signature);
    return NULL;
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *entries, jint count)
{
    JNI_ENTRY(t, env);
    const Class *cls = jni_class(t, mirror);
    for (jint i = 0; i < count && !exception_pending(t); i++) {
        HANDLE_SCOPE(t);
        const Method *method = find_native_method(t, cls, &entries[i]);
        int64_t *binding = method ? binding_of(t, method) : NULL;
        if (binding)
            *binding = (int64_t)entries[i].fnPtr;
    }
    return exception_pending(t) ? JNI_ERR : JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror)
{
    JNI_ENTRY(t, env);
    if (!jni_class(t, mirror))
        return JNI_ERR;
    object_set_ref(t, jni_object(t, mirror), jdk.mirror_natives, NULL);
    return JNI_OK;
}

void jni_add_registration(JniTable *table)
{
    table->RegisterNatives = register_natives;
    table->UnregisterNatives = unregister_natives;
}
