/* The JNI functions for classes, objects, exceptions and monitors. */
#include "classes/loader.h"
#include "jdk/jni/env.h"
#include "jdk/lang/build.h"
#include "jdk/lang/invocation.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/resources/stdio.h"

#include <string.h>

#define LOADER_CLASS "java/lang/ClassLoader"
#define LIBRARIES_CLASS "jdk/internal/loader/NativeLibraries"

static jint get_version(UNUSED JNIEnv *env)
{
    return jni_newest_version();
}

static jboolean is_virtual_thread(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    const Object *object = jni_object(t, reference);
    return object && native_class_extends(object_class(object), "java/lang/BaseVirtualThread");
}

static jint get_java_vm(JNIEnv *env, JavaVM **vm)
{
    *vm = &((JniThread *)env)->thread->isolate->library.jni->functions;
    return JNI_OK;
}

static jclass define_class(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                           jsize size)
{
    JNI_ENTRY(t, env);
    Handle text = handle_new(t, name ? string_new(t, name) : NULL);
    Object *array = exception_pending(t) ? NULL : heap_alloc_bytes(t, bytes, size);
    Value mirror =
        call_static(t, LOADER_CLASS, "defineClass1",
                    "(Ljava/lang/ClassLoader;Ljava/lang/String;[BII"
                    "Ljava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;",
                    jni_object(t, loader), handle_get(text), array, 0, size, NULL, NULL);
    return jni_local(t, mirror.l);
}

/* The loader for FindClass: that of the native method's class; in JNI_OnLoad, that of the class
 * that loads the library; and on a thread with no Java frames, the system loader. */
static Object *context_loader(Thread *t)
{
    FrameIterator it = frames_of(t);
    if (!frames_next(&it))
        return call_static(t, LOADER_CLASS, "getSystemClassLoader", "()Ljava/lang/ClassLoader;").l;
    if (!native_class_is(it.method->holder, LIBRARIES_CLASS))
        return class_loader(t, it.method->holder);
    const Object *from = call_static(t, LIBRARIES_CLASS, "getFromClass", "()Ljava/lang/Class;").l;
    return from ? class_loader(t, mirror_class(from)) : NULL;
}

static jclass find_class(JNIEnv *env, const char *name)
{
    JNI_ENTRY(t, env);
    if (!name || strchr(name, '.')) {
        exception_throw(t, JDK_NO_CLASS_DEF_FOUND_ERROR, "%s", name ? name : "No class name given");
        return NULL;
    }
    /* HotSpot also takes a class's descriptor, and libraries rely on that. */
    size_t length = strlen(name);
    if (name[0] == 'L' && name[length - 1] == ';')
        name = scratch_printf(t, "%.*s", (int)(length - strlen("L;")), name + 1);
    Handle loader = handle_new(t, context_loader(t));
    const Class *cls = exception_pending(t) ? NULL : loader_load(t, loader, name);
    if (!cls && exception_is(t, JDK_CLASS_NOT_FOUND_EXCEPTION))
        exception_throw_caused(t, JDK_NO_CLASS_DEF_FOUND_ERROR, handle_new(t, exception_catch(t)),
                               name);
    if (!cls || (cls->file && !class_initialize(t, cls, TRIGGER_REFLECTION)))
        return NULL;
    return jni_local(t, class_mirror(t, cls));
}

static jclass get_superclass(JNIEnv *env, jclass mirror)
{
    JNI_ENTRY(t, env);
    const Class *cls = jni_class(t, mirror);
    if (!cls || class_is_interface(cls) || class_is_primitive(cls))
        return NULL;
    return jni_local(t, build_mirror(t, cls->super));
}

static jboolean is_assignable_from(JNIEnv *env, jclass sub, jclass super)
{
    JNI_ENTRY(t, env);
    const Class *cls = jni_class(t, sub);
    const Class *target = jni_class(t, super);
    if (!cls || !target)
        return false;
    return class_is_primitive(cls) ? cls == target : class_is_subtype(cls, target);
}

static jobject get_module(JNIEnv *env, jclass mirror)
{
    JNI_ENTRY(t, env);
    return jni_class(t, mirror)
               ? jni_local(t, object_get_ref(t, jni_object(t, mirror), jdk.mirror_module))
               : NULL;
}

static jobject alloc_object(JNIEnv *env, jclass mirror)
{
    JNI_ENTRY(t, env);
    const Class *cls = jni_class(t, mirror);
    return cls ? jni_local(t, invocation_allocate(t, cls, TRIGGER_REFLECTION)) : NULL;
}

static jclass get_object_class(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    Handle object = jni_handle(t, reference);
    if (!exception_require(t, object))
        return NULL;
    return jni_local(t, class_mirror(t, object_class(handle_get(object))));
}

static jboolean is_instance_of(JNIEnv *env, jobject reference, jclass mirror)
{
    JNI_ENTRY(t, env);
    const Class *cls = jni_class(t, mirror);
    const Object *object = jni_object(t, reference);
    return cls && (!object || object_is_instance(object, cls));
}

static jint throw_object(JNIEnv *env, jthrowable reference)
{
    JNI_ENTRY(t, env);
    Handle throwable = jni_handle(t, reference);
    if (exception_require(t, throwable))
        exception_raise(t, handle_get(throwable));
    return JNI_OK;
}

static jint throw_new(JNIEnv *env, jclass mirror, const char *message)
{
    JNI_ENTRY(t, env);
    const char *descriptor = message ? "(Ljava/lang/String;)V" : "()V";
    jmethodID constructor = NULL;
    const Class *cls = jni_class(t, mirror);
    if (cls && !(constructor = (jmethodID)class_declared_method(cls, "<init>", descriptor)))
        exception_throw(t, JDK_NO_SUCH_METHOD_ERROR, "%s: method '<init>%s' not found", cls->name,
                        descriptor);
    if (!constructor)
        return JNI_ERR;
    Handle throwable = handle_new(t, invocation_allocate(t, cls, TRIGGER_REFLECTION));
    Object *text = message && !exception_pending(t) ? string_new(t, message) : NULL;
    call_constructor(t, handle_get(throwable), descriptor, text);
    if (exception_pending(t))
        return JNI_ERR;
    exception_raise(t, handle_get(throwable));
    return JNI_OK;
}

static jthrowable exception_occurred(JNIEnv *env)
{
    JNI_ENTRY(t, env);
    return jni_local(t, ref_decode(t, t->library.jni->exception));
}

static jboolean exception_check(JNIEnv *env)
{
    JNI_ENTRY(t, env);
    return t->library.jni->exception != 0;
}

static void exception_clear(JNIEnv *env)
{
    JNI_ENTRY(t, env);
    t->library.jni->exception = 0;
}

static void print_error(Thread *t, const char *text)
{
    if (text)
        stdio_write(t, ATOLL_STDERR, text, strlen(text));
}

static void exception_describe(JNIEnv *env)
{
    JNI_ENTRY(t, env);
    Handle throwable = handle_new(t, ref_decode(t, t->library.jni->exception));
    t->library.jni->exception = 0;
    if (!handle_get(throwable))
        return;
    const char *name = string_to_utf8(t, library_thread_name(t), NULL);
    if (name)
        print_error(t, scratch_printf(t, "Exception in thread \"%s\" ", name));
    call_virtual(t, handle_get(throwable), "printStackTrace", "()V");
    exception_catch(t);
}

static void fatal_error(UNUSED JNIEnv *env, const char *message)
{
    jni_fail(message);
}

static jint change_monitor(JNIEnv *env, jobject reference, bool (*change)(Thread *, Object *))
{
    JNI_ENTRY(t, env);
    Handle object = jni_handle(t, reference);
    return exception_require(t, object) && change(t, handle_get(object)) ? JNI_OK : JNI_ERR;
}

static jint enter_monitor(JNIEnv *env, jobject reference)
{
    return change_monitor(env, reference, monitor_enter);
}

static jint exit_monitor(JNIEnv *env, jobject reference)
{
    return change_monitor(env, reference, monitor_exit);
}

void jni_add_classes(JniTable *table)
{
    table->GetVersion = get_version;
    JNI_SET_SLOT(table, JNI_SLOT_IS_VIRTUAL_THREAD, is_virtual_thread);
    table->GetJavaVM = get_java_vm;
    table->DefineClass = define_class;
    table->FindClass = find_class;
    table->GetSuperclass = get_superclass;
    table->IsAssignableFrom = is_assignable_from;
    table->GetModule = get_module;
    table->AllocObject = alloc_object;
    table->GetObjectClass = get_object_class;
    table->IsInstanceOf = is_instance_of;
    table->Throw = throw_object;
    table->ThrowNew = throw_new;
    table->ExceptionOccurred = exception_occurred;
    table->ExceptionCheck = exception_check;
    table->ExceptionClear = exception_clear;
    table->ExceptionDescribe = exception_describe;
    table->FatalError = fatal_error;
    table->MonitorEnter = enter_monitor;
    table->MonitorExit = exit_monitor;
}
