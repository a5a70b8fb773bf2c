/* class_state.h: the half of a class that each isolate has for itself.
 *
 * A ClassState is an object in the isolate's heap, so a full collection moves it. After its fixed
 * members come the static references, the resolved constants, the primitive statics and the
 * links. It is found by class id in a table just below the heap. That table is only address
 * space until it is written, so its cost follows the isolate's classes and not the process's.
 * classes/state.h makes states. */
#ifndef VM_RUNTIME_CLASS_STATE_H
#define VM_RUNTIME_CLASS_STATE_H

#include "runtime/object.h"

typedef enum {
    STATUS_UNDEFINED, /* Its definition has not yet succeeded. */
    STATUS_LOADED,
    STATUS_LINKED,
    STATUS_INITIALIZING,
    STATUS_ERRONEOUS,
    STATUS_INITIALIZED,
} ClassStatus;

/* No thread has this serial. */
enum { INITIALIZED_BY_TEMPLATE = 0 };

struct ClassState {
    Object header;
    uint32_t size;
    uint32_t ref_count; /* How many Refs there are, counting from mirror. */
    uint32_t class_id;
    _Atomic uint32_t status;
    uint32_t initializer;             /* The serial of the thread that is initialising it. */
    uint32_t record;                  /* See runtime/timing/records.h; 0 if it has none. */
    _Atomic uint32_t metaspace_bytes; /* See classes/metaspace.h. */
    Ref mirror;                       /* Made on demand for the bootstrap loader's classes. */
    Ref loader;
    Ref module; /* Null stands for java.base, whose classes load before it exists. */
    union {
        Ref element;  /* For an array, the state of its element class, which it keeps loaded. */
        Ref revision; /* For any other; see classes/versions.h. */
    };
    Ref array;     /* The state of its array class, if that has one. */
    Ref nest_host; /* The host's state, once known. */
    Ref failures;  /* See classes/failure.h. */
};

static inline Ref *class_state_slot(const char *heap_base, uint32_t class_id)
{
    return (Ref *)heap_base - class_id;
}

/* Below that table lies a byte for each fact that compiled code relies on; see jit/code/facts.h. */
enum { MAX_FACTS = 1 << 20, FACTS_OFFSET = -MAX_CLASSES * (int)sizeof(Ref) - MAX_FACTS };

/* The class's state, or NULL if this isolate has not needed one yet. Only an array, a primitive
 * type or a class of java.base can lack a state. A class whose code is running always has one, and
 * so does a class with instances, unless it is an array. */
static inline ClassState *class_state_peek(const Thread *t, const Class *cls)
{
    return (ClassState *)ref_load(t, class_state_slot(t->heap_base, cls->id));
}

static inline bool class_is_initialized(const Thread *t, const Class *cls)
{
    const ClassState *state = class_state_peek(t, cls);
    return state && state->status == STATUS_INITIALIZED;
}

/* The defining loader; NULL for the bootstrap loader. Never collects. */
Object *class_loader(const Thread *t, const Class *cls);

/* NULL only for java.base early in the boot. Never collects. */
Object *class_module(const Thread *t, const Class *cls);

const Class *mirror_class(const Object *mirror);

#endif
