/* crossing.h: the steps from the VM into native code and back, which every call takes. */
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
    if (UNLIKELY(!env || !t->isolate->library.jni->isolate)) {
        if (env)
            jni_await_death(t);
        return NULL;
    }
    env->run_depth++;
    env->frame++;
    env->critical_depth = is_critical;
    jni_enter_native_code(t, env);
    return env;
}

/* The code may have found the JNIEnv all the same, and made local references. */
static inline void jni_end_bare(Thread *t, JniThread *env)
{
    jni_leave_native_code(t, env);
    env->critical_depth = 0;
    if (UNLIKELY(env->locals))
        jni_pop_frame(env);
    else
        env->frame--;
    env->run_depth--;
}

#endif
