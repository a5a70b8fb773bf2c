/* verification.h: runs the verifier on a class, answering its questions from one isolate. */
#ifndef VM_CLASSES_VERIFICATION_H
#define VM_CLASSES_VERIFICATION_H

#include "runtime/types.h"

/* May load classes and collect. False means an exception is pending. */
bool verification_run(Thread *t, const Class *cls);

#endif
