/* compiled_method.h: a compiled method, and the tables that map its frames to the interpreter's.
 *
 * Compiled code holds no heap address, and runs in any isolate of its domain. It has no exception
 * handlers, and no paths that the profile never took. When it needs one it deoptimises, and the
 * interpreter goes on. So code can become slow but never wrong, unless an agent changes a method
 * that it has bound. It is then *stale*, and its frames are deoptimised where they wait. */
#ifndef VM_JIT_CODE_COMPILED_METHOD_H
#define VM_JIT_CODE_COMPILED_METHOD_H

#include "interp/compiled.h"

typedef struct Fact Fact;

/* One method among those inlined. The first is the compiled method itself. */
typedef struct {
    MethodData *data;
    uint32_t parent;
    uint32_t call_position; /* In the parent. */
} Scope;

/* Why compiled code leaves for the interpreter. */
typedef enum {
    TRAP_NONE,
    TRAP_EXPECTED,    /* To throw, or for work that is done only once. */
    TRAP_SPECULATION, /* The profile was wrong, or there was none. */
    TRAP_HOISTED,     /* A guard that was moved out of a loop has failed. */
    TRAP_FACT,        /* A fact has not been checked in this isolate, or does not hold. */
    TRAP_STRESS,      /* -Xjit:deopt, whose guards fail now and then. */
} Trap;

/* Whether compiled code may go on after it. */
static inline bool trap_may_resume(Trap trap)
{
    return trap == TRAP_FACT || trap == TRAP_STRESS;
}

typedef enum { IN_REGISTER, IN_FRAME, IN_CONSTANTS, IN_VIRTUAL } Place;

/* A value's width is the logarithm of its size in bytes, or else this, which ends a list. */
enum { WIDTH_END = 7 };
enum { MAX_LOCATION_INDEX = (1 << 11) - 1 };

/* Where a value is at a site, and where deoptimisation must put it.
 *
 * A site's list has one part for each inlined frame, from the innermost, with that frame's slots.
 * Then it has one part for each virtual object, which is an object that the code has not needed to
 * allocate: first its class id and length, then its fields. WIDTH_END ends each part, and a second
 * one ends the list. A slot or field that is not listed is zero. */
typedef struct {
    uint32_t target : 16; /* A slot, or a field's offset. */
    uint32_t place : 2;
    uint32_t width : 3;
    uint32_t index : 11;
} ValueLocation;

/* A call that may look at the stack. */
typedef struct {
    uint32_t position;
    uint32_t locations; /* Where its list starts; 0 if the frame is never deoptimised here. */
    uint32_t map;       /* An index into maps: a bit for each frame word that holds a reference. */
    uint16_t scope;
    uint16_t register_refs; /* A bit for each register that holds one. */
    uint16_t fact;
    uint8_t trap : 6;
    bool catches : 1;   /* The frame may catch an exception here, or must unlock for one. */
    bool allocates : 1; /* Its list serves only for an exception. */
    bool has_failed;    /* Its trap has been counted in the profile. */
} CodeSite;

/* How far a compilation trusts that other isolates are like the one that it looks at. */
typedef enum {
    CAUTION_NONE,      /* All that it expects is one fact, tested on entry. */
    CAUTION_IN_PLACE,  /* Facts are tested where they are needed. */
    CAUTION_NO_VALUES, /* The same, and no field's value is taken for a constant. */
} Caution;

enum { METHOD_ENTRY = -1 };

struct Compiled {
    const uint8_t *_Atomic entry; /* Set once its tables are complete; NULL while shelved. */
    MethodData *data;
    int32_t position; /* Of the back edge at which it takes over, or METHOD_ENTRY. */
    uint32_t frame_words;
    uint32_t code_bytes;
    uint32_t total_bytes;
    uint32_t node_count;
    _Atomic int32_t traps_left; /* How many more it takes to be compiled again. */

    const Scope *scopes;
    CodeSite *sites;
    const uint8_t *maps;
    const ValueLocation *locations;
    const uint64_t *constants;
    Fact *facts;
    uint32_t first_held; /* The places of its constant objects; see held.h. */
    uint32_t held_count;
    const Class *const *classes; /* Those that the code refers to. It pins them. */
    uint32_t class_count;
    uint32_t mortal_count; /* The first so many can be unloaded while an isolate runs. */
    /* In a private domain: the methods that it has inlined, calls directly or stands in for. */
    const MethodData *const *bound;
    uint32_t bound_count;
    uint8_t caution;
    bool is_private;

    /* A chunk may have a frame of it (see interp/chunk.h); and when the latest full collection
     * began that has met one. */
    _Atomic bool was_frozen;
    _Atomic int64_t met_at;

    /* Under the domain's lock. */
    Compiled *next;
    Compiled *_Atomic next_loop;
    uint8_t *copy;   /* Of its machine code, once that has been shelved. */
    bool is_leaving; /* A mark for shelved_code.c: no frame is known to be running it. */
    bool is_replaced;
    bool is_active; /* A mark for reclaim.c: some frame is running it. */
};

#endif
