/* groups.h: the lists of native methods for reflection, stacks, memory and management. */
#ifndef VM_JDK_LANG_GROUPS_H
#define VM_JDK_LANG_GROUPS_H

#define LANG_NATIVE_GROUPS(X) \
    X(class_natives)          \
    X(nesting_natives)        \
    X(member_natives)         \
    X(invocation_natives)     \
    X(array_natives)          \
    X(constant_pool_natives)  \
    X(unsafe_natives)         \
    X(unsafe_memory_natives)  \
    X(backtrace_natives)      \
    X(caller_natives)         \
    X(stack_walker_natives)   \
    X(number_natives)         \
    X(facility_natives)       \
    X(library_natives)        \
    X(snapshot_natives)       \
    X(runtime_bean_natives)   \
    X(memory_bean_natives)    \
    X(notification_natives)   \
    X(thread_bean_natives)    \
    X(system_bean_natives)

#endif
