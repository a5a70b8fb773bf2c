/* code_copies.h: reads an isolate's code from the host's copies; see AtollFiles.copies.
 *
 * So a jar may be overwritten while a program runs from it, and an earlier version can be started
 * again under the same paths. Paths are locations (location.h). Both functions may collect. */
#ifndef VM_JDK_IO_CODE_COPIES_H
#define VM_JDK_IO_CODE_COPIES_H

#include "runtime/types.h"

/* What to read in place of path, in scratch memory at the worst; or NULL. The caller checks that
 * the isolate may read path itself. */
const char *code_copy_of(Thread *t, const char *path);

/* Call before the isolate changes what is at path. It then reads the original there. */
void code_copies_note_change(Thread *t, const char *path);

#endif
