/* compiled_method.h: a compiled method, and what says how its frames stand for the interpreter's.
 *
 * Compiled code holds no heap address, and runs in any isolate of its domain. It has no exception
 * handlers and no cold paths: for those it deoptimises, and the interpreter goes on. So it is never
 * wrong, only replaced, and nothing ever has to stop a frame that is running it. */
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

/* Why code gives up. */
typedef enum {
    TRAP_NONE,
    TRAP_EXPECTED,    /* Something to throw, or that the interpreter does once. */
    TRAP_SPECULATION, /* The profile was wrong, or there was none. */
    TRAP_HOISTED,     /* A guard has failed before a loop, where it might not have inside. */
    TRAP_FACT,        /* Resumes if the fact turns out to hold. */
    TRAP_STRESS,      /* On fact 0, which holds most of the time. */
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

/* Where a value is. A site's list has the slots of each frame from the innermost, and then for
 * each virtual object its class id and its fields. Each of these ends with WIDTH_END, and so does
 * the whole. A virtual object is one that the code has not needed to allocate. */
typedef struct {
    uint32_t target : 16; /* A slot, or a field's offset. */
    uint32_t place : 2;
    uint32_t width : 3;
    uint32_t index : 11;
} ValueLocation;

/* A call that may look at the stack. */
typedef struct {
    uint32_t position;
    uint32_t locations; /* 0 if it has none, for an exception could not be handled here. */
    uint32_t map; /* Where in maps the bits start for the frame's words that hold references. */
    uint16_t scope;
    uint16_t register_refs;
    uint16_t fact;
    uint8_t trap;
    bool has_failed;
} CodeSite;

/* How far a compilation trusts that other isolates are like the one that it looks at. */
typedef enum {
    CAUTION_NONE,      /* One fact, tested on entry. */
    CAUTION_IN_PLACE,  /* Facts are tested where they are needed. */
    CAUTION_NO_VALUES, /* And they say nothing about the values of fields. */
} Caution;

enum { METHOD_ENTRY = -1 };

struct Compiled {
    const uint8_t *_Atomic entry; /* Set once its tables are complete. */
    MethodData *data;
    int32_t position; /* Of the back edge at which it takes over, or METHOD_ENTRY. */
    uint32_t frame_words;
    uint32_t code_bytes;
    uint32_t total_bytes;
    uint32_t node_count;
    _Atomic int32_t traps_left; /* Until compiling it again is the cheaper way. */

    const Scope *scopes;
    CodeSite *sites;
    const uint8_t *maps;
    const ValueLocation *locations;
    const uint64_t *constants;
    Fact *facts;
    uint32_t first_held; /* The places of its constant objects; see held.h. */
    uint32_t held_count;
    const Class *const *classes; /* All that it names, which it pins. */
    uint32_t class_count;
    uint32_t mortal_count; /* The first of them, which a running isolate may unload. */
    uint8_t caution;

    /* Under the domain's lock. */
    Compiled *next;
    Compiled *_Atomic next_loop;
    bool is_replaced;
    bool is_active;
};

#endif
