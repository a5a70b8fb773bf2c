/* intrinsic.h: what the compiler may know about the class library. vm/jdk/ implements it.
 *
 * Any thread may call these. None collects or throws. */
#ifndef VM_RUNTIME_INTRINSIC_H
#define VM_RUNTIME_INTRINSIC_H

#include "runtime/class.h"

/* Set in the offset that Unsafe gives for a static field. The base is then the holder's mirror,
 * while the field lies in its ClassState. */
#define UNSAFE_STATIC_BIT (INT64_C(1) << 62)

typedef enum {
    INTRINSIC_NONE,
    /* On a receiver, a base object and an offset. */
    INTRINSIC_GET,
    INTRINSIC_GET_VOLATILE,
    INTRINSIC_PUT,
    INTRINSIC_PUT_RELEASE,
    INTRINSIC_PUT_VOLATILE,
    INTRINSIC_EXCHANGE,
    INTRINSIC_COMPARE_AND_SET,
    INTRINSIC_ACQUIRE_FENCE,
    INTRINSIC_RELEASE_FENCE,
    INTRINSIC_FULL_FENCE,
    INTRINSIC_SPIN_WAIT,
    INTRINSIC_ALLOCATE,
    INTRINSIC_GET_CHAR, /* In a byte array, by the char's index, which has been checked. */
    INTRINSIC_PUT_CHAR,
    INTRINSIC_CHECK_INDEX,
    INTRINSIC_KEEP_ALIVE,
    INTRINSIC_GET_CLASS,
    INTRINSIC_IS_INSTANCE,
    INTRINSIC_IS_ASSIGNABLE,
    INTRINSIC_IS_ARRAY,
    INTRINSIC_IS_PRIMITIVE,
    INTRINSIC_IS_INTERFACE,
    INTRINSIC_NEW_ARRAY,
    INTRINSIC_CURRENT_THREAD,
    INTRINSIC_IS_CONSTANT,
    INTRINSIC_NOTHING, /* It is only there for HotSpot. */
    INTRINSIC_CALLER_CLASS,
    /* These only compute. */
    INTRINSIC_BITS,
    INTRINSIC_SQRT,
    INTRINSIC_RINT,
    INTRINSIC_FLOOR,
    INTRINSIC_CEIL,
    INTRINSIC_MIN,
    INTRINSIC_MAX,
    INTRINSIC_MULTIPLY_HIGH,
    INTRINSIC_ROTATE_LEFT,
    INTRINSIC_COUNT_ONES,
    INTRINSIC_LEADING_ZEROS,
    INTRINSIC_TRAILING_ZEROS,
    INTRINSIC_SWAP_BYTES,
} Intrinsic;

Intrinsic library_intrinsic(const Method *method);

/* Whether the VM reads a method's locals, so that it must stay interpreted. */
bool library_is_inspected(const Method *method);

/* Whether a class passes a program's own addresses on to the intrinsics, unchecked. */
bool library_relays_addresses(const Class *cls);

/* Whether a class of the JDK is one that any program may use. May err towards no. */
bool library_is_exported(const Class *cls);

/* Whether a field says if a memory segment's scope is open. A thread that closes one waits for a
 * pause, so the field's value holds only until the next poll. */
bool library_is_scope_state(const Field *field);

/* A downcall that compiled code may make by itself. Its first argument is the function, and the
 * rest go in registers as C passes values of their types. A reference and the long after it make
 * one address. */
typedef struct {
    uint32_t form;           /* 0 if it is no such call. Equal forms are called in the same way. */
    uint32_t stub_offset;    /* Of the entry point's field that has the address of its form. */
    uint32_t argument_count; /* Any that follow are not needed. */
    bool is_critical;        /* The thread need not become safe. */
} DirectCall;
DirectCall library_direct_call(const Object *entry_point);

/* The field in which a box keeps its value. */
const Field *library_boxed_field(const Class *box);

typedef enum {
    CONSTANCY_NONE,
    CONSTANCY_FINAL,  /* It never changes. */
    CONSTANCY_STABLE, /* It never changes once it is not zero, and neither do an array's elements.
                       */
} Constancy;

Constancy library_field_constancy(const Field *field);

#endif
