/* dispatch.h: method lookup and selection (JVMS 5.4.3.3, 5.4.3.4, 5.4.5 and 5.4.6). */
#ifndef VM_CLASSES_DISPATCH_H
#define VM_CLASSES_DISPATCH_H

#include "runtime/class.h"

/* Builds and publishes the dispatch tables of cls, whose superclass has its own. Any thread may
 * call this, more than once. False if out of memory. */
bool dispatch_prepare(const Class *cls);

/* What those tables take of its space. */
size_t dispatch_table_bytes(const Class *cls);

/* Finds a method in cls or its supertypes, as resolution does. NULL if there is none. */
const Method *dispatch_lookup(const Class *cls, const char *name, const char *descriptor);

static inline const InterfaceEntry *dispatch_find_interface(const Class *cls, uint32_t id)
{
    const InterfaceEntry *entry = cls->all_interfaces;
    for (const InterfaceEntry *end = entry + cls->all_interface_count; entry < end; entry++)
        if (entry->id == id)
            return entry;
    return NULL;
}

/* Whether method, which a subclass declares, overrides inherited without any help (JVMS 5.4.5). */
bool dispatch_overrides(const Method *method, const Method *inherited);

/* Whether its methods can override past a namesake that they do not override. As on HotSpot, those
 * of a class from before Java 7 cannot. */
static inline bool dispatch_is_transitive(const Class *cls)
{
    return cls->file->major >= 51;
}

/* The next method above this one's class with its name and descriptor that can be overridden. */
const Method *dispatch_next_inherited(const Method *method);

/* The method that a virtual or interface call runs on an instance of receiver. Collects only if
 * it fails, with AbstractMethodError or the like pending. */
const Method *dispatch_select(Thread *t, const Class *receiver, const Method *resolved);

/* The method that invokespecial runs, looking upwards from the class start. Fails likewise.
 * named is the class in the symbolic reference. */
const Method *dispatch_select_special(Thread *t, const Class *start, const Class *named,
                                      const Method *resolved);

/* The errors of a call. selected may be NULL. */
void dispatch_throw_abstract(Thread *t, const Class *receiver, const Method *resolved,
                             const Method *selected);
void dispatch_throw_not_implemented(Thread *t, const Class *receiver, const Class *interface);

#endif
