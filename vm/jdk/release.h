/* release.h: which release of Java the process's class library is.
 *
 * What differs between releases is kept in tables, whose rows say which releases they hold for. A
 * native needs no such mark, since it is found by its name and descriptor. */
#ifndef VM_JDK_RELEASE_H
#define VM_JDK_RELEASE_H

#include <stdbool.h>

/* A set of releases. */
typedef enum {
    IN_17 = 1 << 0,
    IN_21 = 1 << 1,
    IN_25 = 1 << 2,
    UP_TO_21 = IN_17 | IN_21,
    FROM_21 = IN_21 | IN_25,
    IN_ALL = IN_17 | IN_21 | IN_25,
} Releases;

/* Valid once the VM has started. */
bool release_is(Releases releases);

#endif
