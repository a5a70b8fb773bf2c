/* build.h: small steps in building the objects that natives return.
 *
 * All of these may collect. NULL or false means that an exception is pending, unless noted. */
#ifndef VM_JDK_LANG_BUILD_H
#define VM_JDK_LANG_BUILD_H

#include "jdk/native.h"
#include "runtime/isolate.h"

/* Evaluates value, which may collect, and then stores it in a field of the object in a handle. Does
 * nothing while an exception is pending, so a sequence of these needs only one check, at its
 * end. */
#define BUILD_SET(t, handle, name, value)                      \
    do {                                                       \
        Object *built = exception_pending(t) ? NULL : (value); \
        if (built)                                             \
            JDK_SET_REF(t, handle_get(handle), name, built);   \
    } while (0)

/* A NULL class means that loading it failed, and these then fail too. A handle is null on
 * failure. */
Handle build_object(Thread *t, const Class *cls);
Handle build_array(Thread *t, const Class *component, int64_t length);
Object *build_mirror(Thread *t, const Class *cls);

/* Stores an element that has just been made, unless making it failed. */
bool build_element(Thread *t, Handle array, size_t index, const Object *element);

/* Appends an Object[] to those that hang from a root, each by its first element, and returns how
 * many come before it. Never collects. */
int64_t build_chain(const Thread *t, Root root, Object *node);

/* The first length elements of an array of references. */
Object *build_prefix(Thread *t, Handle array, int32_t length);

/* A byte[] of the body of an attribute for annotations; NULL with nothing pending if the attribute
 * is absent. */
Object *build_attribute(Thread *t, const Class *cls, AttributeTable table, const char *name);

/* The string in a table's Signature attribute; NULL with nothing pending if there is none. */
Object *build_signature(Thread *t, const Class *cls, AttributeTable table);

/* What Class.getName returns. */
Object *build_class_name(Thread *t, const Class *cls);

/* A ByteBuffer over memory that it does not own. */
Object *build_direct_buffer(Thread *t, const void *address, int64_t capacity);

#endif
