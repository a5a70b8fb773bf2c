/* class_set.h: the classes that an isolate uses, and those that a thread is loading. vm/classes
 * owns both, and the collector reads the list. */
#ifndef VM_RUNTIME_CLASS_SET_H
#define VM_RUNTIME_CLASS_SET_H

#include <pthread.h>
#include <stdatomic.h>

#include "os/space.h"
#include "os/sparse.h"
#include "runtime/types.h"

typedef struct Asking Asking;
typedef struct Constraints Constraints;
typedef struct Defining Defining;
typedef struct SavedConstraints SavedConstraints;
typedef struct Variant Variant;

typedef struct {
    uint32_t *ids;
    uint32_t count;
    uint32_t capacity;
} ClassList;

/* How many custom loaders have been given keys; see classes/registry.c. */
typedef struct {
    uint8_t by_kind[512];
    uint32_t privately;
} LoaderCounts;

/* See runtime/variants.h. */
typedef struct {
    Variant *_Atomic variants; /* By class id; NULL unless the isolate has diverged. */
    Sparse range;              /* Holds them. */
    Space *space;              /* Holds their links. */
} Divergence;

typedef struct {
    pthread_mutex_t lock; /* Nothing that may collect is done under it. */
    ClassList list;       /* The classes that have a ClassState here but none in the template. */
    Constraints *constraints;
    const SavedConstraints *saved_constraints; /* From its snapshot, until they are first needed. */
    bool has_lost_constraints; /* There was no memory for those, so no more may be imposed. */
    LoaderCounts loader_counts;
    Divergence divergence;
    bool are_lasting; /* Its own classes lie in the method area too, for a cache file to hold. */

    _Atomic uint64_t metaspace_bytes;
    _Atomic uint64_t loaded;
    _Atomic uint64_t unloaded;
    int64_t inherited; /* How many more than its template it had when it was restored. */
    bool is_verbose;   /* Starts as -verbose:class says, and ClassLoadingMXBean sets it. */
} ClassSet;

typedef struct {
    const Asking *asking;     /* See classes/loader.c. */
    const Defining *defining; /* See classes/define.c. */
} ThreadLoading;

#endif
