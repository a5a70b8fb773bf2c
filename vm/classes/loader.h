/* loader.h: finding classes by name, through a class loader (JVMS 5.3).
 *
 * A loader is a java.lang.ClassLoader, or null for the bootstrap loader. Names have slashes, and
 * an array's is its descriptor. Unless noted, these may run Java code and collect, and return
 * NULL with an exception pending. */
#ifndef VM_CLASSES_LOADER_H
#define VM_CLASSES_LOADER_H

#include "runtime/handle.h"

/* Throws error_class and returns false if the string is too long to be a class's name. Callers
 * check this first, so that they never copy a huge string. */
bool loader_check_name(Thread *t, Handle binary_name, const char *error_class);

/* Loads a class. If it is missing, throws ClassNotFoundException, as Class.forName does. */
const Class *loader_load(Thread *t, Handle loader, const char *name);

/* Like loader_load, but throws NoClassDefFoundError in place of ClassNotFoundException. */
const Class *loader_require(Thread *t, Handle loader, const char *name);

/* Loads a name that the class `from` mentions, and throws NoClassDefFoundError if it is missing. */
const Class *loader_load_for(Thread *t, const Class *from, const char *name);

/* The same for the field descriptor that starts at type, which may be primitive or V. */
const Class *loader_load_type(Thread *t, const Class *from, const char *type);

/* Loads through the bootstrap loader, and throws NoClassDefFoundError if the class is missing. */
const Class *loader_load_boot(Thread *t, const char *name);

/* Returns NULL with nothing pending if the bootstrap loader has no such class. */
const Class *loader_find_boot(Thread *t, const char *name);

/* The same, but reads nothing from the boot class path. */
const Class *loader_find_in_image(Thread *t, const char *name);

/* The class that loader is already known to have given for name, or NULL. Never collects. */
const Class *loader_find_loaded(Thread *t, const Object *loader, const char *name);

#endif
