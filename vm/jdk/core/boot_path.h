/* boot_path.h: the folders and jars that -Xbootclasspath/a adds to the bootstrap loader.
 *
 * The class library has an object that stands for that loader, to find its resources and hold its
 * packages. Here it also reads the added classes, so that the VM needs no zip reader. */
#ifndef VM_JDK_CORE_BOOT_PATH_H
#define VM_JDK_CORE_BOOT_PATH_H

#include "runtime/handle.h"

/* That object; null if an exception is pending. */
Handle boot_path_reader(Thread *t);

/* Gives that object the isolate's path, if there is one. May collect and throw. */
void boot_path_install(Thread *t);

/* Whether loader is that object. What it defines belongs to the bootstrap loader. */
bool boot_path_is_reader(const Object *loader);

/* The outcome of a try at defining a class to the bootstrap loader. No lock is held for one, so a
 * failure is forgotten if another thread was first. */
const Class *boot_path_defined(Thread *t, const char *name);

#endif
