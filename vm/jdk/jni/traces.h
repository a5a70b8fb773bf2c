/* traces.h: what native code may leave in a process, and which must be gone before the process runs
 * another isolate.
 *
 * Descriptors are not among them, since they go with the isolate's table. Nor is memory that has
 * leaked, which does no harm to the next. */
#ifndef VM_JDK_JNI_TRACES_H
#define VM_JDK_JNI_TRACES_H

#include <stdbool.h>

/* Notes the state of the process, before an isolate's first library is opened. */
void traces_begin(void);

/* Note that the VM has opened, or has closed, a handle of the dynamic linker. Any thread may. */
void traces_note_open(void *handle);
void traces_note_close(const void *handle);

/* For when no thread of the isolate runs native code, or ever will. Closes the libraries, which
 * runs their destructors, unless something else could still run their code. True if the process is
 * then as traces_begin found it. */
bool traces_erase(void);

#endif
