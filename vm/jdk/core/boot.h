/* boot.h: the steps of the boot that a template may leave to its isolates. */
#ifndef VM_JDK_CORE_BOOT_H
#define VM_JDK_CORE_BOOT_H

#include "runtime/types.h"

/* Boots the module system. False with no exception pending means that the class library has already
 * printed the error. */
bool boot_modules(Thread *t);

#endif
