/* stdio.h: the descriptor table and standard streams of an isolate.
 *
 * An isolate that owns the process uses its table, and any other gets a table of its own. Unless it
 * has a launcher, 0, 1 and 2 stand for the spec's input and for output that waits in memory
 * until the host drains it.
 *
 * The kernel knows nothing of that output. So writing to, copying and closing a descriptor go
 * through the functions here, and any other use of a descriptor that the program supplies goes
 * through stdio_stand_in. Functions that are named after a system call fail as it does. */
#ifndef VM_RUNTIME_RESOURCES_STDIO_H
#define VM_RUNTIME_RESOURCES_STDIO_H

#include <sys/types.h>

#include "runtime/options.h"
#include "runtime/types.h"

typedef struct Stdio Stdio;

/* The options outlive the result, which is NULL if out of memory. */
Stdio *stdio_new(const Options *options);
void stdio_destroy(Stdio *stdio);

/* Called by an isolate's first thread, before it runs Java code, to set up its
 * descriptors. Returns 0 or an errno value. */
int stdio_enter(Isolate *isolate);

/* read(2) and write(2) on any of the isolate's descriptors, as blocking calls that are repeated
 * after EINTR. data must not be in the heap. */
ssize_t stdio_read(Thread *t, int fd, void *data, size_t size);
ssize_t stdio_write(Thread *t, int fd, const void *data, size_t size);

/* Takes the result of any other read, and returns it. */
ssize_t stdio_note_read(Thread *t, int fd, ssize_t count);

/* Closing may collect, and leaves /dev/null in the place of 0, 1 or 2. */
int stdio_dup(Thread *t, int fd);
int stdio_dup2(Thread *t, int fd, int target);
int stdio_close(Thread *t, int fd);

/* Whether what is written to fd goes to the host. */
bool stdio_is_captured(const Thread *t, int fd);

/* As which AtollStream; or 0. */
int stdio_stream_of(const Thread *t, int fd);

/* The descriptor to pass to a system call in place of fd. That is fd itself or, if fd is captured,
 * a placeholder that cannot be read, sought or resized. */
int stdio_stand_in(const Thread *t, int fd);

/* fd itself, unless it is captured: then a pipe to the same stream, which the caller must not
 * close, or -1 with errno set. For child processes. */
int stdio_pipe_to(Thread *t, int fd);

/* Begins to take what native libraries write to descriptors 1 and 2. False with errno set if it
 * cannot. */
bool stdio_capture_native_output(Thread *t);

/* Whether the program has made any use of AtollSpec.stdin_fd. */
bool stdio_wants_input(const Stdio *stdio);

/* Call before asking, without blocking, how much input fd has. The first time that fd is the input
 * from AtollSpec.stdin_fd, this waits briefly for the host to fill it. May collect. */
void stdio_await_first_input(Thread *t, int fd);

/* Adds a whole line of the VM's own to standard error. Any thread may call this; it never waits. */
void stdio_announce(Isolate *isolate, const char *line);

/* While defers is true, lines from stdio_announce are held back, so that they do not split a line
 * that is being written. The caller must turn it off again. */
void stdio_defer_announcements(Isolate *isolate, bool defers);

void stdio_resume(Isolate *isolate);
void stdio_drain(Stdio *stdio, AtollOutputVisitor *visit, void *context);

/* Copies the start of what has been written to standard error, drained or not, as a C string. */
void stdio_first_error(Stdio *stdio, char *buffer, size_t capacity);

#endif
