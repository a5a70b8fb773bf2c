/* verify.h: bytecode verification (JVMS 4.9 and 4.10).
 *
 * The verifier knows nothing of the runtime. All that it learns of other classes comes through a
 * Hierarchy, so its verdict follows from the class file and those answers alone. It keeps no
 * state, and a Hierarchy may call it again while loading. */
#ifndef VM_VERIFY_VERIFY_H
#define VM_VERIFY_VERIFY_H

#include "classfile/classfile.h"

/* A loaded class, in whatever form the Hierarchy keeps it. Each class has one address. */
typedef const void *ClassRef;

typedef struct Hierarchy Hierarchy;
struct Hierarchy {
    ClassRef self;  /* The class being verified. */
    bool is_hidden; /* Only the this_class entry means self; elsewhere its name does not. */

    /* Loads a class, never an array, through the loader of self. NULL ends verification. */
    ClassRef (*load)(Hierarchy *hierarchy, const char *name);

    const ClassFile *(*file)(ClassRef cls);

    /* NULL for the root class, and the root class for an interface. */
    ClassRef (*superclass)(ClassRef cls);

    /* Whether lookup from owner finds a protected member of another run-time package than self's.
     * A descriptor that starts with a parenthesis means a method. */
    bool (*is_protected)(Hierarchy *hierarchy, ClassRef owner, MemberRef member);

    /* Whether the verifier may hold `bytes` of working memory in all. */
    bool (*may_hold)(Hierarchy *hierarchy, size_t bytes);
};

typedef enum {
    VERIFY_OK,
    VERIFY_REJECTED,   /* VerifyError */
    VERIFY_MALFORMED,  /* ClassFormatError */
    VERIFY_UNLINKABLE, /* LinkageError */
    VERIFY_LOAD_FAILED,
    VERIFY_OUT_OF_MEMORY,
} Verdict;

typedef struct {
    char text[1536];
} VerifyMessage;

/* The file must have passed every format check. A class that is rejected or malformed gets a
 * message that gives the reason, the method and the offset. */
Verdict verify_class(const ClassFile *file, Hierarchy *hierarchy, VerifyMessage *message);

#endif
