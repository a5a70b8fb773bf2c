/* conversion.h: the adaptations of types that LambdaMetafactory specifies, as bytecode.
 *
 * Each function converts the value on top of the stack, and is false if it does not allow that.
 * None collects. */
#ifndef VM_JDK_SITES_CONVERSION_H
#define VM_JDK_SITES_CONVERSION_H

#include "classfile/writer.h"
#include "runtime/class.h"

/* A checked cast between reference types. */
bool conversion_cast(ClassWriter *w, const Class *from, const Class *to);

/* What cannot fail, but for unboxing null. */
bool conversion_widen(ClassWriter *w, const Class *from, const Class *to);

/* Converts a result to the type declared, given the type that it is expected to suit. */
bool conversion_return(ClassWriter *w, const Class *from, const Class *expected,
                       const Class *declared);

#endif
