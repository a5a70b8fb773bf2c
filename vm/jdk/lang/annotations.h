/* annotations.h: annotations that an agent has given to a class.
 *
 * The class library parses an annotation's bytes whenever it likes, with the one constant pool of
 * the class. So those of all versions must fit one pool: the original's, extended by the constants
 * that it lacks. The extension lies in the class's revision, and only ever grows. */
#ifndef VM_JDK_LANG_ANNOTATIONS_H
#define VM_JDK_LANG_ANNOTATIONS_H

#include "classfile/classfile.h"
#include "runtime/types.h"

/* A byte[] of a version's attribute, which must be one of those for annotations, with the indices
 * of that pool. May collect, and returns NULL with an exception pending. */
Object *annotations_rebase(Thread *t, const Class *version, const char *name, Bytes body);

/* A Utf8 entry or a number. */
typedef struct {
    ConstantTag tag;
    uint64_t bits;
    const char *text;
} PlainConstant;

/* An entry of that pool; its tag is CONSTANT_NONE if there is none. Its text is valid until the
 * next collection. */
PlainConstant annotations_constant(const Thread *t, const Class *cls, int32_t index);

#endif
