/* tiering.h: what each thread and isolate keeps so that hot methods get compiled. The interpreter
 * counts down ticks_left, and vm/jit owns the rest; see interp/compiled.h. */
#ifndef VM_RUNTIME_TIERING_H
#define VM_RUNTIME_TIERING_H

#include "runtime/types.h"

typedef struct Domain Domain;
typedef struct ProfileSeeds ProfileSeeds;

typedef struct {
    ClassData *_Atomic *class_data; /* Its domain's profiles by class id, or NULL. */
    /* The same for the interpreter, but NULL while the domain is dormant; see shelved_code.h. */
    ClassData *_Atomic *profiles;
    int32_t ticks_left;
    bool has_ticked;
    uint8_t stress_left;  /* Stress guards to pass before one fails. */
    uint64_t call_target; /* What compiled code calls through a method handle; a method_id. */
} ThreadTiering;

typedef struct {
    Domain *_Atomic domain;       /* NULL until it has run for a while. */
    Domain *former;               /* The one that it shared until it diverged, or NULL. */
    const ProfileSeeds *seeds;    /* From its snapshot; or NULL. */
    bool has_former_frames;       /* It still counts among that one's isolates. */
    bool has_frozen_code;         /* A continuation may have frames of that one. */
    bool has_sought_domain;       /* Under the lock of the list of domains. */
    uint32_t compile_requests;    /* Under the compile queue's lock. */
    _Atomic int64_t compile_ns;   /* What its requests have taken. */
    _Atomic uint64_t bug_reports; /* See jit/bug_report.h. */
} IsolateTiering;

#endif
