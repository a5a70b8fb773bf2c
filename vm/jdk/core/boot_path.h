/* boot_path.h: the folders and jars that -Xbootclasspath/a and agents add to the bootstrap loader.
 *
 * Their classes are read without running Java code, since an agent may have made that very code
 * call one of them. All of these may collect, and fail with an exception pending. */
#ifndef VM_JDK_CORE_BOOT_PATH_H
#define VM_JDK_CORE_BOOT_PATH_H

#include "runtime/handle.h"

/* ClassLoaders.BOOT_LOADER, which stands for the bootstrap loader in the class library and finds
 * its resources. Null if an exception is pending. */
Handle boot_path_reader(Thread *t);

/* Adds the isolate's -Xbootclasspath/a, if there is one. */
void boot_path_install(Thread *t);

/* Adds a folder or jar, or returns false if path is neither. As on java, the class library finds
 * resources only in what is added before the program starts. */
bool boot_path_append(Thread *t, const char *path, bool has_resources);

/* The folder or jar that has a class, in scratch memory; or NULL. */
const char *boot_path_locate(Thread *t, const char *name);

/* Call after trying to define a class to the bootstrap loader: returns the class, or NULL. Such
 * definitions take no lock, so if another thread defined the class first, this clears the exception
 * and returns that thread's class. */
const Class *boot_path_defined(Thread *t, const char *name);

#endif
