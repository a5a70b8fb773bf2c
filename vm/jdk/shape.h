/* shape.h: where the JDK's central classes keep their fields, which only vm/jdk may know. These are
 * found when the VM starts, together with those of runtime/known.h. */
#ifndef VM_JDK_SHAPE_H
#define VM_JDK_SHAPE_H

#include "runtime/known.h"

/*    member, class, field */
#define JDK_OFFSETS(X)                                      \
    X(mirror_domain, JDK_CLASS, "vm:domain")                \
    X(mirror_natives, JDK_CLASS, "vm:natives")              \
    X(mirror_signers, JDK_CLASS, "vm:signers")              \
    X(mirror_loader, JDK_CLASS, "classLoader")              \
    X(mirror_module, JDK_CLASS, "module")                   \
    X(mirror_component, JDK_CLASS, "componentType")         \
    X(mirror_data, JDK_CLASS, "classData")                  \
    X(string_value, JDK_STRING, "value")                    \
    X(string_coder, JDK_STRING, "coder")                    \
    X(system_security, JDK_SYSTEM, "security")              \
    X(throwable_message, JDK_THROWABLE, "detailMessage")    \
    X(throwable_cause, JDK_THROWABLE, "cause")              \
    X(loader_parent, JDK_LOADER, "parent")                  \
    X(loader_name, JDK_LOADER, "name")                      \
    X(loader_name_and_id, JDK_LOADER, "nameAndId")          \
    X(loader_unnamed_module, JDK_LOADER, "unnamedModule")   \
    X(loader_parallel_locks, JDK_LOADER, "parallelLockMap") \
    X(module_name, JDK_MODULE, "name")                      \
    X(module_loader, JDK_MODULE, "loader")                  \
    X(module_grants, JDK_MODULE, "vm:grants")               \
    X(module_version, JDK_MODULE, "vm:version")             \
    X(thread_name, JDK_THREAD, "name")                      \
    X(thread_id, JDK_THREAD, "tid")                         \
    X(thread_priority, JDK_THREAD, "priority")              \
    X(thread_peer, JDK_THREAD, "eetop")                     \
    X(thread_status, JDK_THREAD, "threadStatus")            \
    X(thread_daemon, JDK_THREAD, "daemon")                  \
    X(thread_interrupted, JDK_THREAD, "interrupted")        \
    X(thread_blocker, JDK_THREAD, "parkBlocker")

#define JDK_SYSTEM "java/lang/System"
#define JDK_LOADER "java/lang/ClassLoader"
#define JDK_MODULE "java/lang/Module"
#define JDK_THREAD "java/lang/Thread"

typedef struct {
    const Class *system;
    const Class *loader;
#define AS_MEMBER(member, holder, name) uint32_t member;
    JDK_OFFSETS(AS_MEMBER)
#undef AS_MEMBER
} JdkShape;

extern JdkShape jdk;

/* Loads the classes whose layout the VM takes to be the same in every isolate, so that no agent can
 * alter them. May collect; false means an exception is pending. */
bool shape_load_classes(Thread *t);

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

#endif
