/* env.h: the state behind JNIEnv, JavaVM and jobject, for the files of this folder.
 *
 * A jobject is the address of a list node. References are made and deleted only inside the VM, by
 * threads that a collection has to stop first, so the collector needs no lock to read the lists. */
#ifndef VM_JDK_JNI_ENV_H
#define VM_JDK_JNI_ENV_H

#include <jni.h>

#include "jdk/native.h"
#include "runtime/isolate.h"

typedef struct JNINativeInterface_ JniTable;

/* The table has grown since 17, whose jni.h may be all that the build has. */
enum { JNI_SLOT_IS_VIRTUAL_THREAD = 234, JNI_SLOT_UTF_LENGTH_AS_LONG, JNI_SLOT_COUNT };
#define JNI_SET_SLOT(table, slot, function) \
    (((NativeFunction **)(table))[slot] = (NativeFunction *)(function))

typedef struct JniRef JniRef;
struct JniRef {
    Ref object;
    uint32_t kind : 2;   /* A jobjectRefType. */
    uint32_t frame : 30; /* For a local reference, the depth of its frame. */
    JniRef *next;
    JniRef **link; /* The pointer that points to this node. */
};

/* The process has one, which belongs to one isolate at a time. */
struct JniVm {
    JavaVM functions;
    pthread_mutex_t lock;
    Isolate *_Atomic isolate; /* NULL once the isolate has begun to exit, or has ended. */
    JniRef *globals;
    JniRef *weaks;
};

struct JniThread {
    JNIEnv functions;
    Thread *thread;
    JniRef *locals; /* The newest first. */
    JniRef *spares;
    uint32_t frame;
    /* While this is above 0, native code holds off the collector, so that nothing moves. */
    uint32_t critical_depth;
    Ref exception;     /* Kept off the Thread while native code runs. */
    bool was_attached; /* By AttachCurrentThread. */
};

/* Both are prepared on first use. NULL means an exception is pending. */
JniVm *jni_vm(Thread *t);
JniThread *jni_thread(Thread *t);

/* The calling OS thread's JniThread, or NULL. A Java thread has none while the destructors of its
 * thread-local data run. */
JniThread *jni_current(void);

/* Runs native code in its own frame of local references. prepare may make local references first;
 * finish may read those that the code returned. Either may be NULL. What the code threw is then
 * pending. */
typedef struct {
    void (*prepare)(JniThread *env, void *context);
    void (*run)(void *context);
    void (*finish)(JniThread *env, void *context);
} JniRun;
void jni_run(JniThread *env, const JniRun *steps, void *context);

/* Room for a copy of a string or an array, which counts against limits.native_bytes until native
 * code releases it. NULL means an exception is pending. */
void *jni_copy_new(Thread *t, size_t size, jboolean *is_copy);
void jni_copy_free(JNIEnv *env, const void *copy);

/* From native code into the VM, and back. Native code cannot be unwound, so once its isolate is
 * dying neither returns: as on java, the thread waits for the end of the process. */
HandleScope jni_enter(JNIEnv *env);
void jni_leave(const HandleScope *scope);

/* Begins a JNI function: declares its Thread, and goes back when the block is left. */
#define JNI_ENTRY(t, env)                                                               \
    __attribute__((cleanup(jni_leave))) const HandleScope entry_scope = jni_enter(env); \
    Thread *const t = entry_scope.thread

static inline Object *jni_object(const Thread *t, jobject reference)
{
    return reference ? ref_decode(t, ((const JniRef *)reference)->object) : NULL;
}

static inline Handle jni_handle(Thread *t, jobject reference)
{
    return handle_new(t, jni_object(t, reference));
}

/* The class that a jclass stands for; NULL, with an exception pending, if it is null. */
const Class *jni_class(Thread *t, jclass reference);

/* A new local reference. NULL if object is NULL or an exception is pending. Collects only if it
 * throws. */
jobject jni_local(Thread *t, const Object *object);

/* Convert between a Value and a jvalue of any kind. Only exporting a reference can fail, as
 * jni_local does. */
jvalue jni_export(Thread *t, char kind, Value value);
Value jni_import(const Thread *t, char kind, jvalue value);

/*    JNI's name, kind, C type, member of jvalue */
#define JNI_PRIMITIVES(X)        \
    X(Boolean, 'Z', jboolean, z) \
    X(Byte, 'B', jbyte, b)       \
    X(Char, 'C', jchar, c)       \
    X(Short, 'S', jshort, s)     \
    X(Int, 'I', jint, i)         \
    X(Long, 'J', jlong, j)       \
    X(Float, 'F', jfloat, f)     \
    X(Double, 'D', jdouble, d)
#define JNI_TYPES(X) JNI_PRIMITIVES(X) X(Object, 'L', jobject, l)

/* Each file fills in its part of the function table. */
void jni_add_references(JniTable *table);
void jni_add_classes(JniTable *table);
void jni_add_members(JniTable *table);
void jni_add_arrays(JniTable *table);
void jni_add_strings(JniTable *table);
void jni_add_registration(JniTable *table);

/* references.c */
jobject jni_global(Thread *t, const Object *object);
void jni_delete_global(Thread *t, jobject reference);
void jni_pop_frame(JniThread *env);
void jni_free_references(JniRef *list);

/* Sleeps until death is pending. */
void jni_await_death(Thread *t);
_Noreturn void jni_await_end_of_process(void);

/* As java does, prints the message on standard output and aborts. In a server the isolate fails
 * instead, with the message as its reason. Any thread that runs native code may call this. */
_Noreturn void jni_fail(const char *message);

/* java_vm.c. The JniVm is NULL before the first library is loaded, and from the exit on. */
JniVm *jni_created_vm(void);
bool jni_supports_version(jint version);
jint jni_newest_version(void);

/* The calling OS thread's JniThread, for which it is attached as a daemon if need be. NULL where
 * destructors run at the exit. If the thread cannot be attached, this does not return. */
JniThread *jni_adopt_caller(void);

/* libraries.c. Makes the process look to native code as java's does, unless that has been done.
 * False means an exception is pending, which names `what`. */
bool jni_prepare_process(Thread *t, const char *what);

#endif
