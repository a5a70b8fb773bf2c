/* boot_path.h: the folders and jars that -Xbootclasspath/a adds to the bootstrap loader.
 *
 * The class library has an object, ClassLoaders.BOOT_LOADER, that stands for the bootstrap loader
 * to find its resources and hold its packages. Here that object, the reader, also reads the added
 * classes, so that the VM needs no zip code of its own. */
#ifndef VM_JDK_CORE_BOOT_PATH_H
#define VM_JDK_CORE_BOOT_PATH_H

#include "runtime/handle.h"

/* The reader; null if an exception is pending. */
Handle boot_path_reader(Thread *t);

/* Gives the reader the isolate's -Xbootclasspath/a, if there is one. May collect and throw. */
void boot_path_install(Thread *t);

/* Whether loader is the reader. Classes that the reader defines belong to the bootstrap loader. */
bool boot_path_is_reader(const Object *loader);

/* Call after trying to define a class to the bootstrap loader: returns the class, or NULL. Such
 * definitions take no lock, so if another thread defined the class first, this clears the exception
 * and returns that thread's class. */
const Class *boot_path_defined(Thread *t, const char *name);

#endif
