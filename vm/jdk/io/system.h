/* system.h: what the natives that reach the operating system have in common.
 *
 * A function that throws takes the cause from errno, and leaves a pending exception as it is. */
#ifndef VM_JDK_IO_SYSTEM_H
#define VM_JDK_IO_SYSTEM_H

#include <sys/types.h>

#include "jdk/native.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/resources/descriptors.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/stdio.h"
#include "runtime/threads/blocking.h"

/* The value of a system call that may block, repeated while it fails with EINTR. The isolate may
 * collect meanwhile, so the arguments must not read the heap or a handle. */
#define SYSTEM_CALL(t, call)                   \
    __extension__({                            \
        __typeof__(call) system_result;        \
        BLOCKING_CALL(t, system_result, call); \
        system_result;                         \
    })

/* As SYSTEM_CALL, but not repeated, for callers that must see EINTR. */
#define SYSTEM_CALL_ONCE(t, call)                \
    __extension__({                              \
        blocking_begin(t);                       \
        __typeof__(call) system_result = (call); \
        blocking_end(t);                         \
        system_result;                           \
    })

/* As SYSTEM_CALL_ONCE, for a plain system call in which a thread may idle for long. It must need
 * next to no stack; see BLOCKING_WAIT. */
#define SYSTEM_WAIT(t, call)                     \
    __extension__({                              \
        blocking_begin_shallow(t);               \
        __typeof__(call) system_result = (call); \
        blocking_end_shallow(t, system_result);  \
        system_result;                           \
    })

/* blocking_note_deadline, for a timeout as poll(2) takes it. */
static inline void note_timeout(Thread *t, int64_t millis)
{
    if (millis > 0)
        blocking_note_deadline(t, clock_after(millis, NS_PER_MS));
}

/* Defines a native that returns a constant of the platform. */
#define CONSTANT_NATIVE(name, value) \
    static int32_t name(void)        \
    {                                \
        return (int32_t)(value);     \
    }

#define JDK_UNSUPPORTED_OPERATION_EXCEPTION "java/lang/UnsupportedOperationException"

/* sun.nio.ch.IOStatus */
enum {
    IO_EOF = -1,
    IO_UNAVAILABLE = -2,
    IO_INTERRUPTED = -3,
    IO_THROWN = -5,
    IO_UNSUPPORTED_CASE = -6,
};

static inline const AtollSpec *isolate_spec(const Thread *t)
{
    return &t->isolate->options->spec;
}

/* The number in a java.io.FileDescriptor; -1 once it is closed. */
int descriptor_get(const Object *descriptor);
void descriptor_set(Object *descriptor, int fd);

/* The number to give the kernel for anything but a write; see stdio_stand_in. */
int descriptor_for_kernel(const Thread *t, Handle descriptor);

/* The size of an open file or block device, or -1. */
int64_t descriptor_size(Thread *t, int fd);

/* How many bytes can be read without waiting, or -1. May collect. */
int32_t descriptor_available(Thread *t, int fd);

/* Returns 0 or -1. */
int descriptor_set_blocking(int fd, bool blocking);

/* Closes the file but keeps its number taken, by putting a socket that reads as end-of-file there.
 * So a thread that is about to use the number cannot reach some other file. Returns 0 or -1, and
 * may collect. */
int descriptor_retire(Thread *t, int fd);

/* Makes the current system call fail with EINTR in each of the isolate's threads for which chosen
 * returns true. chosen runs under the isolate's threads.lock. May collect. */
void interrupt_system_calls(Thread *t, bool chosen(Thread *other, int64_t key), int64_t key);

/* The message is errno's text. throw_errno_with adds detail in parentheses. */
void throw_errno(Thread *t, const char *class_name);
void throw_errno_with(Thread *t, const char *class_name, const char *detail);

/* These return a system call's result, and throw if it is negative: the first an IOException,
 * the second a sun.nio.fs.UnixException. */
int64_t check_io(Thread *t, int64_t result);
int64_t check_unix(Thread *t, int64_t result);

/* A system call's result, or if it is negative the IOStatus for errno, which may throw. */
int64_t io_status(Thread *t, int64_t result);

/* As io_status, but zero bytes read are the end of the file. */
int64_t io_read_status(Thread *t, int64_t result);

/* A byte[] of text without its terminator. */
Object *bytes_from_text(Thread *t, const char *text);

/* A terminated copy of a byte[], in scratch memory. NULL means an exception is pending. */
char *bytes_to_text(Thread *t, Handle bytes);

/* Throws unless bytes is an array that has this range. */
bool bytes_check_range(Thread *t, Handle bytes, int32_t offset, int32_t length);

/* Reads a whole file, even one such as those in /proc that report no size, into scratch memory with
 * a NUL after it. NULL means that errno is set or an exception pending. size may be NULL. */
char *read_whole_file(Thread *t, const char *path, size_t *size);

#endif
