/* flags.h: an isolate's -XX: flags as they are now. Java code may change those that are writable.
 */
#ifndef VM_JDK_MANAGEMENT_FLAGS_H
#define VM_JDK_MANAGEMENT_FLAGS_H

#include <limits.h>

#include "host/options/flags.h"
#include "runtime/types.h"

typedef struct {
    Flag flag;
    FlagOrigin origin;
    char text[PATH_MAX]; /* Cut if it is longer. */
} LiveFlag;

/* As flags_visit. Neither of these two collects or throws, unless the visitor does. */
void live_flags_visit(const Thread *t, FlagVisitor *visit, void *context);
bool live_flag_find(const Thread *t, const char *name, LiveFlag *result);

/* Returns NULL, or what is wrong in HotSpot's words. text may be NULL. If memory runs out, this
 * collects and leaves an exception pending. */
const char *live_flag_set(Thread *t, const char *name, const char *text);

#endif
