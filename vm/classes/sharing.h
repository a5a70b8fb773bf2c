/* sharing.h: finding the class that another isolate derived from the same definition.
 *
 * A Class follows from its bytes, its supertypes and its loader's key, so any isolate that defines
 * those may take it. No isolate takes one Class twice. None of these functions collects. */
#ifndef VM_CLASSES_SHARING_H
#define VM_CLASSES_SHARING_H

#include "classes/derive.h"

/* A definition, as far as it shapes the class. */
typedef struct {
    const Thread *thread;
    Bytes bytes;
    ParseOptions options;
    const Derivation *derivation; /* Its supertypes count once it has a file. */
    bool is_lambda;               /* The number at the end of its name means nothing. */
    uint32_t hash;
} SharingKey;

/* Sets the key's hash. False if its loader's classes stay private. */
bool sharing_prepare(SharingKey *key);

/* A class for the key, of which the caller is now a user; or NULL. While the derivation has no
 * file, the class is good only for its own. */
const Class *sharing_take(const SharingKey *key);

/* Lets other isolates take a class that the caller has derived and defined, if it is worth it. */
void sharing_offer(const SharingKey *key, const Class *cls);

/* Stops using a class, shared or not. A class that its only program has thrown away is not kept. */
void sharing_release(const Class *cls, bool was_thrown_away);

#endif
