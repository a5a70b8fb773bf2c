/* groups.h: the lists of native methods for reflection, stacks, memory and management. */
#ifndef VM_JDK_LANG_GROUPS_H
#define VM_JDK_LANG_GROUPS_H

#define LANG_NATIVE_GROUPS(X)

#endif
