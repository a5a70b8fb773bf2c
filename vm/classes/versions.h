/* versions.h: the new code that an agent gives to a class that is already loaded.
 *
 * A redefinition changes no Class, since other isolates may have it too. It derives a *version*: a
 * private Class with the new file, and with methods, links and constants of its own. The original
 * remains the type. It keeps the statics and the mirror, and links, dispatch tables, method handles
 * and reflection objects go on naming its methods. Only as a call enters one does the isolate take
 * the version's instead; see runtime/variants.h.
 *
 * A version has a state, and is unloaded like a hidden class: once it is not the newest, and no
 * frame or stack trace is in its code. Unless noted, these may collect, and fail with an exception
 * pending. */
#ifndef VM_CLASSES_VERSIONS_H
#define VM_CLASSES_VERSIONS_H

#include "classfile/compare.h"
#include "runtime/class.h"
#include "runtime/handle.h"

/* A class that agents have worked on has a *revision*, an Object[] with these elements. */
enum {
    REVISION_VERSION, /* The state of its newest version; null while it has the original code. */
    REVISION_BASIS,   /* The byte[] from which retransformation starts, unless that is its file. */
    REVISION_CONSTANTS, /* See jdk/lang/annotations.h. */
    REVISION_LENGTH
};

/* The first makes it if need be. The second may give NULL for any element, and never collects. */
Object *versions_revision(Thread *t, const Class *cls);
Object *versions_peek(const Thread *t, const Class *cls, unsigned element);

/* The newest version of a class, or the class itself. It stays loaded until the handle scope
 * closes. Never collects. */
const Class *versions_newest(Thread *t, const Class *cls);

/* A version that is ready to take effect. */
typedef struct {
    const Class *cls;             /* The original itself, if the bytes are its own. */
    const Method *const *methods; /* For its Variant. */
} Version;

/* Parses and verifies bytes as a version of cls, which must be linked. The caller must root the
 * result's state before anything collects. If the bytes are a class file that cls cannot take,
 * says why in *change and leaves nothing pending. The result's cls is NULL on any failure. */
Version versions_derive(Thread *t, const Class *cls, Bytes bytes, SchemaChange *change);

/* For a paused isolate that has diverged. The class must have a revision, and basis may be NULL.
 * Returns whether calls may now run other methods. Never collects. */
bool versions_install(const Thread *t, Version version, const Object *basis);

#endif
