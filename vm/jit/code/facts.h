/* facts.h: what compiled code takes to be true of an isolate.
 *
 * The compiler looks at one isolate, and the code then runs in others. So it notes as an
 * expectation whatever it uses from that isolate, such as a link, an initialised class or a static
 * final's value. A fact is a list of expectations. It has a byte in each isolate, which is set once
 * they have all been seen to hold there, and a guard in the code tests that byte.
 *
 * Past the guard, code may rely on the fact for as long as it runs. Even if a field is changed
 * later, the code goes on with the object that was checked; see held.h. */
#ifndef VM_JIT_CODE_FACTS_H
#define VM_JIT_CODE_FACTS_H

#include "jit/code/compiled_method.h"

/* An expectation about a class stands for that class's state, and one about a reference for the
 * object. A later expectation can name it as its parent, to look at a field in there. */
typedef enum {
    EXPECT_LOADED,
    EXPECT_INITIALIZED,
    EXPECT_BITS,   /* The size bytes at offset in the parent's object are value. */
    EXPECT_OBJECT, /* The reference there is to an instance of exactly cls and, if value is not 0,
                      equal to value. */
} ExpectationKind;

typedef struct {
    const Class *cls;
    uint64_t value;
    uint32_t offset;
    uint16_t parent;
    uint8_t kind;
    uint8_t size;
    uint32_t place; /* Where the object is held, or 0; see passes/held_places.c. */
} Expectation;

/* The others are about a field, and have a parent. */
static inline bool expectation_is_on_class(const Expectation *expected)
{
    return expected->kind == EXPECT_LOADED || expected->kind == EXPECT_INITIALIZED;
}

enum { MAX_EXPECTATIONS = 512 };

struct Fact {
    const Expectation *expectations;
    uint32_t count;
    uint32_t number;    /* The index of its byte. Byte 0 is never set. */
    uint32_t failed_in; /* Hints: the isolate where it last failed, and how often. */
    uint32_t failures;
};

typedef enum {
    FACT_HOLDS,
    FACT_HOLDS_FOR_NOW, /* For this thread, which is initialising one of the classes. */
    FACT_NOT_YET,
    FACT_DIFFERS,
} FactOutcome;

static inline bool fact_has_failed(FactOutcome outcome)
{
    return outcome == FACT_NOT_YET || outcome == FACT_DIFFERS;
}

/* The bits now in a field of 1, 2, 4 or 8 bytes, which another thread may be setting. */
uint64_t fact_read_field(const Object *object, const Expectation *field);

/* Checks a fact in t's isolate, and sets its byte if it holds. If it fails, culprit is the
 * expectation to blame: a class, or the field of a class's state that leads to the failure. Never
 * collects. */
FactOutcome fact_evaluate(const Thread *t, const Fact *fact, const Expectation **culprit);

/* Clears an isolate's bytes, so that each fact is checked again at its next guard. */
void facts_forget(char *heap_base);

#endif
