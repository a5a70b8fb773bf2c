/* domain.h: the profiles and compiled code that the isolates of one program share.
 *
 * Compiled code is correct in any isolate of its template (see facts.h). So the choice of which
 * isolates share a domain affects only how well the profiles fit. Any thread may call these, and
 * none collects. What they return stays valid until its class has been unloaded everywhere; see
 * reclaim.h. */
#ifndef VM_JIT_CODE_DOMAIN_H
#define VM_JIT_CODE_DOMAIN_H

#include "jit/code/compiled_method.h"
#include "os/shelf.h"
#include "os/sparse.h"

typedef struct Domain Domain;

struct Domain {
    uint64_t template_id;
    uint32_t program; /* A hash of what was launched, and how. */
    bool stresses_traps;
    bool is_private;                /* Its one isolate has diverged; see runtime/variants.h. */
    bool checks_addresses;          /* See runtime/resources/native_memory.h. */
    ClassData *_Atomic *class_data; /* By class id. */
    Sparse class_data_range;
    Shelf *shelf; /* Holds all that is listed here. May be NULL. */
    /* Some of it, or a class that it names, could not be read back from disk. */
    _Atomic bool is_damaged;
    _Atomic uint32_t fact_count;
    _Atomic size_t bytes;
    _Atomic size_t code_bytes; /* Those of them that are in the code cache. */

    _Atomic int64_t dormant_since; /* Or 0. These two belong to shelved_code.c. */
    _Atomic int64_t dormant_ticks;

    pthread_mutex_t lock;
    ClassData *classes;
    Compiled *codes;
    uint32_t isolates;
    uint32_t compilers;
    _Atomic uint32_t replacements; /* How often an agent has replaced methods. */
    bool is_reclaim_due;

    Domain *next; /* These two are under the pool's lock. */
    uint32_t users;
};

/* What an interface call runs on instances of one class. */
struct CachedSelection {
    const CachedSelection *next;
    uint64_t link;
    MethodData *target;
};

static inline unsigned selection_bucket(uint64_t link)
{
    return (unsigned)((link * UINT64_C(0x9e3779b97f4a7c15)) >> 32) % SELECTION_BUCKETS;
}

/* A full domain neither profiles nor compiles anything more, and no further isolate joins it. A
 * damaged one counts as full. */
bool domain_is_full(const Domain *domain);

/* A number for a new fact; 0 if none is left. */
uint32_t domain_new_fact(Domain *domain);

/* These create the data if it is missing, and fail only if memory is short. Some isolate must be
 * using the class. */
ClassData *domain_class(Domain *domain, const Class *cls);
MethodData *domain_method(Domain *domain, const Method *method);
bool domain_start_profile(Thread *t, Domain *domain, MethodData *data);

/* Notes what a virtual or interface link selects for instances of a class. */
void domain_add_selection(Domain *domain, const Class *cls, uint64_t link, MethodData *target);

/* A field of a class's state is unstable if isolates have been seen to differ in its value. The
 * compiler then no longer takes it for a constant. */
bool domain_is_unstable(const Domain *domain, const Class *cls, uint32_t offset);
void domain_mark_unstable(Domain *domain, const Class *cls, uint32_t offset);

/* The code that takes over at a position, or at METHOD_ENTRY; NULL if there is none. */
const Compiled *domain_find_code(const MethodData *data, int32_t position);

/* Takes ownership of new code, and withdraws any older code for the same position. If the count of
 * replacements is no longer the one that its compilation began with, the new code never runs. */
void domain_install(Domain *domain, Compiled *code, uint32_t replacements);

/* The caller holds the domain's lock. Withdrawn code gets no new calls, but may still be
 * running. */
void domain_withdraw(Compiled *code);
void domain_free_code(Domain *domain, Compiled *code);
void domain_free_class(Domain *domain, ClassData *data);

/* Frees a bucket of cached selections, which no code may be reading. */
void domain_empty_bucket(Domain *domain, ClassData *data, size_t bucket);

#endif
