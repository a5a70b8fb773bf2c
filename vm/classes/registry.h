/* registry.h: what the VM knows of each class loader: its classes and its modules' packages.
 *
 * All of it is in the heap, hanging from the loader, so it is copied with a template and dies
 * with its loader. Lookups take no lock and never collect. The rest may collect, and fails with an
 * exception pending. A NULL loader is the bootstrap loader, whose image classes are not listed. */
#ifndef VM_CLASSES_REGISTRY_H
#define VM_CLASSES_REGISTRY_H

#include "runtime/handle.h"

/* Makes the loader's record if it has none. Call this before adding a class or package. occasion is
 * the name of the class or module that the loader is being used for; it goes into a custom loader's
 * key, to tell the loader from others of its class. */
bool registry_open(Thread *t, Handle loader, const char *occasion);

/* See Class.loader_key. 0 for a custom loader that has no record yet. */
uint32_t registry_key(const Thread *t, const Object *loader);

/* "bootstrap", "platform", "app", or a name and a number. Returns buffer or a constant. */
const char *registry_label(Thread *t, Object *loader, char *buffer, size_t capacity);

/* A class that the loader has defined or initiated, or one of its strong hidden classes. */
const Class *registry_find_class(const Thread *t, const Object *loader, const char *name);

/* Lists cls, which must have a state, and returns it. If the loader already lists a class of that
 * name, returns that class instead. Throws LinkageError if listing cls would break a loader
 * constraint. */
const Class *registry_add_class(Thread *t, Handle loader, const Class *cls);

/* Valid until the next collection. */
typedef struct {
    Object *entry; /* NULL if the package is in no named module of this loader. */
    Object *module;
    const char *module_name;
    bool is_exported; /* To everyone. */
} Package;

Package registry_find_package(const Thread *t, const Object *loader, const char *name,
                              size_t length);
bool registry_add_package(Thread *t, Handle loader, const char *name, Handle module,
                          const char *module_name);
void registry_export_package(const Thread *t, Package package);

#endif
