/* dispatch.h: method lookup and selection (JVMS 5.4.3.3, 5.4.3.4, 5.4.5 and 5.4.6). */
#ifndef VM_CLASSES_DISPATCH_H
#define VM_CLASSES_DISPATCH_H

#include "runtime/class.h"

/* Builds and publishes the dispatch tables of cls, whose superclass must be prepared already. Any
 * thread may call this, more than once. False if out of memory. */
bool dispatch_prepare(const Class *cls);

/* The bytes that dispatch_prepare takes from the class's space. */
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

/* Whether method, which a subclass declares, overrides `inherited` directly, and not only through a
 * method between the two (JVMS 5.4.5). */
bool dispatch_overrides(const Method *method, const Method *inherited);

/* Whether overriding is transitive for the methods of cls: whether they can override a method that
 * lies above a namesake (a method with the same name and descriptor) that they do not override. As
 * on HotSpot, the methods of a class from before Java 7 cannot. */
static inline bool dispatch_is_transitive(const Class *cls)
{
    return cls->file->major >= 51;
}

/* The nearest method in the superclasses of method's holder that has the same name and descriptor,
 * and is neither static nor private. NULL if there is none. */
const Method *dispatch_next_inherited(const Method *method);

/* The method that a virtual or interface call runs on an instance of receiver. Collects only if
 * it fails, with AbstractMethodError or the like pending. */
const Method *dispatch_select(Thread *t, const Class *receiver, const Method *resolved);

/* The method that invokespecial runs, looking upwards from the class start. Fails as
 * dispatch_select does. `named` is the class that the symbolic reference names. */
const Method *dispatch_select_special(Thread *t, const Class *start, const Class *named,
                                      const Method *resolved);

/* These throw a call's AbstractMethodError and IncompatibleClassChangeError. selected may be
 * NULL. */
void dispatch_throw_abstract(Thread *t, const Class *receiver, const Method *resolved,
                             const Method *selected);
void dispatch_throw_not_implemented(Thread *t, const Class *receiver, const Class *interface);

#endif
