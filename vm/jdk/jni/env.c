/* Crossing between the VM and native code. */
#include "jdk/jni/env.h"

#include "jdk/jni/crossing.h"
#include "jdk/lang/box.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"
#include "runtime/threads/blocking.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static union {
    JniTable table;
    NativeFunction *slots[JNI_SLOT_COUNT];
} functions;

static void fill_table(void)
{
    jni_add_references(&functions.table);
    jni_add_classes(&functions.table);
    jni_add_members(&functions.table);
    jni_add_arrays(&functions.table);
    jni_add_strings(&functions.table);
    jni_add_registration(&functions.table);
}

JniThread *jni_thread(Thread *t)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (t->library.jni)
        return t->library.jni;
    pthread_once(&once, fill_table);
    JniThread *env = calloc(1, sizeof *env);
    if (!env) {
        exception_throw_out_of_memory(t, "JNI environment");
        return NULL;
    }
    env->functions = &functions.table;
    env->thread = t;
    return t->library.jni = env;
}

JniThread *jni_current(void)
{
    const Thread *t = carrier_current();
    return t ? t->library.jni : NULL;
}

void library_release_thread(Thread *t)
{
    if (!t->library.jni)
        return;
    jni_free_references(t->library.jni->locals);
    jni_free_references(t->library.jni->spares);
    free(t->library.jni);
    t->library.jni = NULL;
}

static void set_exception_aside(JniThread *env)
{
    Thread *t = env->thread;
    if (t->exception)
        env->exception = ref_encode(t, t->exception);
    t->exception = NULL;
}

void *jni_copy_new(Thread *t, size_t size, jboolean *is_copy)
{
    void *copy = exception_pending(t) ? NULL : malloc(size);
    if (!copy || !ledger_overdraw(t->isolate->resources.ledger, malloc_usable_size(copy))) {
        free(copy);
        exception_throw_out_of_memory(t, "copy for JNI");
        return NULL;
    }
    if (is_copy)
        *is_copy = true;
    return copy;
}

void jni_copy_free(JNIEnv *env, const void *copy)
{
    ledger_refund(((JniThread *)env)->thread->isolate->resources.ledger,
                  malloc_usable_size((void *)copy));
    free((void *)copy);
}

void jni_await_end_of_process(void)
{
    for (;;)
        pause();
}

static void stop_if_dying(JniThread *env)
{
    if (LIKELY(!exception_is_death(env->thread)))
        return;
    env->critical_depth = 0;
    jni_enter_native_code(env->thread, env);
    jni_await_end_of_process();
}

HandleScope jni_enter(JNIEnv *env)
{
    JniThread *self = (JniThread *)env;
    jni_leave_native_code(self->thread, self);
    stop_if_dying(self);
    return handle_scope_open(self->thread);
}

void jni_leave(const HandleScope *scope)
{
    JniThread *env = scope->thread->library.jni;
    handle_scope_close(scope);
    stop_if_dying(env);
    set_exception_aside(env);
    jni_enter_native_code(env->thread, env);
}

void jni_fail(const char *message)
{
    /* Not through the stream, whose buffer an abort does not flush. */
    dprintf(STDOUT_FILENO, "FATAL ERROR in native method: %s\n", message);
    JniVm *vm = jni_created_vm();
    Isolate *isolate = vm ? vm->isolate : NULL;
    if (!isolate || isolate_is_foreground(isolate))
        abort();
    isolate_fail(isolate, "fatal error in native method: %s", message);
    jni_await_end_of_process();
}

void jni_await_death(Thread *t)
{
    while (thread_sleep(t, thread_wakeups(t), NO_DEADLINE))
        continue;
}

void jni_run(JniThread *env, const JniRun *steps, void *context)
{
    Thread *t = env->thread;
    if (UNLIKELY(!t->isolate->library.jni->isolate)) { /* The libraries' destructors have begun. */
        jni_await_death(t);
        return;
    }
    t->library.native_depth++; /* Before anything that lets the isolate pause. */
    uint32_t outer_frame = env->frame++;
    /* The native code further up the stack may have called Java with an exception pending. Save
     * that exception, to restore it afterwards. */
    Handle outer_exception = handle_new(t, ref_decode(t, env->exception));
    env->exception = 0;
    if (steps->prepare)
        steps->prepare(env, context);
    if (!exception_pending(t)) {
        jni_enter_native_code(env->thread, env);
        steps->run(context);
        jni_leave_native_code(env->thread, env);
        env->critical_depth = 0;
        if (env->exception && !exception_pending(t))
            t->exception = ref_decode(t, env->exception);
        if (steps->finish && !exception_pending(t))
            steps->finish(env, context);
    }
    env->exception = ref_encode(t, handle_get(outer_exception));
    while (env->frame > outer_frame)
        jni_pop_frame(env);
    t->library.native_depth--;
}

const Class *jni_class(Thread *t, jclass reference)
{
    const Object *mirror = jni_object(t, reference);
    if (mirror)
        return mirror_class(mirror);
    exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION);
    return NULL;
}

jvalue jni_export(Thread *t, char kind, Value value)
{
    jvalue result = {.j = 0};
    if (kind == 'L')
        result.l = jni_local(t, value.l);
    else if (kind != 'V')
        value_store(&result, kind, value);
    return result;
}

Value jni_import(const Thread *t, char kind, jvalue value)
{
    if (kind == 'L')
        return (Value){.l = jni_object(t, value.l)};
    return kind == 'Z' ? (Value){.j = value.z != 0} : value_load(&value, kind);
}
