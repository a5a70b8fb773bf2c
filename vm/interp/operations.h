/* operations.h: the interpreter's operations, and what each reads, writes and computes.
 *
 * The letters a to e, imm and k are the members of an Instruction in code.h. The first five usually
 * name slots. */
#ifndef VM_INTERP_OPERATIONS_H
#define VM_INTERP_OPERATIONS_H

#include <stdint.h>

typedef enum {
    FAMILY_STUB, /* Comes from no bytecode. */
    FAMILY_MOVE,
    FAMILY_LITERAL,
    FAMILY_CONSTANT,
    FAMILY_ARITHMETIC,
    FAMILY_BRANCH,
    FAMILY_JUMP,
    FAMILY_POLL,
    FAMILY_SWITCH,
    FAMILY_ELEMENT,
    FAMILY_LENGTH,
    FAMILY_FIELD,
    FAMILY_INVOKE,
    FAMILY_CONSTRUCT,
    FAMILY_RETURN,
    FAMILY_ALLOCATE,
    FAMILY_TYPE_TEST,
    FAMILY_THROW,
    FAMILY_LOCKING,
} OperationFamily;

/* What arithmetic computes, or a branch tests. They are named as in the JVMS. */
typedef enum {
    OPERATOR_NONE,
    OPERATOR_ADD,
    OPERATOR_SUB,
    OPERATOR_MUL,
    OPERATOR_DIV,
    OPERATOR_REM,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SHL,
    OPERATOR_SHR,
    OPERATOR_USHR,
    OPERATOR_NEG,
    OPERATOR_CONVERT,
    OPERATOR_NARROW,
    OPERATOR_CMP,
    OPERATOR_CMPL,
    OPERATOR_CMPG,
    OPERATOR_EQ,
    OPERATOR_NE,
    OPERATOR_LT,
    OPERATOR_GE,
    OPERATOR_GT,
    OPERATOR_LE,
} Operator;

enum {
    OT_THROWS = 1 << 0,    /* An exception handler may be entered from it. */
    OT_IMMEDIATE = 1 << 1, /* Its right operand is k or, for a branch, imm. */
    OT_OWN = 1 << 2,       /* Its field needs no link. */
    OT_COPIES = 1 << 3,    /* Its first argument is copied from c. */
};

/* A result goes to a, and a store takes its value from a. Branches jump by k bytes. In an operation
 * that needs a link, k is the link's index.
 *
 * "reads" lists the operands that name a slot to read, apart from a move's sources and a call's
 * arguments. "from" is the kind of those values, where the operation decides it. "to" is the kind
 * of the result, or a star where the bytecode decides it. */
/* clang-format off */
/*    name                     family      reads  from to   operator traits */
#define OPERATIONS(X)                                                                              \
    /* The entry of a method that has no code yet. */                                              \
    X(translate,               STUB,       "",    'V', 'V', NONE,    0)                            \
    /* Returns to the C code that called Java. */                                                  \
    X(exit,                    STUB,       "",    'V', 'V', NONE,    0)                            \
    /* The body of a native method whose result has kind b. */                                     \
    X(call_native,             STUB,       "",    'V', 'V', NONE,    0)                            \
    /* See leaf_entry.h. */                                                                        \
    X(try_leaf,                STUB,       "",    'V', 'V', NONE,    0)                            \
    /* From b, c, d and e to a and the slots after it. */                                          \
    X(move,                    MOVE,       "",    'V', 'V', NONE,    0)                            \
    X(move_wide,               MOVE,       "",    'V', 'V', NONE,    0)                            \
    X(move2,                   MOVE,       "",    'V', 'V', NONE,    0)                            \
    X(move3,                   MOVE,       "",    'V', 'V', NONE,    0)                            \
    X(move4,                   MOVE,       "",    'V', 'V', NONE,    0)                            \
    X(constant,                LITERAL,    "",    'V', 'I', NONE,    0)                            \
    X(constant_wide,           LITERAL,    "",    'V', 'J', NONE,    0)                            \
    /* A reference, at offset k in the class's state. */                                           \
    X(load_constant,           CONSTANT,   "",    'V', 'L', NONE,    OT_THROWS)                    \
    /* A dynamic constant of kind c, at pool index b. */                                           \
    X(load_dynamic,            CONSTANT,   "",    'V', '*', NONE,    OT_THROWS)                    \
    X(load_mirror,             CONSTANT,   "",    'V', 'L', NONE,    OT_THROWS)                    \
    X(iadd,                    ARITHMETIC, "bc",  'I', 'I', ADD,     0)                            \
    X(isub,                    ARITHMETIC, "bc",  'I', 'I', SUB,     0)                            \
    X(imul,                    ARITHMETIC, "bc",  'I', 'I', MUL,     0)                            \
    X(idiv,                    ARITHMETIC, "bc",  'I', 'I', DIV,     OT_THROWS)                    \
    X(irem,                    ARITHMETIC, "bc",  'I', 'I', REM,     OT_THROWS)                    \
    X(iand,                    ARITHMETIC, "bc",  'I', 'I', AND,     0)                            \
    X(ior,                     ARITHMETIC, "bc",  'I', 'I', OR,      0)                            \
    X(ixor,                    ARITHMETIC, "bc",  'I', 'I', XOR,     0)                            \
    X(ishl,                    ARITHMETIC, "bc",  'I', 'I', SHL,     0)                            \
    X(ishr,                    ARITHMETIC, "bc",  'I', 'I', SHR,     0)                            \
    X(iushr,                   ARITHMETIC, "bc",  'I', 'I', USHR,    0)                            \
    X(iadd_k,                  ARITHMETIC, "b",   'I', 'I', ADD,     OT_IMMEDIATE)                 \
    X(imul_k,                  ARITHMETIC, "b",   'I', 'I', MUL,     OT_IMMEDIATE)                 \
    X(iand_k,                  ARITHMETIC, "b",   'I', 'I', AND,     OT_IMMEDIATE)                 \
    X(ior_k,                   ARITHMETIC, "b",   'I', 'I', OR,      OT_IMMEDIATE)                 \
    X(ixor_k,                  ARITHMETIC, "b",   'I', 'I', XOR,     OT_IMMEDIATE)                 \
    X(ishl_k,                  ARITHMETIC, "b",   'I', 'I', SHL,     OT_IMMEDIATE)                 \
    X(ishr_k,                  ARITHMETIC, "b",   'I', 'I', SHR,     OT_IMMEDIATE)                 \
    X(iushr_k,                 ARITHMETIC, "b",   'I', 'I', USHR,    OT_IMMEDIATE)                 \
    X(ladd,                    ARITHMETIC, "bc",  'J', 'J', ADD,     0)                            \
    X(lsub,                    ARITHMETIC, "bc",  'J', 'J', SUB,     0)                            \
    X(lmul,                    ARITHMETIC, "bc",  'J', 'J', MUL,     0)                            \
    X(ldiv,                    ARITHMETIC, "bc",  'J', 'J', DIV,     OT_THROWS)                    \
    X(lrem,                    ARITHMETIC, "bc",  'J', 'J', REM,     OT_THROWS)                    \
    X(land,                    ARITHMETIC, "bc",  'J', 'J', AND,     0)                            \
    X(lor,                     ARITHMETIC, "bc",  'J', 'J', OR,      0)                            \
    X(lxor,                    ARITHMETIC, "bc",  'J', 'J', XOR,     0)                            \
    X(lshl,                    ARITHMETIC, "bc",  'J', 'J', SHL,     0)                            \
    X(lshr,                    ARITHMETIC, "bc",  'J', 'J', SHR,     0)                            \
    X(lushr,                   ARITHMETIC, "bc",  'J', 'J', USHR,    0)                            \
    X(ladd_k,                  ARITHMETIC, "b",   'J', 'J', ADD,     OT_IMMEDIATE)                 \
    X(land_k,                  ARITHMETIC, "b",   'J', 'J', AND,     OT_IMMEDIATE)                 \
    X(lshl_k,                  ARITHMETIC, "b",   'J', 'J', SHL,     OT_IMMEDIATE)                 \
    X(lshr_k,                  ARITHMETIC, "b",   'J', 'J', SHR,     OT_IMMEDIATE)                 \
    X(lushr_k,                 ARITHMETIC, "b",   'J', 'J', USHR,    OT_IMMEDIATE)                 \
    X(fadd,                    ARITHMETIC, "bc",  'F', 'F', ADD,     0)                            \
    X(fsub,                    ARITHMETIC, "bc",  'F', 'F', SUB,     0)                            \
    X(fmul,                    ARITHMETIC, "bc",  'F', 'F', MUL,     0)                            \
    X(fdiv,                    ARITHMETIC, "bc",  'F', 'F', DIV,     0)                            \
    X(frem,                    ARITHMETIC, "bc",  'F', 'F', REM,     0)                            \
    X(dadd,                    ARITHMETIC, "bc",  'D', 'D', ADD,     0)                            \
    X(dsub,                    ARITHMETIC, "bc",  'D', 'D', SUB,     0)                            \
    X(dmul,                    ARITHMETIC, "bc",  'D', 'D', MUL,     0)                            \
    X(ddiv,                    ARITHMETIC, "bc",  'D', 'D', DIV,     0)                            \
    X(drem,                    ARITHMETIC, "bc",  'D', 'D', REM,     0)                            \
    X(ineg,                    ARITHMETIC, "b",   'I', 'I', NEG,     0)                            \
    X(lneg,                    ARITHMETIC, "b",   'J', 'J', NEG,     0)                            \
    X(fneg,                    ARITHMETIC, "b",   'F', 'F', NEG,     0)                            \
    X(dneg,                    ARITHMETIC, "b",   'D', 'D', NEG,     0)                            \
    X(i2l,                     ARITHMETIC, "b",   'I', 'J', CONVERT, 0)                            \
    X(i2f,                     ARITHMETIC, "b",   'I', 'F', CONVERT, 0)                            \
    X(i2d,                     ARITHMETIC, "b",   'I', 'D', CONVERT, 0)                            \
    X(l2i,                     ARITHMETIC, "b",   'J', 'I', CONVERT, 0)                            \
    X(l2f,                     ARITHMETIC, "b",   'J', 'F', CONVERT, 0)                            \
    X(l2d,                     ARITHMETIC, "b",   'J', 'D', CONVERT, 0)                            \
    X(f2i,                     ARITHMETIC, "b",   'F', 'I', CONVERT, 0)                            \
    X(f2l,                     ARITHMETIC, "b",   'F', 'J', CONVERT, 0)                            \
    X(f2d,                     ARITHMETIC, "b",   'F', 'D', CONVERT, 0)                            \
    X(d2i,                     ARITHMETIC, "b",   'D', 'I', CONVERT, 0)                            \
    X(d2l,                     ARITHMETIC, "b",   'D', 'J', CONVERT, 0)                            \
    X(d2f,                     ARITHMETIC, "b",   'D', 'F', CONVERT, 0)                            \
    X(i2b,                     ARITHMETIC, "b",   'I', 'B', NARROW,  0)                            \
    X(i2c,                     ARITHMETIC, "b",   'I', 'C', NARROW,  0)                            \
    X(i2s,                     ARITHMETIC, "b",   'I', 'S', NARROW,  0)                            \
    X(lcmp,                    ARITHMETIC, "bc",  'J', 'I', CMP,     0)                            \
    X(fcmpl,                   ARITHMETIC, "bc",  'F', 'I', CMPL,    0)                            \
    X(fcmpg,                   ARITHMETIC, "bc",  'F', 'I', CMPG,    0)                            \
    X(dcmpl,                   ARITHMETIC, "bc",  'D', 'I', CMPL,    0)                            \
    X(dcmpg,                   ARITHMETIC, "bc",  'D', 'I', CMPG,    0)                            \
    /* Those on ints also serve references. */                                                     \
    X(if_eq,                   BRANCH,     "ab",  'I', 'V', EQ,      0)                            \
    X(if_ne,                   BRANCH,     "ab",  'I', 'V', NE,      0)                            \
    X(if_lt,                   BRANCH,     "ab",  'I', 'V', LT,      0)                            \
    X(if_ge,                   BRANCH,     "ab",  'I', 'V', GE,      0)                            \
    X(if_gt,                   BRANCH,     "ab",  'I', 'V', GT,      0)                            \
    X(if_le,                   BRANCH,     "ab",  'I', 'V', LE,      0)                            \
    X(if_eq_k,                 BRANCH,     "a",   'I', 'V', EQ,      OT_IMMEDIATE)                 \
    X(if_ne_k,                 BRANCH,     "a",   'I', 'V', NE,      OT_IMMEDIATE)                 \
    X(if_lt_k,                 BRANCH,     "a",   'I', 'V', LT,      OT_IMMEDIATE)                 \
    X(if_ge_k,                 BRANCH,     "a",   'I', 'V', GE,      OT_IMMEDIATE)                 \
    X(if_gt_k,                 BRANCH,     "a",   'I', 'V', GT,      OT_IMMEDIATE)                 \
    X(if_le_k,                 BRANCH,     "a",   'I', 'V', LE,      OT_IMMEDIATE)                 \
    X(if_leq,                  BRANCH,     "ab",  'J', 'V', EQ,      0)                            \
    X(if_lne,                  BRANCH,     "ab",  'J', 'V', NE,      0)                            \
    X(if_llt,                  BRANCH,     "ab",  'J', 'V', LT,      0)                            \
    X(if_lge,                  BRANCH,     "ab",  'J', 'V', GE,      0)                            \
    X(if_lgt,                  BRANCH,     "ab",  'J', 'V', GT,      0)                            \
    X(if_lle,                  BRANCH,     "ab",  'J', 'V', LE,      0)                            \
    X(jump,                    JUMP,       "",    'V', 'V', NONE,    0)                            \
    /* A jump that polls first. */                                                                 \
    X(loop,                    JUMP,       "",    'V', 'V', NONE,    OT_THROWS)                    \
    X(poll,                    POLL,       "",    'V', 'V', NONE,    OT_THROWS)                    \
    /* The key is in a. Then come k cases and the default: jumps, with a case's key in imm. */     \
    X(table_switch,            SWITCH,     "a",   'V', 'V', NONE,    0)                            \
    X(lookup_switch,           SWITCH,     "a",   'V', 'V', NONE,    0)                            \
    /* Array elements, by width. 32 also serves floats, and loads of references. */                \
    X(load_s8,                 ELEMENT,    "bc",  'V', '*', NONE,    OT_THROWS)                    \
    X(load_u16,                ELEMENT,    "bc",  'V', '*', NONE,    OT_THROWS)                    \
    X(load_s16,                ELEMENT,    "bc",  'V', '*', NONE,    OT_THROWS)                    \
    X(load_32,                 ELEMENT,    "bc",  'V', '*', NONE,    OT_THROWS)                    \
    X(load_64,                 ELEMENT,    "bc",  'V', '*', NONE,    OT_THROWS)                    \
    X(store_8,                 ELEMENT,    "abc", 'V', 'V', NONE,    OT_THROWS)                    \
    X(store_16,                ELEMENT,    "abc", 'V', 'V', NONE,    OT_THROWS)                    \
    X(store_32,                ELEMENT,    "abc", 'V', 'V', NONE,    OT_THROWS)                    \
    X(store_64,                ELEMENT,    "abc", 'V', 'V', NONE,    OT_THROWS)                    \
    X(store_ref,               ELEMENT,    "abc", 'V', 'V', NONE,    OT_THROWS)                    \
    X(array_length,            LENGTH,     "b",   'V', 'I', NONE,    OT_THROWS)                    \
    X(get_s8,                  FIELD,      "b",   'V', '*', NONE,    OT_THROWS)                    \
    X(get_u16,                 FIELD,      "b",   'V', '*', NONE,    OT_THROWS)                    \
    X(get_s16,                 FIELD,      "b",   'V', '*', NONE,    OT_THROWS)                    \
    X(get_32,                  FIELD,      "b",   'V', '*', NONE,    OT_THROWS)                    \
    X(get_64,                  FIELD,      "b",   'V', '*', NONE,    OT_THROWS)                    \
    X(put_8,                   FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS)                    \
    X(put_16,                  FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS)                    \
    X(put_32,                  FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS)                    \
    X(put_64,                  FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS)                    \
    X(put_ref,                 FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS)                    \
    /* A field of the method's own class, at offset k. */                                          \
    X(get_own_32,              FIELD,      "b",   'V', '*', NONE,    OT_THROWS | OT_OWN)           \
    X(get_own_64,              FIELD,      "b",   'V', '*', NONE,    OT_THROWS | OT_OWN)           \
    X(put_own_32,              FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS | OT_OWN)           \
    X(put_own_ref,             FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS | OT_OWN)           \
    /* The same for the int that the VM has added to the class; see library_origin_step. */        \
    X(get_origin,              FIELD,      "b",   'V', 'I', NONE,    OT_THROWS | OT_OWN)           \
    X(put_origin,              FIELD,      "ab",  'V', 'V', NONE,    OT_THROWS | OT_OWN)           \
    X(get_static_s8,           FIELD,      "",    'V', '*', NONE,    OT_THROWS)                    \
    X(get_static_u16,          FIELD,      "",    'V', '*', NONE,    OT_THROWS)                    \
    X(get_static_s16,          FIELD,      "",    'V', '*', NONE,    OT_THROWS)                    \
    X(get_static_32,           FIELD,      "",    'V', '*', NONE,    OT_THROWS)                    \
    X(get_static_64,           FIELD,      "",    'V', '*', NONE,    OT_THROWS)                    \
    X(put_static_8,            FIELD,      "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(put_static_16,           FIELD,      "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(put_static_32,           FIELD,      "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(put_static_64,           FIELD,      "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(put_static_ref,          FIELD,      "a",   'V', 'V', NONE,    OT_THROWS)                    \
    /* The arguments, from slot b on, become the callee's locals. */                               \
    X(invoke_static,           INVOKE,     "",    'V', '*', NONE,    OT_THROWS | OT_COPIES)        \
    X(invoke_special,          INVOKE,     "",    'V', '*', NONE,    OT_THROWS | OT_COPIES)        \
    X(invoke_virtual,          INVOKE,     "",    'V', '*', NONE,    OT_THROWS | OT_COPIES)        \
    X(invoke_interface,        INVOKE,     "",    'V', '*', NONE,    OT_THROWS | OT_COPIES)        \
    X(invoke_basic,            INVOKE,     "",    'V', '*', NONE,    OT_THROWS | OT_COPIES)        \
    /* Here c is the slot after the arguments. invoke_site puts there the appendix of the call     \
     * site whose constant is at offset k; invoke_site_on also has a receiver. For the             \
     * invoke_member forms, c holds the MemberName to call. */                                     \
    X(invoke_site,             INVOKE,     "",    'V', '*', NONE,    OT_THROWS)                    \
    X(invoke_site_on,          INVOKE,     "",    'V', '*', NONE,    OT_THROWS)                    \
    X(invoke_member,           INVOKE,     "",    'V', '*', NONE,    OT_THROWS)                    \
    X(invoke_member_selecting, INVOKE,     "",    'V', '*', NONE,    OT_THROWS)                    \
    /* A downcall, whose entry point is in c. */                                                   \
    X(invoke_foreign,          INVOKE,     "",    'V', '*', NONE,    OT_THROWS)                    \
    /* The root class's constructor, on a. */                                                      \
    X(construct_root,          CONSTRUCT,  "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(return_void,             RETURN,     "",    'V', 'V', NONE,    OT_THROWS)                    \
    X(return_32,               RETURN,     "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(return_64,               RETURN,     "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(return_boolean,          RETURN,     "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(new_object,              ALLOCATE,   "",    'V', 'L', NONE,    OT_THROWS)                    \
    X(new_primitives,          ALLOCATE,   "b",   'V', 'L', NONE,    OT_THROWS)                    \
    X(new_references,          ALLOCATE,   "b",   'V', 'L', NONE,    OT_THROWS)                    \
    /* With c lengths, from b on. */                                                               \
    X(new_nested,              ALLOCATE,   "",    'V', 'L', NONE,    OT_THROWS)                    \
    /* For invokespecial in an interface: a must implement the interface. */                       \
    X(check_receiver,          TYPE_TEST,  "a",   'V', 'V', NONE,    OT_THROWS)                    \
    /* For METHOD_TAKES_RANGE: a is the length, and b the address. */                              \
    X(check_range,             TYPE_TEST,  "ab",  'J', 'J', NONE,    OT_THROWS)                    \
    X(check_cast,              TYPE_TEST,  "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(instance_of,             TYPE_TEST,  "b",   'V', 'I', NONE,    OT_THROWS)                    \
    X(throw,                   THROW,      "a",   'V', 'V', NONE,    OT_THROWS)                    \
    /* The frame's lock slot (see code_lock_slot) is a; for monitor_enter and monitor_exit it      \
     * is b, and a is the object. */                                                               \
    X(begin_locking,           LOCKING,    "",    'V', 'I', NONE,    OT_THROWS)                    \
    X(end_locking,             LOCKING,    "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(monitor_enter,           LOCKING,    "a",   'V', 'V', NONE,    OT_THROWS)                    \
    X(monitor_exit,            LOCKING,    "a",   'V', 'V', NONE,    OT_THROWS)
/* clang-format on */

#define AS_ENUM(name, ...) DO_##name,
typedef enum { OPERATIONS(AS_ENUM) } Operation;
#undef AS_ENUM
_Static_assert(DO_translate == 0, "the translator's tables take 0 to mean no operation");

typedef struct {
    uint8_t family;
    char reads[4];
    char from;
    char to;
    uint8_t computes; /* An Operator. */
    uint8_t traits;
} OperationInfo;

extern const OperationInfo operation_info[];

/* Returns a result of 0, 1 or 2 slots as it is. */
static inline Operation operation_returning(unsigned slots)
{
    return slots == 0 ? DO_return_void : slots == 1 ? DO_return_32 : DO_return_64;
}

#endif
