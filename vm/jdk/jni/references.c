/* Local, global and weak global references. */
#include "jdk/jni/env.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/working_memory.h"

#include <stdlib.h>

enum { MAX_LOCAL_CAPACITY = 1 << 16 };

static void list_add(JniRef **list, JniRef *node)
{
    node->next = *list;
    node->link = list;
    if (node->next)
        node->next->link = &node->next;
    *list = node;
}

static void list_remove(JniRef *node)
{
    *node->link = node->next;
    if (node->next)
        node->next->link = node->link;
}

void jni_free_references(JniRef *list)
{
    while (list) {
        JniRef *next = list->next;
        free(list);
        list = next;
    }
}

/* Nodes for local references count as the thread's working memory, since the thread keeps them for
 * reuse until it ends. */
static JniRef *take_node(Thread *t, jobjectRefType kind)
{
    JniRef *node = t->library.jni->spares;
    if (kind == JNILocalRefType && node)
        t->library.jni->spares = node->next;
    else if (kind == JNILocalRefType)
        node = working_memory_calloc(t, 1, sizeof *node);
    else if (!ledger_overdraw(t->isolate->resources.ledger, sizeof *node))
        node = NULL;
    else if (!(node = malloc(sizeof *node)))
        ledger_refund(t->isolate->resources.ledger, sizeof *node);
    return node;
}

static JniRef *new_node(Thread *t, const Object *object, jobjectRefType kind)
{
    JniRef *node = take_node(t, kind);
    if (node)
        *node =
            (JniRef){.object = ref_encode(t, object), .kind = kind, .frame = t->library.jni->frame};
    else
        exception_throw_out_of_memory(t, "JNI reference");
    return node;
}

jobject jni_local(Thread *t, const Object *object)
{
    JniRef *node = object && !exception_pending(t) ? new_node(t, object, JNILocalRefType) : NULL;
    if (node)
        list_add(&t->library.jni->locals, node);
    return (jobject)node;
}

/* The node is kept for reuse, so that deleting a local reference twice does no harm. */
static void retire_local(JniThread *env, JniRef *node)
{
    list_remove(node);
    *node = (JniRef){.kind = JNIInvalidRefType, .next = env->spares};
    env->spares = node;
}

void jni_pop_frame(JniThread *env)
{
    while (env->locals && env->locals->frame == env->frame)
        retire_local(env, env->locals);
    env->frame--;
}

static void visit_list(JniRef *list, void (*visit)(void *context, Ref *slot), void *context)
{
    for (; list; list = list->next)
        visit(context, &list->object);
}

void library_visit_native_roots(Isolate *isolate, void (*visit)(void *context, Ref *slot),
                                void *context)
{
    if (!isolate->library.jni)
        return;
    visit_list(isolate->library.jni->globals, visit, context);
    EACH_THREAD (t, isolate) {
        if (!t->library.jni)
            continue;
        visit_list(t->library.jni->locals, visit, context);
        if (t->library.jni->exception)
            visit(context, &t->library.jni->exception);
    }
}

void library_sweep_native_weak(Isolate *isolate, Ref (*update)(void *context, Ref ref),
                               void *context)
{
    for (JniRef *node = isolate->library.jni ? isolate->library.jni->weaks : NULL; node;
         node = node->next)
        if (node->object)
            node->object = update(context, node->object);
}

static jobject new_local(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    return jni_local(t, jni_object(t, reference));
}

static void delete_local(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    JniRef *node = (JniRef *)reference;
    if (node && node->kind == JNILocalRefType)
        retire_local(t->library.jni, node);
}

static jobject new_shared(Thread *t, const Object *object, jobjectRefType kind)
{
    JniVm *vm = t->isolate->library.jni;
    JniRef *node = object ? new_node(t, object, kind) : NULL;
    if (node) {
        lock_acquire(&vm->lock);
        list_add(kind == JNIGlobalRefType ? &vm->globals : &vm->weaks, node);
        lock_release(&vm->lock);
    }
    return (jobject)node;
}

jobject jni_global(Thread *t, const Object *object)
{
    return new_shared(t, object, JNIGlobalRefType);
}

static jobject new_global(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    return jni_global(t, jni_object(t, reference));
}

static jweak new_weak(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    return new_shared(t, jni_object(t, reference), JNIWeakGlobalRefType);
}

void jni_delete_global(Thread *t, jobject reference)
{
    JniRef *node = (JniRef *)reference;
    if (!node || (node->kind != JNIGlobalRefType && node->kind != JNIWeakGlobalRefType))
        return;
    lock_acquire(&t->isolate->library.jni->lock);
    list_remove(node);
    lock_release(&t->isolate->library.jni->lock);
    ledger_refund(t->isolate->resources.ledger, sizeof *node);
    free(node);
}

static void delete_shared(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    jni_delete_global(t, reference);
}

static jint ensure_capacity(UNUSED JNIEnv *env, jint capacity)
{
    return capacity >= 0 && capacity <= MAX_LOCAL_CAPACITY ? JNI_OK : JNI_ERR;
}

static jint push_frame(JNIEnv *env, jint capacity)
{
    jint status = ensure_capacity(env, capacity);
    ((JniThread *)env)->frame += status == JNI_OK;
    return status;
}

static jobject pop_frame(JNIEnv *env, jobject kept)
{
    JNI_ENTRY(t, env);
    const Object *object = jni_object(t, kept);
    if (t->library.jni->frame > 0)
        jni_pop_frame(t->library.jni);
    return jni_local(t, object);
}

static jboolean is_same_object(JNIEnv *env, jobject a, jobject b)
{
    JNI_ENTRY(t, env);
    return jni_object(t, a) == jni_object(t, b);
}

static jobjectRefType reference_type(UNUSED JNIEnv *env, jobject reference)
{
    return reference ? ((const JniRef *)reference)->kind : JNIInvalidRefType;
}

void jni_add_references(JniTable *table)
{
    table->NewLocalRef = new_local;
    table->DeleteLocalRef = delete_local;
    table->NewGlobalRef = new_global;
    table->DeleteGlobalRef = delete_shared;
    table->NewWeakGlobalRef = new_weak;
    table->DeleteWeakGlobalRef = delete_shared;
    table->EnsureLocalCapacity = ensure_capacity;
    table->PushLocalFrame = push_frame;
    table->PopLocalFrame = pop_frame;
    table->IsSameObject = is_same_object;
    table->GetObjectRefType = reference_type;
}
