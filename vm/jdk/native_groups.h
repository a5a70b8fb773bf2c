/* native_groups.h: every list of native methods; see native.h. */
#ifndef VM_JDK_NATIVE_GROUPS_H
#define VM_JDK_NATIVE_GROUPS_H

#include "jdk/io/groups.h"
#include "jdk/lang/groups.h"

#define CORE_NATIVE_GROUPS(X) \
    X(object_natives)         \
    X(system_natives)         \
    X(property_natives)       \
    X(thread_natives)         \
    X(reference_natives)      \
    X(loader_natives)         \
    X(module_natives)         \
    X(member_name_natives)

#define NATIVE_GROUPS(X) CORE_NATIVE_GROUPS(X) LANG_NATIVE_GROUPS(X) IO_NATIVE_GROUPS(X)

#endif
