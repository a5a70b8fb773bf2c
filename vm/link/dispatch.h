/* dispatch.h: method lookup and selection (JVMS 5.4.3.3, 5.4.3.4, 5.4.5 and 5.4.6). */
#ifndef VM_LINK_DISPATCH_H
#define VM_LINK_DISPATCH_H

#include "runtime/class.h"

/* Builds and publishes the dispatch tables of cls, whose superclass has its own. Any thread may
 * call this, more than once. False if out of memory. */
bool dispatch_prepare(const Class *cls);

/* Finds a method in cls or its supertypes, as resolution does. NULL if there is none. */
const Method *dispatch_lookup(const Class *cls, const char *name, const char *descriptor);

/* The itable's entry for an interface method; NULL if selection needs more, or must fail. */
static inline const Method *dispatch_itable_entry(const Class *receiver, const Method *resolved)
{
    const InterfaceEntry *entry = receiver->all_interfaces;
    for (const InterfaceEntry *end = entry + receiver->all_interface_count; entry < end; entry++)
        if (entry->id == resolved->holder_id)
            return receiver->itable[entry->itable_start + resolved->dispatch_index];
    return NULL;
}

/* The method that a virtual or interface call runs on an instance of receiver. Collects only if
 * it fails, with AbstractMethodError or the like pending. */
const Method *dispatch_select(Thread *t, const Class *receiver, const Method *resolved);

/* The method that invokespecial runs, looking upwards from the class start. Fails likewise. */
const Method *dispatch_select_special(Thread *t, const Class *start, const Method *resolved);

#endif
