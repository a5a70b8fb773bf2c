/* confinement.h: which files a hosted isolate may use. docs/security.md has the rules in words. */
#ifndef VM_ISOLATE_CONFINEMENT_H
#define VM_ISOLATE_CONFINEMENT_H

#include "runtime/types.h"

typedef enum {
    USE_READ,
    USE_WRITE,
    USE_ALTER, /* Renaming, linking or removing it, or changing its owner, mode or times. */
} FileUse;

/* Called by an isolate's first thread, before it runs Java code or starts another. If the spec
 * confines the isolate, has the kernel hold it to that. Returns 0 or an errno value. */
int confinement_enter(Isolate *isolate);

/* location is absolute and has no links, dots or repeated slashes. Touches neither the heap nor
 * the disk, and must be called on the thread that will use the file. */
bool confinement_allows(const Isolate *isolate, const char *location, FileUse use);

/* For what has been refused: names the list that lacks the location, if that is the only cause. */
void confinement_notice(Isolate *isolate, const char *location, FileUse use);

#endif
