/* crossing.h: the steps from the VM into native code and back, which every call takes.
 *
 * Compiled code has its own copy of them, in stub_call_c. */
#ifndef VM_JDK_JNI_CROSSING_H
#define VM_JDK_JNI_CROSSING_H

#include "jdk/jni/env.h"
#include "runtime/threads/blocking.h"

static inline void jni_enter_native_code(Thread *t, const JniThread *env)
{
    bool is_critical = env->critical_depth;
    atomic_store_explicit(&t->library.is_in_native_code, true, memory_order_relaxed);
    if (!is_critical)
        blocking_begin_native(t);
}

static inline void jni_leave_native_code(Thread *t, const JniThread *env)
{
    atomic_store_explicit(&t->library.is_in_native_code, false, memory_order_relaxed);
    if (!env->critical_depth)
        blocking_end_native(t);
}

/* jni_run in two halves, for code that is given no JNIEnv. A critical call holds off the collector.
 * The first collects only if it fails, when it returns NULL with an exception pending. */
static inline JniThread *jni_begin_bare(Thread *t, bool is_critical)
{
    JniThread *env = LIKELY(t->library.jni) ? t->library.jni : jni_thread(t);
    if (UNLIKELY(!env))
        return NULL;
    /* The exit withdraws the isolate and then clears this, so it is set before that is tested. */
    if (UNLIKELY(!t->library.calls_directly))
        t->library.calls_directly = true;
    if (UNLIKELY(!t->isolate->library.jni->isolate)) {
        t->library.calls_directly = false;
        jni_await_death(t);
        return NULL;
    }
    t->library.native_depth++;
    env->critical_depth = is_critical;
    jni_enter_native_code(t, env);
    return env;
}

static inline void jni_end_bare(Thread *t, JniThread *env)
{
    jni_leave_native_code(t, env);
    env->critical_depth = 0;
    t->library.native_depth--;
}

#endif
