/* leaf.h: C routines that stand in for methods of the class library. vm/jdk/leaves has them.
 *
 * A leaf is an int64_t f(Thread *, ...) whose arguments are all integers: the receiver if there is
 * one, which is not null, and then the parameters. References are Refs, floats and doubles are
 * their bits, and the upper half of anything narrower than a long is undefined. The result is
 * represented in the same way.
 *
 * A leaf never collects, blocks, throws or polls, and marks its own cards. One that writes the heap
 * may allocate from the thread's buffer. When it cannot do the whole job it changes nothing and
 * returns LEAF_DECLINED, and the caller runs the real method. */
#ifndef VM_RUNTIME_LEAF_H
#define VM_RUNTIME_LEAF_H

#include "runtime/types.h"

#define LEAF_DECLINED INT64_MIN

enum { LEAF_MAX_ARGUMENTS = 6 }; /* Besides the Thread. */

typedef struct {
    void (*function)(void);
    bool may_decline; /* If not, LEAF_DECLINED is a result like any other. */
    bool writes_heap;
} Leaf;

/* NULL for most methods. Any thread may ask. */
const Leaf *library_leaf(const Method *method);

#endif
