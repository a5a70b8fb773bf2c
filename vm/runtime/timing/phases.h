/* phases.h: timing the phases of classes, and saying what caused them.
 *
 * Phases nest on the C stack, and each that is opened must be closed. Nothing here collects or
 * throws. In an isolate that keeps no records, all of it does nothing but poll for the sampler. */
#ifndef VM_RUNTIME_TIMING_PHASES_H
#define VM_RUNTIME_TIMING_PHASES_H

#include "atoll.h"
#include "runtime/handle.h"
#include "runtime/timing/timeline.h"
#include "runtime/timing/trigger.h"

typedef struct {
    Handle loader;
    const char *name; /* These two may be NULL. */
    const char *source;
    bool was_parsed; /* It was not taken from another isolate. */
} DefineAttempt;

/* name may be NULL until the class file has been parsed. cls is NULL if another thread defined the
 * class first or, with an exception pending, if the definition failed. */
void phases_define_begin(Thread *t, Phase *phase, const char *name);
void phases_define_end(Thread *t, Phase *phase, const Class *cls, const DefineAttempt *attempt);

/* Adds to the time that agents' transformers have spent on a class. That is no phase: it also
 * counts as the time of the load, or of the code that asked for a redefinition. */
void phases_transformed(Thread *t, const Class *cls, int64_t spent_ns);

/* For linking, and for waiting. */
void phases_begin(Thread *t, Phase *phase, const Class *cls);
void phases_verify_end(Thread *t, Phase *phase);
void phases_prepare_end(Thread *t, Phase *phase);

void phases_resolve_begin(Thread *t, Phase *phase, const Class *cls);
void phases_resolve_end(Thread *t, Phase *phase);

/* phases_init_claimed is called when a thread has taken a class's initialisation lock. If cls is
 * being initialised as a supertype, subclass is the class that needs it. The other two bracket the
 * initialiser itself. */
void phases_init_claimed(Thread *t, const Class *cls, InitTrigger trigger, const Class *subclass);
void phases_init_begin(Thread *t, Phase *phase, const Class *cls);
void phases_init_end(Thread *t, Phase *phase);

/* Closes a phase in which the thread waited for another to initialise the class. */
void phases_wait_end(Thread *t, Phase *phase);

/* Notes the end of initialisation, or a failure to link. If an exception is pending, the class is
 * recorded as failed. */
void phases_conclude(Thread *t, const Class *cls);

enum { PHASES_TEXT_BYTES = 512 };

typedef struct {
    char name[PHASES_TEXT_BYTES];
    char loader[PHASES_TEXT_BYTES];
    char parent[PHASES_TEXT_BYTES];
    char module[PHASES_TEXT_BYTES];
    char source[PHASES_TEXT_BYTES];
} IdentityTexts;

/* A record that says which class this is and nothing more. Its strings are in texts. */
AtollClassRecord phases_identify(Thread *t, const Class *cls, IdentityTexts *texts);

#endif
