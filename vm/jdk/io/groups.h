/* groups.h: the lists of native methods that reach the operating system. */
#ifndef VM_JDK_IO_GROUPS_H
#define VM_JDK_IO_GROUPS_H

#define IO_NATIVE_GROUPS(X)

#endif
