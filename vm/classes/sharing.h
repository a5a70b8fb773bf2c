/* sharing.h: finding the class that another isolate derived from the same definition.
 *
 * A Class follows from its bytes, its supertypes and its loader's key, so any isolate that defines
 * a class from the same three may take it. No isolate takes one Class twice. None of these
 * functions collects. */
#ifndef VM_CLASSES_SHARING_H
#define VM_CLASSES_SHARING_H

#include "classes/derive.h"

/* A definition, as far as it shapes the class. */
typedef struct {
    const Thread
        *thread; /* NULL for a snapshot that is being loaded, which has a file and no bytes. */
    Bytes bytes;
    ParseOptions options;
    /* Its supertypes are compared only once derivation->file is set. */
    const Derivation *derivation;
    bool is_lambda; /* The number that ends its name is ignored. */
    uint32_t hash;
} SharingKey;

/* Sets the key's hash. False if the class cannot be shared, because the isolate is not
 * hosted or the loader's key is private. */
bool sharing_prepare(SharingKey *key);

/* Returns a class that matches the key, with the caller as a user; or NULL. While the derivation
 * has no file, the supertypes are not compared, so the caller may only borrow the result's
 * ClassFile. */
const Class *sharing_take(const SharingKey *key);

/* Lets other isolates take a class that the caller has derived and defined, unless a supertype is
 * private to this isolate, in which case nobody else could match it. */
void sharing_offer(const SharingKey *key, const Class *cls);

/* Stops using a class, shared or not. was_thrown_away says that the isolate is dropping the class
 * while it still runs. The cache then keeps the class only if sharing_take has ever returned it. */
void sharing_release(const Class *cls, bool was_thrown_away);

/* Becomes a further user of a class that has one. */
void sharing_retain(const Class *cls);

/* The options, is_lambda and hash under which a class is shared. False if it is not. */
bool sharing_recall(const Class *cls, SharingKey *key);

#endif
