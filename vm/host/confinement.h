/* confinement.h: which files a hosted isolate may use. docs/security.md has the rules in words. */
#ifndef VM_HOST_CONFINEMENT_H
#define VM_HOST_CONFINEMENT_H

#include "runtime/types.h"

typedef enum {
    USE_READ,
    USE_WRITE,
    USE_ALTER, /* Renaming, linking or removing it, or changing its owner, mode or times. */
} FileUse;

/* Keeps the host's file of secrets, if path is not NULL, from every hosted isolate. Call before any
 * starts. Returns 0 or an errno value. */
int confinement_init(const char *secret_path);

/* Called by an isolate's first thread, before it runs Java code or starts another. If the spec
 * confines the isolate, has the kernel hold it to that. Returns 0 or an errno value. */
int confinement_enter(Isolate *isolate);

/* Runs start, which starts a child process, so that the kernel holds a confined isolate's child to
 * what only Atoll checks for Java code. start may run on another thread, and must not touch the
 * heap. Blocks, and returns start's result or an errno value. */
int confinement_start_child(const Isolate *isolate, int (*start)(void *argument), void *argument);

/* location is absolute and has no links, dots or repeated slashes. Touches neither the heap nor
 * the disk, and must be called on the thread that will use the file. */
bool confinement_allows(const Isolate *isolate, const char *location, FileUse use);

/* Whether a location that is allowed is yet the file of secrets: a hard link to it, say. Blocks. */
bool confinement_finds_secrets(const char *location);

/* For what has been refused: names the list that lacks the location, if that is the only cause. */
void confinement_notice(Isolate *isolate, const char *location, FileUse use);

#endif
