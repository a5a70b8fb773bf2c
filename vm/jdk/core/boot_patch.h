/* boot_patch.h: --patch-module for the bootstrap loader's modules.
 *
 * A patch may add classes, which are then the isolate's own. It may not replace one, since all
 * isolates share those of the image. */
#ifndef VM_JDK_CORE_BOOT_PATCH_H
#define VM_JDK_CORE_BOOT_PATCH_H

#include "runtime/types.h"

/* Throws if a patch holds a class that its module has. Needs the boot layer, and may collect. */
void boot_patch_check(Thread *t);

#endif
