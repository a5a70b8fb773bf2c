/* known.h: the JDK classes and fields that the VM uses directly.
 *
 * They are found by name when the VM starts, which fails if one is missing, and then never
 * change. An isolate need not have initialised them. */
#ifndef VM_RUNTIME_KNOWN_H
#define VM_RUNTIME_KNOWN_H

#include "classfile/names.h"
#include "runtime/types.h"

#define KNOWN_CLASSES(X)                             \
    X(object, JDK_OBJECT)                            \
    X(cloneable, JDK_CLONEABLE)                      \
    X(serializable, JDK_SERIALIZABLE)                \
    X(mirror, JDK_CLASS)                             \
    X(string, JDK_STRING)                            \
    X(system, "java/lang/System")                    \
    X(throwable, JDK_THROWABLE)                      \
    X(loader, "java/lang/ClassLoader")               \
    X(module, "java/lang/Module")                    \
    X(thread, "java/lang/Thread")                    \
    X(reference, "java/lang/ref/Reference")          \
    X(soft_reference, "java/lang/ref/SoftReference") \
    X(method_handle, JDK_METHOD_HANDLE)              \
    X(lambda_form, "java/lang/invoke/LambdaForm")    \
    X(member_name, "java/lang/invoke/MemberName")

/* Fields that the VM adds to JDK classes. Java code cannot see them.
 *    class   name                 descriptor */
#define INJECTED_FIELDS(X)                                        \
    X(JDK_CLASS, "vm:id", "I")                                    \
    X(JDK_CLASS, "vm:state", "Ljava/lang/Object;")                \
    X(JDK_CLASS, "vm:domain", "Ljava/lang/Object;")               \
    X(JDK_CLASS, "vm:natives", "Ljava/lang/Object;")              \
    X(JDK_CLASS, "vm:signers", "Ljava/lang/Object;")              \
    X("java/lang/ClassLoader", "vm:record", "Ljava/lang/Object;") \
    X("java/lang/Module", "vm:version", "Ljava/lang/Object;")     \
    X("java/lang/invoke/MemberName", "vm:target", "J")

/*    offset's name, class, field */
#define KNOWN_FIELDS(X)                                      \
    X(mirror_id, mirror, "vm:id")                            \
    X(mirror_state, mirror, "vm:state")                      \
    X(mirror_domain, mirror, "vm:domain")                    \
    X(mirror_natives, mirror, "vm:natives")                  \
    X(mirror_signers, mirror, "vm:signers")                  \
    X(mirror_loader, mirror, "classLoader")                  \
    X(mirror_module, mirror, "module")                       \
    X(mirror_component, mirror, "componentType")             \
    X(mirror_data, mirror, "classData")                      \
    X(string_value, string, "value")                         \
    X(string_coder, string, "coder")                         \
    X(system_security, system, "security")                   \
    X(throwable_message, throwable, "detailMessage")         \
    X(throwable_cause, throwable, "cause")                   \
    X(loader_record, loader, "vm:record")                    \
    X(loader_parent, loader, "parent")                       \
    X(loader_name, loader, "name")                           \
    X(loader_name_and_id, loader, "nameAndId")               \
    X(loader_unnamed_module, loader, "unnamedModule")        \
    X(loader_parallel_locks, loader, "parallelLockMap")      \
    X(module_name, module, "name")                           \
    X(module_loader, module, "loader")                       \
    X(module_version, module, "vm:version")                  \
    X(thread_name, thread, "name")                           \
    X(thread_id, thread, "tid")                              \
    X(thread_peer, thread, "eetop")                          \
    X(thread_status, thread, "threadStatus")                 \
    X(thread_daemon, thread, "daemon")                       \
    X(thread_interrupted, thread, "interrupted")             \
    X(thread_blocker, thread, "parkBlocker")                 \
    X(reference_referent, reference, "referent")             \
    X(reference_next, reference, "next")                     \
    X(reference_discovered, reference, "discovered")         \
    X(soft_reference_timestamp, soft_reference, "timestamp") \
    X(soft_reference_clock, soft_reference, "clock")         \
    X(method_handle_form, method_handle, "form")             \
    X(lambda_form_entry, lambda_form, "vmentry")             \
    X(member_name_target, member_name, "vm:target")

typedef struct {
#define AS_MEMBER(member, name) const Class *member;
    KNOWN_CLASSES(AS_MEMBER)
#undef AS_MEMBER
#define AS_MEMBER(member, cls, name) uint32_t member;
    KNOWN_FIELDS(AS_MEMBER)
#undef AS_MEMBER
    const Class *class_state; /* The VM's own class for ClassState objects. */
    const Class *object_array;
    uint32_t boolean_array_id;
} Known;

extern Known known;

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

/* Returns NULL, or the name of what is missing from the JDK. */
const char *known_init(void);

#endif
