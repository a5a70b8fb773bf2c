/* facts.h: what compiled code takes to be true of an isolate.
 *
 * The compiler looks at one isolate, and the code then runs in others. So whatever it uses from
 * that isolate, such as a link, an initialised class or a static final's value, it notes as an
 * expectation. A fact is a list of them, and has a byte in each isolate that is set once they have
 * been seen to hold there. Code that has passed its test may rely on it for good, since it goes on
 * with the objects that were checked; see held.h. */
#ifndef VM_JIT_CODE_FACTS_H
#define VM_JIT_CODE_FACTS_H

#include "jit/code/compiled_method.h"

/* The first two and the last each give an object, for later ones to look into. */
typedef enum {
    EXPECT_LOADED,
    EXPECT_INITIALIZED,
    EXPECT_BITS,   /* The size bytes at offset in the parent's object are value. */
    EXPECT_OBJECT, /* The reference there is to an instance of just cls; to value, unless that is 0.
                    */
} ExpectationKind;

typedef struct {
    const Class *cls;
    uint64_t value;
    uint32_t offset;
    uint16_t parent;
    uint8_t kind;
    uint8_t size;
    uint32_t place; /* Where that object is held, or 0. In a graph, first its IR_HELD's value. */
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
    uint32_t number;    /* Which byte is its own. That of 0 is never set. */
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

/* Sets the fact's byte if it holds. If it differs, culprit is the field or constant of a class at
 * which the difference starts. Never collects. */
FactOutcome fact_evaluate(const Thread *t, const Fact *fact, const Expectation **culprit);

/* Has every fact of an isolate checked again at its next test. */
void facts_forget(char *heap_base);

#endif
