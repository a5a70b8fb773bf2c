/* boot_patch.h: --patch-module for the bootstrap loader's modules.
 *
 * A patch may add classes, which then belong to that isolate alone. It may not replace a class,
 * since all isolates share the classes of the JDK's image. */
#ifndef VM_JDK_CORE_BOOT_PATCH_H
#define VM_JDK_CORE_BOOT_PATCH_H

#include "runtime/types.h"

/* Throws if a patch holds a class that its module already has. Needs the boot layer, and may
 * collect. */
void boot_patch_check(Thread *t);

#endif
