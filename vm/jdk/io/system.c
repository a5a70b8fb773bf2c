#include "jdk/io/system.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/io/tracking.h"
#include "os/lock.h"

static int32_t *descriptor_field(const Object *descriptor)
{
    return &JDK_FIELD(descriptor, int32_t, "fd");
}

int descriptor_get(const Object *descriptor)
{
    return descriptor ? *descriptor_field(descriptor) : -1;
}

void descriptor_set(Object *descriptor, int fd)
{
    *descriptor_field(descriptor) = fd;
}

int descriptor_for_kernel(const Thread *t, Handle descriptor)
{
    return stdio_stand_in(t, descriptor_get(handle_get(descriptor)));
}

int64_t descriptor_size(Thread *t, int fd)
{
    struct stat status;
    if (SYSTEM_CALL(t, fstat(fd, &status)) < 0)
        return -1;
    int64_t size = status.st_size;
    return S_ISBLK(status.st_mode) && ioctl(fd, BLKGETSIZE64, &size) < 0 ? -1 : size;
}

static int64_t bytes_available(int fd)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return -1;
    int waiting;
    if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode) && ioctl(fd, FIONREAD, &waiting) == 0)
        return waiting;

    off_t position = lseek(fd, 0, SEEK_CUR);
    if (position < 0)
        return -1;
    if (S_ISREG(status.st_mode) && status.st_size >= position)
        return status.st_size - position;
    off_t end = lseek(fd, 0, SEEK_END);
    return end < 0 || lseek(fd, position, SEEK_SET) < 0 ? -1 : MAX(end - position, 0);
}

int32_t descriptor_available(Thread *t, int fd)
{
    stdio_await_first_input(t, fd);
    int64_t count = SYSTEM_CALL(t, bytes_available(fd));
    return (int32_t)MIN(count, INT32_MAX);
}

int descriptor_set_blocking(int fd, bool blocking)
{
    int nonblocking = !blocking;
    return ioctl(fd, FIONBIO, &nonblocking);
}

int descriptor_retire(Thread *t, int fd)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    close(ends[1]);
    int result = SYSTEM_CALL(t, stdio_dup2(t, ends[0], fd));
    close(ends[0]);
    return result < 0 ? -1 : 0;
}

void interrupt_system_calls(Thread *t, bool chosen(Thread *other, int64_t key), int64_t key)
{
    Isolate *isolate = t->isolate;
    blocking_begin(t);
    lock_acquire(&isolate->threads.lock);
    EACH_THREAD (other, isolate) {
        if (other->carrier.has_os_thread && chosen(other, key))
            pthread_kill(other->carrier.os_thread, BLOCKING_SIGNAL);
    }
    lock_release(&isolate->threads.lock);
    blocking_end(t);
}

void throw_errno(Thread *t, const char *class_name)
{
    exception_throw(t, class_name, "%s", strerror(errno));
}

void throw_errno_with(Thread *t, const char *class_name, const char *detail)
{
    exception_throw(t, class_name, "%s (%s)", strerror(errno), detail);
}

int64_t check_io(Thread *t, int64_t result)
{
    if (result < 0)
        throw_errno(t, JDK_IO_EXCEPTION);
    return result;
}

int64_t check_unix(Thread *t, int64_t result)
{
    if (result < 0) {
        Object *exception = call_new(t, "sun/nio/fs/UnixException", "(I)V", errno);
        if (exception)
            exception_raise(t, exception);
    }
    return result;
}

int64_t io_status(Thread *t, int64_t result)
{
    if (result >= 0)
        return result;
    if (errno == EAGAIN)
        return IO_UNAVAILABLE;
    if (errno == EINTR)
        return IO_INTERRUPTED;
    throw_errno(t, JDK_IO_EXCEPTION);
    return IO_THROWN;
}

int64_t io_read_status(Thread *t, int64_t result)
{
    return result == 0 ? IO_EOF : io_status(t, result);
}

Object *bytes_from_text(Thread *t, const char *text)
{
    return exception_pending(t) ? NULL : heap_alloc_bytes(t, text, strlen(text));
}

char *bytes_to_text(Thread *t, Handle bytes)
{
    if (!exception_require(t, bytes))
        return NULL;
    size_t size = array_length(handle_get(bytes));
    char *text = scratch_alloc(t, size + 1);
    if (!text)
        return NULL;
    memcpy(text, ARRAY_DATA(handle_get(bytes), char), size);
    text[size] = '\0';
    return text;
}

bool bytes_check_range(Thread *t, Handle bytes, int32_t offset, int32_t length)
{
    if (!exception_require(t, bytes))
        return false;
    if (offset >= 0 && length >= 0 && length <= array_length(handle_get(bytes)) - offset)
        return true;
    exception_throw_plain(t, "java/lang/IndexOutOfBoundsException");
    return false;
}

static char *read_to_end(Thread *t, int fd, size_t *size)
{
    char *text = NULL;
    size_t used = 0;
    size_t capacity = 0;
    for (;;) {
        if (used == capacity) {
            capacity = capacity ? 4 * capacity : 2048;
            char *larger = scratch_alloc(t, capacity);
            if (!larger)
                return NULL;
            text = text ? memcpy(larger, text, used) : larger;
        }
        ssize_t count = stdio_read(t, fd, text + used, capacity - used);
        if (count < 0 || exception_pending(t))
            return NULL;
        if (count == 0)
            break;
        used += count;
    }
    text[used] = '\0';
    if (size)
        *size = used;
    return text;
}

char *read_whole_file(Thread *t, const char *path, size_t *size)
{
    tracking_note(t, AT_FDCWD, path, NOTED_READ);
    int fd = SYSTEM_CALL(t, open(path, O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return NULL;
    char *text = read_to_end(t, fd, size);
    int error = errno;
    close(fd);
    errno = error;
    return text;
}
