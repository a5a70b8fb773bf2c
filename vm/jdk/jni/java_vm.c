/* The invocation interface, and the end of native code. */
#include "jdk/core/threads.h"
#include "jdk/jni/env.h"
#include "jdk/jni/traces.h"
#include "jdk/release.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

#include <stdio.h>
#include <stdlib.h>

/* Runs what atexit and the like have registered; see the Itanium C++ ABI, 3.3.6. That includes the
 * dynamic linker's routine, which runs the destructors of all libraries. */
void run_exit_handlers(void *only_of_library) __asm__("__cxa_finalize");

static JniVm the_vm = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* On java, destructors run where there is no VM any more. */
static _Thread_local bool runs_destructors;

/* The oldest first. */
static const struct {
    jint number;
    Releases releases;
} versions[] = {
    {JNI_VERSION_1_1, IN_ALL}, {JNI_VERSION_1_2, IN_ALL}, {JNI_VERSION_1_4, IN_ALL},
    {JNI_VERSION_1_6, IN_ALL}, {JNI_VERSION_1_8, IN_ALL}, {JNI_VERSION_9, IN_ALL},
    {JNI_VERSION_10, IN_ALL},  {19 << 16, FROM_21},       {20 << 16, FROM_21},
    {21 << 16, FROM_21},       {24 << 16, IN_25},
};

bool jni_supports_version(jint version)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i].number == version)
            return release_is(versions[i].releases);
    return false;
}

jint jni_newest_version(void)
{
    size_t i = COUNT_OF(versions) - 1;
    while (!release_is(versions[i].releases))
        i--;
    return versions[i].number;
}

static JniThread *attached_env(void)
{
    return runs_destructors ? NULL : jni_current();
}

static jint get_env(UNUSED JavaVM *vm, void **result, jint version)
{
    JniThread *env = attached_env();
    *result = jni_supports_version(version) ? env : NULL;
    return !env ? JNI_EDETACHED : *result ? JNI_OK : JNI_EVERSION;
}

static jint detach(UNUSED JavaVM *vm)
{
    JniThread *env = attached_env();
    if (!env)
        return JNI_OK;
    Thread *t = env->thread;
    if (!env->was_attached || t->library.native_depth)
        return JNI_ERR;
    t->library.is_in_native_code = false;
    if (blocking_end(t))
        t->exception = ref_decode(t, env->exception);
    env->exception = 0;
    if (!exception_is_death(t))
        library_detach_thread(t);
    threads_detach(t);
    return JNI_OK;
}

/* This key's destructor detaches a thread that ends while attached, which would otherwise keep its
 * isolate from ever ending. */
static pthread_key_t attachment;

/* Destructors run in rounds. A library's own may still use the JNIEnv in the first. */
static void detach_at_exit(void *vm)
{
    static _Thread_local bool has_waited;
    if (has_waited)
        detach(vm);
    else
        pthread_setspecific(attachment, vm);
    has_waited = true;
}

static void create_attachment_key(void)
{
    pthread_key_create(&attachment, detach_at_exit);
}

static bool adopt_thread(Thread *t, const JavaVMAttachArgs *args)
{
    HANDLE_SCOPE(t);
    JniThread *env = jni_thread(t);
    if (!env)
        return false;
    env->was_attached = true;
    bool has_args = args && jni_supports_version(args->version);
    const char *name = has_args ? args->name : NULL;
    Handle group = jni_handle(t, has_args ? args->group : NULL);
    if (!handle_get(group))
        handle_set(group, isolate_root(t, ROOT_MAIN_GROUP));
    return thread_attach_to_group(t, name, group);
}

static jint attach_as(JavaVM *vm, void **result, const JavaVMAttachArgs *args, bool is_daemon)
{
    if (carrier_current())
        return get_env(vm, result, JNI_VERSION_10) == JNI_OK ? JNI_OK : JNI_ERR;
    lock_acquire(&the_vm.lock);
    Thread *t = the_vm.isolate ? threads_attach(the_vm.isolate, is_daemon) : NULL;
    lock_release(&the_vm.lock);
    if (!t)
        return JNI_ERR;
    if (!blocking_end(t) || !adopt_thread(t, args)) {
        threads_detach(t);
        return JNI_ERR;
    }
    pthread_setspecific(attachment, vm);
    *result = t->library.jni;
    t->library.is_in_native_code = true;
    blocking_begin_busy(t);
    return JNI_OK;
}

static jint attach(JavaVM *vm, void **result, void *args)
{
    return attach_as(vm, result, args, false);
}

static jint attach_daemon(JavaVM *vm, void **result, void *args)
{
    return attach_as(vm, result, args, true);
}

static bool is_ending(void)
{
    lock_acquire(&the_vm.lock);
    Isolate *isolate = the_vm.isolate;
    if (isolate)
        lock_acquire(&isolate->threads.lock);
    bool is_over = !isolate || isolate->life.is_dying;
    if (isolate)
        lock_release(&isolate->threads.lock);
    lock_release(&the_vm.lock);
    return is_over;
}

JniThread *jni_adopt_caller(void)
{
    void *env = attached_env();
    if (LIKELY(env) || runs_destructors || attach_daemon(&the_vm.functions, &env, NULL) == JNI_OK)
        return env;
    if (is_ending())
        jni_await_end_of_process();
    jni_fail("the thread that makes an upcall cannot be attached; it counts in limits.threads");
}

/* Only the host ends an isolate. */
static jint destroy(UNUSED JavaVM *vm)
{
    return JNI_ERR;
}

static const struct JNIInvokeInterface_ functions = {
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach,
    .DetachCurrentThread = detach,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_daemon,
};

/* False if the JniVm has no isolate any more. */
static bool withdraw(void)
{
    lock_acquire(&the_vm.lock);
    bool was_present = atomic_exchange(&the_vm.isolate, NULL) != NULL;
    lock_release(&the_vm.lock);
    return was_present;
}

static void release_vm(UNUSED void *vm, UNUSED size_t size)
{
    withdraw();
    jni_free_references(the_vm.globals);
    jni_free_references(the_vm.weaks);
    the_vm.globals = the_vm.weaks = NULL;
}

JniVm *jni_created_vm(void)
{
    return the_vm.isolate ? &the_vm : NULL;
}

JniVm *jni_vm(Thread *t)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Isolate *isolate = t->isolate;
    if (isolate->library.jni)
        return isolate->library.jni;
    if (!ledger_add(isolate->resources.ledger, &the_vm, 0, release_vm)) {
        exception_throw_out_of_memory(t, "JNI state");
        return NULL;
    }
    pthread_once(&once, create_attachment_key);
    the_vm.functions = &functions;
    the_vm.isolate = isolate;
    return isolate->library.jni = &the_vm;
}

/* Once the JniVm is withdrawn no further call begins, so the answer stays false. */
static bool has_native_frames(Thread *t)
{
    bool has_any = false;
    safepoint_begin(t);
    EACH_THREAD (thread, t->isolate) {
        const JniThread *env = thread->library.jni;
        has_any |= env && (thread->library.native_depth || env->was_attached);
    }
    safepoint_end(t);
    return has_any;
}

void library_end_native_code(Thread *t, int exit_code)
{
    if (!withdraw()) {
        jni_await_death(t);
        return;
    }
    lock_acquire(&t->isolate->threads.lock);
    EACH_THREAD (thread, t->isolate)
        thread->library.calls_directly = false;
    lock_release(&t->isolate->threads.lock);
    bool may_erase =
        atoll_spec_borrows_process(&t->isolate->options->spec) && !has_native_frames(t);
    runs_destructors = true;
    t->library.is_in_native_code = true;
    blocking_begin_busy(t);
    if (isolate_is_foreground(t->isolate))
        exit(exit_code);
    t->isolate->library.has_erased_libraries = may_erase && traces_erase();
    if (!t->isolate->library.has_erased_libraries)
        run_exit_handlers(NULL);
    fflush(NULL);
    t->library.is_in_native_code = false;
    blocking_end(t);
}
