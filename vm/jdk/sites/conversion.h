/* conversion.h: the adaptations of types that LambdaMetafactory specifies, as bytecode.
 *
 * Each function converts the value on top of the stack, and returns false if it cannot make that
 * conversion. None collects. */
#ifndef VM_JDK_SITES_CONVERSION_H
#define VM_JDK_SITES_CONVERSION_H

#include "classfile/writer.h"
#include "runtime/class.h"

/* A checked cast between reference types. */
bool conversion_cast(ClassWriter *w, const Class *from, const Class *to);

/* A conversion that cannot fail at run time, except by unboxing null. */
bool conversion_widen(ClassWriter *w, const Class *from, const Class *to);

/* Converts the implementation's result to the interface method's declared return type. expected is
 * the return type at run time, which must suit the declared one. */
bool conversion_return(ClassWriter *w, const Class *from, const Class *expected,
                       const Class *declared);

#endif
