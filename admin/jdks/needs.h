/* needs.h: which releases of Java can run a program, as far as its code shows before it starts. */
#ifndef ADMIN_JDKS_NEEDS_H
#define ADMIN_JDKS_NEEDS_H

#include "admin/jdks/releases.h"
#include "vm/atoll.h"

typedef struct {
    ReleaseSet able;   /* It is sure to fail on any other. */
    ReleaseSet likely; /* Those among them on which it should work. May be empty. */
    char subject[256]; /* What has narrowed `able` last, such as "class shop.Main". */
} ProgramNeeds;

/* Reads the code as the isolate would, from the copies in spec->files if there are any. Any thread
 * may call. Waits for the disk. */
ProgramNeeds needs_find(const AtollSpec *spec);

#endif
