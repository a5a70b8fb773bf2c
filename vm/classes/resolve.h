/* resolve.h: resolving the symbolic references of a constant pool (JVMS 5.4.3).
 *
 * Results and failures are remembered, per isolate unless the class belongs to java.base. All of
 * these may run Java code and collect, and fail with an exception pending. */
#ifndef VM_CLASSES_RESOLVE_H
#define VM_CLASSES_RESOLVE_H

#include "classes/slots.h"
#include "runtime/class.h"

/* What a Link holds depends on its use:
 *   a class                     the Class
 *   getfield, putfield          the offset; for a store to a volatile field, with LINK_VOLATILE
 *   getstatic, putstatic        the same, and the holder's id in the upper half
 *   invokestatic, invokespecial the Method
 *   invokevirtual               the Method if it cannot be overridden; otherwise its vtable index
 *                               above LINK_VTABLE, or an InterfaceLink if an interface declares it
 *   invokeinterface             an InterfaceLink */
enum { LINK_VTABLE = 1, LINK_INTERFACE = 2, LINK_TAG_BITS = 2 };

typedef union {
    uint64_t bits;
    struct {
        uint64_t tag : 4;
        uint64_t named_id : 22; /* The receiver must be a subtype of this. */
        uint64_t holder_id : 22;
        uint64_t index : 16; /* Among the holder's methods. */
    };
} InterfaceLink;

#define LINK_VOLATILE (UINT32_C(1) << 31)

/* Resolves a pool entry for one use, and stores the link. The result is zero on failure. */
Link resolve_link(Thread *t, const Class *from, unsigned index, PoolUse use);

const Class *resolve_class(Thread *t, const Class *from, unsigned index);

/* The class of a Class entry if this isolate has resolved it, or NULL. Never collects. */
const Class *resolve_class_if_known(const Thread *t, const Class *from, unsigned index);

/* Field lookup through cls and its supertypes (JVMS 5.4.3.2). Never collects. */
const Field *resolve_lookup_field(const Class *cls, const char *name, const char *descriptor);

/* Resolves a field of the class `named`. Unless `from` is NULL, checks access and loader
 * constraints on its behalf. */
const Field *resolve_field(Thread *t, const Class *from, const Class *named, const char *name,
                           const char *descriptor);

/* The same for a method, and also checks that the method suits the use. Returns the method that the
 * call runs or, for virtual and interface calls, the resolved method that selection starts from. */
const Method *resolve_method(Thread *t, const Class *from, const Class *named, const char *name,
                             const char *descriptor, PoolUse use);

/* Checks that a method reference is an InterfaceMethodref if and only if it names an interface. */
bool resolve_check_reference_kind(Thread *t, const Class *from, unsigned index, const Class *named);

#endif
