/* derive.h: making the immutable half of a class from its class file and its supertypes. */
#ifndef VM_CLASSES_DERIVE_H
#define VM_CLASSES_DERIVE_H

#include "runtime/class.h"

typedef struct {
    Space *space;
    const ClassFile *file;
    const Class *super;
    const Class *const *interfaces;
    const char *module;      /* For a class from the JDK image. */
    const char *hidden_name; /* For a hidden class; NULL for the name in its class file. */
    const char *whole_name;  /* For a hidden class from a snapshot, which keeps its number too. */
    const SlotGroup *pool_slots; /* Unless NULL, they have been assigned, and lie in the space. */
    uint32_t loader_key;
    uint16_t traits; /* CLASS_HIDDEN, CLASS_TRUSTED and CLASS_ALTERED. */
} Derivation;

/* Needs no isolate. NULL if memory or class ids run out; the space then holds only garbage. */
const Class *derive_class(const Derivation *from);

/* A version of a class, from a file with the same schema; see classes/versions.h. Fails as
 * derive_class does. */
const Class *derive_version(Space *space, const Class *original, const ClassFile *file);

/* Whether cls, which was derived from the same bytes, has the supertypes and loader key of
 * `from`. */
bool derive_would_give(const Derivation *from, const Class *cls);

/* The part of derive_class that array classes need too: fills in the display and all_interfaces of
 * a class whose superclass and direct interfaces are set. cls must be writable. */
bool derive_supertypes(Class *cls);

#endif
