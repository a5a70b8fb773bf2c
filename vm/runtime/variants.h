/* variants.h: where an isolate whose agents change classes departs from what isolates share.
 *
 * Such an isolate has *diverged*. It has a Variant for each class id, through which all its calls
 * go, and a domain of its own. No other isolate has a table, or tests for one on a fast path.
 * classes/divergence.h fills the table in. Nothing here collects or throws. */
#ifndef VM_RUNTIME_VARIANTS_H
#define VM_RUNTIME_VARIANTS_H

#include "runtime/class.h"
#include "runtime/isolate.h"

struct Variant {
    /* What runs in place of each of the class's methods; NULL if no version has changed any. Set
     * only while the isolate is paused. */
    const Method *const *methods;
    /* For a class with shared_links, which may lead to classes that this isolate has replaced. */
    const Link *links;
};

static inline bool isolate_has_diverged(const Isolate *isolate)
{
    return isolate->classes.divergence.variants != NULL;
}

/* The method that a call to this one runs. Valid until the next collection, unless a frame is then
 * running it. */
static inline const Method *variant_method(const Isolate *isolate, const Method *method)
{
    const Variant *all = isolate->classes.divergence.variants;
    const Method *const *methods = all ? all[method->holder_id].methods : NULL;
    return methods ? methods[method->index] : method;
}

/* For a class that has shared_links, and a state. */
static inline const Link *variant_links(const Isolate *isolate, const Class *cls)
{
    const Variant *all = isolate->classes.divergence.variants;
    return all ? all[cls->id].links : cls->shared_links;
}

#endif
