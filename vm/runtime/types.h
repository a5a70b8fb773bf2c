/* types.h: the names that every part of the runtime shares. */
#ifndef VM_RUNTIME_TYPES_H
#define VM_RUNTIME_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/pages.h"

typedef struct AtollIsolate Isolate;
typedef struct Class Class;
typedef struct ClassData ClassData;
typedef struct ClassState ClassState;
typedef struct Code Code;
typedef struct Field Field;
typedef struct Frame Frame;
typedef struct Instruction Instruction;
typedef struct Method Method;
typedef struct MethodData MethodData;
typedef struct Mount Mount;
typedef struct NativeCall NativeCall;
typedef struct Object Object;
typedef struct SharedClass SharedClass;
typedef struct Thread Thread;
typedef struct Verification Verification;

/* A reference as the heap and Java frames store it: an offset from the heap base, in units of
 * 8 bytes. Null is 0. */
typedef uint32_t Ref;

/* A local variable or operand. A long or double takes two. */
typedef uint32_t Slot;

/* A Java value in C. Booleans, bytes, chars and shorts are held in i. */
typedef union {
    int64_t j;
    int32_t i;
    float f;
    double d;
    Object *l;
} Value;

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Marks a function whose plain accesses race by design: on a Java heap and its cards, where Java's
 * memory model rules, or on a profile, which is only a hint. */
#define RACES __attribute__((no_sanitize("thread")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

#endif
