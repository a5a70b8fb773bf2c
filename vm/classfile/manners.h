/* manners.h: ways in which the `java` of one release behaves, and that of 17 does not, for the
 * floors that cannot see vm/jdk. jdk/manners.c says which release has which.
 */
#ifndef VM_CLASSFILE_MANNERS_H
#define VM_CLASSFILE_MANNERS_H

#include <stdbool.h>

typedef enum {
    REFUSES_TRAILING_SLASH,     /* In the name of a class before version 49. */
    CHECKS_INITIALIZERS_BY_USE, /* Their descriptors in a Methodref, and not in a NameAndType. */
    LINKS_LAST_JSR,             /* A method may end in a jsr. */
    COUNTS_STACK_MAP_FRAMES,    /* It reads a StackMapTable to its end, unless the count is 0. */
    SAYS_DIRECT_SUPERINTERFACE, /* The verifier's wording for a bad invokespecial. */
    EXPLAINS_SEALING, /* The error for a subtype that is not permitted says which rule it breaks. */
    DESCRIBES_MISSING_FIELD,        /* NoSuchFieldError names the class and the type too. */
    INVOKEINTERFACE_SEES_CONFLICTS, /* Among default methods, as invokevirtual does. */
    RENEWS_BASIS,      /* A retransformation starts from the bytes of the last redefinition. */
    DUMPS_DECIMAL_IDS, /* The kernel's id of a thread, in a thread dump. */
    MANNER_COUNT,
} JavaManner;

/* Set once, as the VM starts. */
extern bool java_manners[MANNER_COUNT];

#endif
