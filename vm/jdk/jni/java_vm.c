/* The invocation interface. Each isolate is a JavaVM of its own. */
#include "jdk/core/threads.h"
#include "jdk/jni/env.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

#include <stdlib.h>

static JniVm *_Atomic created;

bool jni_supports_version(jint version)
{
    static const jint versions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4,
                                    JNI_VERSION_1_6, JNI_VERSION_1_8, JNI_VERSION_9,
                                    JNI_VERSION_10};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i] == version)
            return true;
    return false;
}

static JniThread *current_in(const JavaVM *vm)
{
    JniThread *env = jni_current();
    return env && &env->thread->isolate->library.jni->functions == vm ? env : NULL;
}

static jint get_env(JavaVM *vm, void **result, jint version)
{
    JniThread *env = current_in(vm);
    *result = jni_supports_version(version) ? env : NULL;
    return !env ? JNI_EDETACHED : *result ? JNI_OK : JNI_EVERSION;
}

static jint detach(JavaVM *vm)
{
    JniThread *env = current_in(vm);
    if (!env)
        return JNI_OK;
    Thread *t = env->thread;
    if (!env->was_attached || env->escape) /* The thread is inside a native method. */
        return JNI_ERR;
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
    if (!name) {
        int32_t number = call_static(t, "java/lang/Thread", "nextThreadNum", "()I").i;
        name = scratch_printf(t, "Thread-%d", number);
    }
    return name && !exception_pending(t) && thread_attach_to_group(t, name, group);
}

static jint attach_as(JavaVM *vm, void **result, const JavaVMAttachArgs *args, bool is_daemon)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    JniVm *self = (JniVm *)vm;
    if (jni_current())
        return get_env(vm, result, JNI_VERSION_10) == JNI_OK ? JNI_OK : JNI_ERR;
    lock_acquire(&self->lock);
    Thread *t = self->isolate ? threads_attach(self->isolate, is_daemon) : NULL;
    lock_release(&self->lock);
    if (!t)
        return JNI_ERR;
    if (!blocking_end(t) || !adopt_thread(t, args)) {
        threads_detach(t);
        return JNI_ERR;
    }
    pthread_once(&once, create_attachment_key);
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

static void release_vm(void *address, UNUSED size_t size)
{
    JniVm *vm = address;
    lock_acquire(&vm->lock);
    vm->isolate = NULL;
    lock_release(&vm->lock);
    jni_free_references(vm->globals);
    jni_free_references(vm->weaks);
    atomic_compare_exchange_strong(&created, &vm, NULL);
}

JniVm *jni_created_vm(void)
{
    return created;
}

/* Needs no lock, since the class library loads one library at a time. */
JniVm *jni_vm(Thread *t)
{
    Isolate *isolate = t->isolate;
    if (isolate->library.jni)
        return isolate->library.jni;
    JniVm *vm = malloc(sizeof *vm);
    if (!vm || !ledger_add(isolate->resources.ledger, vm, sizeof *vm, release_vm)) {
        free(vm);
        exception_throw_out_of_memory(t, "JNI state");
        return NULL;
    }
    *vm = (JniVm){.functions = &functions, .lock = PTHREAD_MUTEX_INITIALIZER, .isolate = isolate};
    created = isolate->library.jni = vm;
    return vm;
}
