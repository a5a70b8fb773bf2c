/* vocabulary.h: the IR's types, operations, memory orders and conditions. Each list is stated once,
 * and no code relies on which rows are neighbours. */
#ifndef VM_JIT_IR_VOCABULARY_H
#define VM_JIT_IR_VOCABULARY_H

#include <stdbool.h>
#include <stdint.h>

/* ---- Types ---- */

typedef enum {
    TYPE_VOID = 0,
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_REF,
    TYPE_COUNT
} IrType;

static inline bool type_is_wide(IrType type)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE;
}

static inline bool type_is_floating(IrType type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

/* How a value lies in memory. The narrow ones are signed or unsigned. */
typedef enum { STORAGE_S8, STORAGE_U8, STORAGE_S16, STORAGE_U16, STORAGE_32, STORAGE_64 } Storage;

/* A kind is the first letter of a descriptor. */
IrType type_of_kind(char kind);
Storage storage_of_kind(char kind);

/* The logarithm of its size in bytes. */
unsigned storage_shift(Storage storage);

/* ---- Operations ---- */

enum {
    IR_PURE = 1 << 0,     /* Depends on its inputs alone. */
    IR_COMMUTES = 1 << 1, /* Its two inputs may be swapped. */
    IR_SHIFTS = 1 << 2,   /* Its second input is an int, of which only the low bits count. */
    IR_CHECKED = 1 << 3,  /* Is safe only after the guards and branches that come before it. */
    IR_EFFECT = 1 << 4,   /* Stays even if its value is not used. */
    IR_CLOBBERS = 1 << 5, /* May write any memory. */
    IR_COLLECTS = 1 << 6, /* The collector may run during it. */
    IR_CALLS = 1 << 7,    /* Passes its inputs as arguments, and loses what registers hold. */
    IR_ENDS = 1 << 8,     /* Is the last node of its block. */
    IR_RUNS_JAVA = IR_CALLS | IR_EFFECT | IR_CLOBBERS | IR_COLLECTS,
};

/* The comments give the inputs, and what is in the node's value or target. */
/* clang-format off */
#define IR_OPERATIONS(X)                                                                           \
    /* Values that no instruction computes. */                                                     \
    X(CONSTANT, 0)                          /* value: its bits. In no block. */                    \
    X(REFINE, 0)                /* Stands for its replacement, with more known. Front end only. */ \
    X(VIRTUAL, 0)                    /* An object that is never allocated. Only states name it. */ \
    X(PARAMETER, 0)                         /* value: its index. */                                \
    X(PHI, 0)                 /* One input for each predecessor; value: whether it is a loop's. */ \
                                                                                                   \
    /* Arithmetic, as Java defines it. */                                                          \
    X(ADD, IR_PURE | IR_COMMUTES)                                                                  \
    X(SUB, IR_PURE)                                                                                \
    X(MUL, IR_PURE | IR_COMMUTES)                                                                  \
    X(DIV, IR_PURE | IR_CHECKED)                                                                   \
    X(REM, IR_PURE | IR_CHECKED)                                                                   \
    X(AND, IR_PURE | IR_COMMUTES)                                                                  \
    X(OR, IR_PURE | IR_COMMUTES)                                                                   \
    X(XOR, IR_PURE | IR_COMMUTES)                                                                  \
    X(SHL, IR_PURE | IR_SHIFTS)                                                                    \
    X(SHR, IR_PURE | IR_SHIFTS)                                                                    \
    X(USHR, IR_PURE | IR_SHIFTS)                                                                   \
    X(ROTATE, IR_PURE | IR_SHIFTS)          /* To the left. */                                     \
    X(MIN, IR_PURE | IR_COMMUTES)                                                                  \
    X(MAX, IR_PURE | IR_COMMUTES)                                                                  \
    X(MUL_HIGH, IR_PURE | IR_COMMUTES)                                                             \
    X(NEG, IR_PURE)                                                                                \
    X(SQRT, IR_PURE)                                                                               \
    X(ROUND, IR_PURE)                       /* value: a Rounding. */                               \
    X(COUNT_ONES, IR_PURE)                                                                         \
    X(LEADING_ZEROS, IR_PURE)                                                                      \
    X(TRAILING_ZEROS, IR_PURE)                                                                     \
    X(SWAP_BYTES, IR_PURE)                                                                         \
    X(CONVERT, IR_PURE)                                                                            \
    X(BITCAST, IR_PURE)                                                                            \
    X(NARROW, IR_PURE)                     /* Cuts an int to its storage, and extends it again. */ \
    X(COMPARE, IR_PURE)                     /* -1, 0 or 1; value: the result if either is NaN. */  \
    X(TEST, IR_PURE)                        /* 1 if its condition holds, or else 0. */             \
                                                                                                   \
    /* Reading what never changes. */                                                              \
    X(CLASS_ID, IR_PURE | IR_CHECKED)       /* An object. */                                       \
    X(LENGTH, IR_PURE | IR_CHECKED)         /* An array. */                                        \
    X(CLASS_ID_OR, IR_PURE)                 /* An object or null; value: the result for null. */   \
    X(CLASS_STATE, IR_PURE | IR_CHECKED)    /* A class id. */                                      \
    X(HELD, IR_PURE | IR_CHECKED)           /* value: which constant object; see held_places.c. */ \
    X(CLASS_TRAITS, IR_PURE | IR_CHECKED)   /* A class id. */                                      \
    X(VTABLE_ENTRY, IR_PURE | IR_CHECKED)   /* A class id; value: the index. */                    \
    X(CURRENT_THREAD, IR_PURE)              /* value: its offset in the Thread. */                 \
                                                                                                   \
    /* A field or element: an object and maybe an index; value: the offset; target: any Field. */  \
    X(LOAD, IR_CHECKED)                                                                            \
    X(STORE, IR_EFFECT)                     /* Its last input is what to store. */                 \
                                                                                                   \
    /* The Thread. */                                                                              \
    X(LOAD_THREAD, 0)                       /* value: an offset. */                                \
    X(STORE_THREAD, IR_EFFECT)              /* What to store; value: an offset. */                 \
    X(TOP_LOCK, 0)                          /* The object that the thread locked last. */          \
                                                                                                   \
    /* Memory at any address. One in the heap must be used before anything may collect. */         \
    X(ADDRESS, 0)                           /* Unsafe's base, which may be null, and offset. */    \
    X(LOAD_RAW, 0)                          /* An address; value: an offset. */                    \
    X(STORE_RAW, IR_EFFECT | IR_CLOBBERS)   /* An address, and what to store. */                   \
    X(EXCHANGE, IR_EFFECT | IR_CLOBBERS)    /* An address, what to expect, and what to store. */   \
    X(MARK_CARD, IR_EFFECT)                 /* The write barrier for an EXCHANGE's address. */     \
    X(FENCE, IR_EFFECT)                     /* Has its order; value: whether it spins. */          \
                                                                                                   \
    /* The runtime. */                                                                             \
    X(KEEP_ALIVE, IR_EFFECT)                /* An object, which is reachable until here. */        \
    X(NEW, IR_COLLECTS)                     /* target: the class. */                               \
    X(NEW_ARRAY, IR_EFFECT | IR_COLLECTS)   /* The length; target: the class. */                   \
    X(LOCK, IR_EFFECT | IR_COLLECTS)        /* An object. */                                       \
    X(UNLOCK, IR_EFFECT | IR_COLLECTS)      /* Of the object locked last. */                       \
    X(POLL, IR_EFFECT | IR_COLLECTS)                                                               \
    X(CHECK_STACK, IR_EFFECT | IR_COLLECTS) /* Polls too. */                                       \
                                                                                                   \
    /* Calls, whose inputs are their arguments. */                                                 \
    X(CALL, IR_RUNS_JAVA)                   /* target: the MethodData. */                          \
    X(CALL_VIRTUAL, IR_RUNS_JAVA)           /* value: the link. */                                 \
    X(CALL_INTERFACE, IR_RUNS_JAVA)         /* value: the link. */                                 \
    X(CALL_RUNTIME, IR_RUNS_JAVA)           /* value: a RuntimeHelper. */                          \
    /* A library's function, and then its arguments; value: the kind of its result. */             \
    X(CALL_C, IR_RUNS_JAVA)                                                                        \
    X(CALL_CRITICAL, IR_CALLS | IR_EFFECT | IR_CLOBBERS)                                           \
    X(CALL_LEAF, IR_CALLS | IR_EFFECT)   /* target: a C function; value: if it writes the heap. */ \
                                                                                                   \
    /* Control. */                                                                                 \
    X(GUARD, IR_EFFECT)                     /* Deoptimises unless its condition holds. */          \
    X(TRAP, IR_EFFECT | IR_ENDS)            /* Deoptimises. */                                     \
    X(JUMP, IR_EFFECT | IR_ENDS)            /* Into a loop, its state serves hoisted guards. */    \
    X(BRANCH, IR_EFFECT | IR_ENDS)          /* To the first successor if its condition holds. */   \
    /* An index; value: how many cases; target: the block of each case, and then of the rest. */   \
    X(SWITCH, IR_EFFECT | IR_ENDS)                                                                 \
    X(RETURN, IR_EFFECT | IR_ENDS)
/* clang-format on */

#define AS_ENUM(name, traits) IR_##name,
typedef enum { IR_OPERATIONS(AS_ENUM) } IrOperation;
#undef AS_ENUM

extern const uint16_t ir_traits[];
extern const char *const ir_names[];

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } Rounding;

/* ---- Memory orders ---- */

/* Every node has an order, which says what other threads may see of it. The front end sets it. The
 * passes never move or merge a barrier, nor a load across one. Only pass_escape removes one, when
 * no other thread can see its object. The processor's folder decides which orders need an
 * instruction. */
/* clang-format off */
/*    name, is a barrier */
#define MEMORY_ORDERS(X)                                                                           \
    X(PLAIN, false)                                                                                \
    /* A store of a reference. Whoever loads that reference and follows it sees all that this      \
     * thread stored before, such as a new object's header and final fields. No pass moves a       \
     * store, so to the passes it is plain. */                                                     \
    X(PUBLISH, false)                                                                              \
    /* Acquires something that the runtime sets once, such as a link or a fact. To read it again   \
     * would tell nothing new, so to the passes it is plain. */                                    \
    X(ACQUIRE_ONCE, false)                                                                         \
    /* No later access may move before it. */                                                      \
    X(ACQUIRE, true)                                                                               \
    /* No earlier access may move after it. */                                                     \
    X(RELEASE, true)                                                                               \
    /* Sequentially consistent, as for a volatile field: a load acquires, a store releases, and    \
     * all threads see such accesses in one order. */                                              \
    X(SEQ_CST, true)
/* clang-format on */

#define AS_ENUM(name, is_barrier) ORDER_##name,
typedef enum { MEMORY_ORDERS(AS_ENUM) } MemoryOrder;
#undef AS_ENUM
_Static_assert(ORDER_PLAIN == 0, "a new node is plain");

typedef struct {
    const char *name;
    bool is_barrier;
} OrderInfo;

extern const OrderInfo order_info[];

/* ---- Conditions ---- */

/* What a condition compares. */
typedef enum {
    COMPARES_NOTHING, /* IF_NONE */
    COMPARES_EQUALITY,
    COMPARES_SIGNED, /* Or floating. */
    COMPARES_UNSIGNED,
    COMPARES_CLASSES,   /* Two class ids. */
    COMPARES_FOR_STORE, /* The class id of a value, or 0 for null, and that of an array. */
    COMPARES_FACT,      /* The fact's index in the graph, and its number. Only in guards. */
} ConditionKind;

/* The mirror gives the same outcome with the inputs swapped, and is NONE if the IR has no such
 * condition. One of each two opposites counts as the negative. */
/* clang-format off */
/*    name          compares   opposite      mirror  is negative */
#define IR_CONDITIONS(X)                                                                           \
    X(EQ,           EQUALITY,  NE,           EQ,     false)                                        \
    X(NE,           EQUALITY,  EQ,           NE,     true)                                         \
    X(LT,           SIGNED,    GE,           GT,     false)                                        \
    X(GE,           SIGNED,    LT,           LE,     true)                                         \
    X(GT,           SIGNED,    LE,           LT,     false)                                        \
    X(LE,           SIGNED,    GT,           GE,     true)                                         \
    X(BELOW,        UNSIGNED,  NOT_BELOW,    NONE,   false)                                        \
    X(NOT_BELOW,    UNSIGNED,  BELOW,        NONE,   true)                                         \
    X(SUBTYPE,      CLASSES,   NOT_SUBTYPE,  NONE,   false)                                        \
    X(NOT_SUBTYPE,  CLASSES,   SUBTYPE,      NONE,   true)                                         \
    X(STORABLE,     FOR_STORE, NOT_STORABLE, NONE,   false)                                        \
    X(NOT_STORABLE, FOR_STORE, STORABLE,     NONE,   true)                                         \
    X(FACT,         FACT,      NONE,         NONE,   false)
/* clang-format on */

#define AS_ENUM(name, ...) IF_##name,
typedef enum { IF_NONE = 0, IR_CONDITIONS(AS_ENUM) } Condition;
#undef AS_ENUM

typedef struct {
    const char *name;
    uint8_t compares;
    uint8_t opposite;
    uint8_t mirror;
    bool is_negative;
} ConditionInfo;

extern const ConditionInfo condition_info[];

static inline bool condition_is(Condition condition, ConditionKind kind)
{
    return condition_info[condition].compares == kind;
}

/* Whether it is one of the six that Java's operators have. */
static inline bool condition_is_relation(Condition condition)
{
    return condition_is(condition, COMPARES_EQUALITY) || condition_is(condition, COMPARES_SIGNED);
}

static inline bool condition_is_on_classes(Condition condition)
{
    return condition_is(condition, COMPARES_CLASSES) || condition_is(condition, COMPARES_FOR_STORE);
}

#endif
