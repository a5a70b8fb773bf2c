/* shape.h: where the JDK's central classes keep their fields, which only vm/jdk may know. These are
 * found when the VM starts, together with those of runtime/known.h. */
#ifndef VM_JDK_SHAPE_H
#define VM_JDK_SHAPE_H

#include "runtime/known.h"
#include "runtime/object.h"

/* An offset is 0 in a release that has no such field, unless shape.c says where it has moved.
 *    member, class, field, releases */
#define JDK_OFFSETS(X)                                                 \
    X(mirror_domain, JDK_CLASS, "vm:domain", UP_TO_21)                 \
    X(mirror_natives, JDK_CLASS, "vm:natives", IN_ALL)                 \
    X(mirror_signers, JDK_CLASS, "vm:signers", UP_TO_21)               \
    X(mirror_loader, JDK_CLASS, "classLoader", IN_ALL)                 \
    X(mirror_module, JDK_CLASS, "module", IN_ALL)                      \
    X(mirror_component, JDK_CLASS, "componentType", IN_ALL)            \
    X(mirror_data, JDK_CLASS, "classData", IN_ALL)                     \
    X(mirror_modifiers, JDK_CLASS, "modifiers", IN_25)                 \
    X(mirror_is_primitive, JDK_CLASS, "primitive", IN_25)              \
    X(string_value, JDK_STRING, "value", IN_ALL)                       \
    X(string_coder, JDK_STRING, "coder", IN_ALL)                       \
    X(system_security, JDK_SYSTEM, "security", UP_TO_21)               \
    X(throwable_message, JDK_THROWABLE, "detailMessage", IN_ALL)       \
    X(throwable_cause, JDK_THROWABLE, "cause", IN_ALL)                 \
    X(loader_parent, JDK_LOADER, "parent", IN_ALL)                     \
    X(loader_name, JDK_LOADER, "name", IN_ALL)                         \
    X(loader_name_and_id, JDK_LOADER, "nameAndId", IN_ALL)             \
    X(loader_unnamed_module, JDK_LOADER, "unnamedModule", IN_ALL)      \
    X(loader_parallel_locks, JDK_LOADER, "parallelLockMap", IN_ALL)    \
    X(module_name, JDK_MODULE, "name", IN_ALL)                         \
    X(module_loader, JDK_MODULE, "loader", IN_ALL)                     \
    X(module_grants, JDK_MODULE, "vm:grants", IN_ALL)                  \
    X(module_version, JDK_MODULE, "vm:version", IN_ALL)                \
    X(resolved_method_target, JDK_RESOLVED_METHOD, "vm:target", IN_25) \
    X(resolved_method_keeper, JDK_RESOLVED_METHOD, "vm:keeper", IN_25) \
    X(continuation_chunk, JDK_CONTINUATION, "tail", FROM_21)           \
    X(continuation_scope, JDK_CONTINUATION, "scope", FROM_21)          \
    X(chunk_ticket, STACK_CHUNK, "vm:ticket", FROM_21)                 \
    X(chunk_left_at, STACK_CHUNK, "vm:left_at", FROM_21)               \
    X(chunk_left_from, STACK_CHUNK, "vm:left_from", FROM_21)           \
    X(thread_name, JDK_THREAD, "name", IN_ALL)                         \
    X(thread_id, JDK_THREAD, "tid", IN_ALL)                            \
    X(thread_peer, JDK_THREAD, "eetop", IN_ALL)                        \
    X(thread_interrupted, JDK_THREAD, "interrupted", IN_ALL)           \
    X(thread_blocker, JDK_THREAD, "parkBlocker", IN_ALL)               \
    X(thread_holder, JDK_THREAD, "holder", FROM_21)                    \
    X(thread_next_id, JDK_THREAD_IDS, "NEXT_TID_OFFSET", FROM_21)      \
    X(thread_priority, JDK_THREAD, "priority", IN_17)                  \
    X(thread_status, JDK_THREAD, "threadStatus", IN_17)                \
    X(thread_daemon, JDK_THREAD, "daemon", IN_17)                      \
    X(thread_stack_size, JDK_THREAD, "stackSize", IN_17)

#define JDK_SYSTEM "java/lang/System"
#define JDK_LOADER "java/lang/ClassLoader"
#define JDK_MODULE "java/lang/Module"
#define JDK_THREAD "java/lang/Thread"
#define JDK_RESOLVED_METHOD "java/lang/invoke/ResolvedMethodName"
#define JDK_CONTINUATION "jdk/internal/vm/Continuation"
#define STACK_CHUNK "jdk/internal/vm/StackChunk"
#define JDK_VIRTUAL_THREAD "java/lang/VirtualThread"
#define JDK_THREAD_IDS JDK_THREAD "$ThreadIdentifiers"

typedef struct {
    const Class *system;
    const Class *loader;
    const Class *thread_ids; /* These two are NULL in 17. */
    const Class *ownable_lock;
#define AS_MEMBER(member, holder, name, releases) uint32_t member;
    JDK_OFFSETS(AS_MEMBER)
#undef AS_MEMBER
} JdkShape;

extern JdkShape jdk;

/* Loads the classes whose layout the VM takes to be the same in every isolate, so that no agent can
 * alter them. May collect; false means an exception is pending. */
bool shape_load_classes(Thread *t);

/* The object that has a platform thread's priority, status, daemon flag and stack size. NULL for a
 * virtual thread, and early in a constructor. */
static inline Object *thread_fields(const Thread *t, const Object *thread)
{
    return jdk.thread_holder ? object_get_ref(t, thread, jdk.thread_holder) : (Object *)thread;
}

/* Values of Thread.threadStatus. */
enum {
    THREAD_NEW = 0,
    THREAD_TERMINATED = 0x2,
    THREAD_RUNNABLE = 0x5,
    THREAD_SLEEPING = 0xe1,
    THREAD_WAITING = 0x191,
    THREAD_TIMED_WAITING = 0x1a1,
    THREAD_PARKED = 0x291,
    THREAD_TIMED_PARKED = 0x2a1,
    THREAD_BLOCKED = 0x401,
};

enum { THREAD_NORMAL_PRIORITY = 5 };

static inline int32_t thread_status(const Thread *t, const Object *thread)
{
    const Object *fields = thread_fields(t, thread);
    return fields ? FIELD(fields, const volatile int32_t, jdk.thread_status) : THREAD_RUNNABLE;
}

static inline void thread_set_status(const Thread *t, const Object *thread, int32_t status)
{
    Object *fields = thread_fields(t, thread);
    if (fields)
        FIELD(fields, volatile int32_t, jdk.thread_status) = status;
}

static inline bool thread_is_daemon(const Thread *t, const Object *thread)
{
    const Object *fields = thread_fields(t, thread);
    return !fields || FIELD(fields, const bool, jdk.thread_daemon);
}

#endif
