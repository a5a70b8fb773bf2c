/* confinement.h: which files a hosted isolate may use. docs/security.md has the rules in words. */
#ifndef VM_HOST_CONFINEMENT_H
#define VM_HOST_CONFINEMENT_H

#include "runtime/resources/resources.h"

typedef enum {
    USE_READ,
    USE_WRITE,
    USE_ALTER, /* Renaming, linking or removing it, or changing its owner, mode or times. */
} FileUse;

/* Denies every hosted isolate the host's file of secrets, unless secret_path is NULL. Call before
 * any isolate starts. Returns 0 or an errno value. */
int confinement_init(const char *secret_path);

/* That file's absolute path, or NULL. */
const char *confinement_secret_path(void);

/* Called by an isolate's first thread, before it runs Java code or starts another thread. If the
 * spec confines the isolate, has the kernel enforce the allowed paths through Landlock. Returns 0
 * or an errno value. */
int confinement_enter(Isolate *isolate);

/* Frees what confinement_enter left in the isolate's resources, which may be NULL. */
void confinement_free(const Confinement *confinement);

/* Calls start, which must start a child process. For a confined isolate, the kernel also denies the
 * child the host's folder and the file of secrets, which for Java code Atoll checks by itself.
 * start may run on another thread, and must not touch the heap. Blocks, and returns start's result
 * or an errno value. */
int confinement_start_child(const Isolate *isolate, int (*start)(void *argument), void *argument);

/* location is absolute and has no links, dots or repeated slashes. Touches neither the heap nor
 * the disk, and must be called on the thread that will use the file. */
bool confinement_allows(const Isolate *isolate, const char *location, FileUse use);

/* Whether a location that confinement_allows accepts is nevertheless the file of secrets, through a
 * hard link for example. Blocks. */
bool confinement_finds_secrets(const char *location);

/* Call after an access has been refused. If the only cause is that allow.read or allow.write lacks
 * the location, reports that setting through notice_met. */
void confinement_notice(Isolate *isolate, const char *location, FileUse use);

#endif
