/* stdio.h: the descriptor table and standard streams of an isolate.
 *
 * A foreground isolate uses the process's. Any other gets a table of its own, in which 0, 1 and 2
 * stand for the spec's input and for output that waits in memory until the host drains it. */
#ifndef VM_ISOLATE_STDIO_H
#define VM_ISOLATE_STDIO_H

#include <sys/types.h>

#include "atoll.h"
#include "runtime/types.h"

typedef struct Stdio Stdio;

/* spec outlives the result, which is NULL if out of memory. */
Stdio *stdio_new(const AtollSpec *spec);
void stdio_destroy(Stdio *stdio);

/* Called by an isolate's first thread, before it runs Java code, to leave the host's descriptor
 * table. Returns 0 or an errno value. */
int stdio_enter(Stdio *stdio);

/* read(2) and write(2) on any of the isolate's descriptors, as blocking calls that are repeated
 * after EINTR. data must not be in the heap. */
ssize_t stdio_read(Thread *t, int fd, void *data, size_t size);
ssize_t stdio_write(Thread *t, int fd, const void *data, size_t size);

void stdio_drain(Stdio *stdio, AtollOutputVisitor *visit, void *context);

/* Copies the start of what has been written to standard error, drained or not, as a C string. */
void stdio_first_error(Stdio *stdio, char *buffer, size_t capacity);

#endif
