/* streams.c: java.io's file streams, RandomAccessFile and their descriptors. */
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/io/path.h"

/* Arrays move, so data passes through C memory, in pieces of at most this size. */
enum { PIECE_BYTES = 1024 * 1024 };

/* ---- What the three classes share. Each function takes the stream's FileDescriptor. ---- */

static void open_file(Thread *t, Handle descriptor, Handle name, int flags)
{
    size_t size;
    char *path = exception_require(t, name) ? string_to_utf8(t, handle_get(name), &size) : NULL;
    if (!path)
        return;
    while (size > 1 && path[size - 1] == '/')
        path[--size] = '\0';

    int fd = path_open(t, AT_FDCWD, path, flags, 0666);
    struct stat status;
    if (fd >= 0 && SYSTEM_CALL(t, fstat(fd, &status)) == 0 && S_ISDIR(status.st_mode)) {
        stdio_close(t, fd);
        fd = -1;
        errno = EISDIR;
    }
    if (fd < 0) {
        exception_throw(t, "java/io/FileNotFoundException", "%s (%s)", path, strerror(errno));
        return;
    }
    Object *object = handle_get(descriptor);
    descriptor_set(object, fd);
    JDK_FIELD(object, bool, "append") = flags & O_APPEND;
}

/* Throws and returns -1 if the stream is closed. */
static int require_open(Thread *t, Handle descriptor)
{
    int fd = descriptor_get(handle_get(descriptor));
    if (fd < 0)
        exception_throw(t, JDK_IO_EXCEPTION, "Stream Closed");
    return fd;
}

static int32_t read_byte(Thread *t, Handle descriptor)
{
    int fd = require_open(t, descriptor);
    uint8_t byte;
    return fd >= 0 && check_io(t, stdio_read(t, fd, &byte, 1)) > 0 ? byte : -1;
}

static bool is_readable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
}

static int32_t read_bytes(Thread *t, Handle descriptor, Handle bytes, int32_t offset,
                          int32_t length)
{
    if (!bytes_check_range(t, bytes, offset, length) || length == 0)
        return 0;
    size_t piece = MIN(length, PIECE_BYTES);
    char *buffer = scratch_alloc_buffer(t, &piece);
    int fd = buffer ? require_open(t, descriptor) : -1;
    if (fd < 0)
        return -1;

    int32_t done = 0;
    ssize_t count;
    do {
        count = stdio_read(t, fd, buffer, MIN((size_t)(length - done), piece));
        if (count <= 0 || exception_pending(t))
            break;
        memcpy(ARRAY_DATA(handle_get(bytes), char) + offset + done, buffer, count);
        done += count;
    } while ((size_t)count == piece && done < length && is_readable(fd));

    if (done > 0)
        return done;
    check_io(t, count);
    return -1;
}

static void write_fully(Thread *t, Handle descriptor, const char *data, size_t size)
{
    while (size > 0 && !exception_pending(t)) {
        int fd = require_open(t, descriptor);
        ssize_t count = fd < 0 ? -1 : check_io(t, stdio_write(t, fd, data, size));
        if (count < 0)
            return;
        data += count;
        size -= count;
    }
}

static void write_byte(Thread *t, Handle descriptor, int32_t value)
{
    write_fully(t, descriptor, &(char){(char)value}, 1);
}

static void write_bytes(Thread *t, Handle descriptor, Handle bytes, int32_t offset, int32_t length)
{
    if (!bytes_check_range(t, bytes, offset, length) || length == 0)
        return;
    size_t piece = MIN(length, PIECE_BYTES);
    char *buffer = scratch_alloc_buffer(t, &piece);
    for (size_t done = 0; buffer && done < (size_t)length && !exception_pending(t); done += piece) {
        size_t size = MIN(length - done, piece);
        memcpy(buffer, ARRAY_DATA(handle_get(bytes), char) + offset + done, size);
        write_fully(t, descriptor, buffer, size);
    }
}

static int64_t seek(Thread *t, Handle descriptor, int64_t offset, int whence)
{
    int fd = stdio_stand_in(t, require_open(t, descriptor));
    return fd < 0 ? -1 : check_io(t, SYSTEM_CALL(t, lseek(fd, offset, whence)));
}

static int64_t file_length(Thread *t, Handle descriptor)
{
    int fd = stdio_stand_in(t, require_open(t, descriptor));
    return fd < 0 ? -1 : check_io(t, descriptor_size(t, fd));
}

/* Each class declares its own fd field, and JDK_GET_REF caches one offset for each place in the
 * source. So each class needs its own accessor. */
#define DESCRIPTOR_ACCESSOR(name)                                     \
    static Handle name(Thread *t, Handle self)                        \
    {                                                                 \
        return handle_new(t, JDK_GET_REF(t, handle_get(self), "fd")); \
    }

DESCRIPTOR_ACCESSOR(input_descriptor)
DESCRIPTOR_ACCESSOR(output_descriptor)
DESCRIPTOR_ACCESSOR(random_descriptor)

/* ---- FileInputStream ---- */

static void input_open(Thread *t, Handle self, Handle name)
{
    open_file(t, input_descriptor(t, self), name, O_RDONLY);
}

static int32_t input_read(Thread *t, Handle self)
{
    return read_byte(t, input_descriptor(t, self));
}

static int32_t input_read_bytes(Thread *t, Handle self, Handle bytes, int32_t offset,
                                int32_t length)
{
    return read_bytes(t, input_descriptor(t, self), bytes, offset, length);
}

static int64_t input_length(Thread *t, Handle self)
{
    return file_length(t, input_descriptor(t, self));
}

static int64_t input_position(Thread *t, Handle self)
{
    return seek(t, input_descriptor(t, self), 0, SEEK_CUR);
}

static int64_t input_skip(Thread *t, Handle self, int64_t count)
{
    int64_t start = input_position(t, self);
    return start < 0 ? 0 : seek(t, input_descriptor(t, self), count, SEEK_CUR) - start;
}

static bool input_is_regular(Thread *t, UNUSED Handle self, Handle descriptor)
{
    int fd = stdio_stand_in(t, require_open(t, descriptor));
    struct stat status;
    return fd >= 0 && check_io(t, SYSTEM_CALL(t, fstat(fd, &status))) == 0 &&
           S_ISREG(status.st_mode);
}

static int32_t input_available(Thread *t, Handle self)
{
    int fd = stdio_stand_in(t, require_open(t, input_descriptor(t, self)));
    return fd < 0 ? 0 : (int32_t)check_io(t, descriptor_available(t, fd));
}

static const Native input_natives[] = {
    NATIVE("open0(L)V", input_open),
    NATIVE("read0()I", input_read),
    NATIVE("readBytes(LII)I", input_read_bytes),
    NATIVE("length0()J", input_length),
    NATIVE("position0()J", input_position),
    NATIVE("skip0(J)J", input_skip),
    NATIVE("available0()I", input_available),
    NATIVE("isRegularFile0(L)Z", input_is_regular),
    NATIVE_NOTHING("initIDs()V"),
};

/* ---- FileOutputStream. Writes ignore `append`, since the file was opened with O_APPEND. ---- */

static void output_open(Thread *t, Handle self, Handle name, bool append)
{
    int flags = O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC);
    open_file(t, output_descriptor(t, self), name, flags);
}

static void output_write(Thread *t, Handle self, int32_t value, UNUSED bool append)
{
    write_byte(t, output_descriptor(t, self), value);
}

static void output_write_bytes(Thread *t, Handle self, Handle bytes, int32_t offset, int32_t length,
                               UNUSED bool append)
{
    write_bytes(t, output_descriptor(t, self), bytes, offset, length);
}

static const Native output_natives[] = {
    NATIVE("open0(LZ)V", output_open),
    NATIVE("write(IZ)V", output_write),
    NATIVE("writeBytes(LIIZ)V", output_write_bytes),
    NATIVE_NOTHING("initIDs()V"),
};

/* ---- RandomAccessFile ---- */

enum { MODE_READ_ONLY = 1, MODE_SYNC = 4, MODE_DATA_SYNC = 8 };

static void random_open(Thread *t, Handle self, Handle name, int32_t mode)
{
    int flags = (mode & MODE_READ_ONLY ? O_RDONLY : O_RDWR | O_CREAT) |
                (mode & MODE_SYNC ? O_SYNC : 0) | (mode & MODE_DATA_SYNC ? O_DSYNC : 0);
    open_file(t, random_descriptor(t, self), name, flags);
}

static int32_t random_read(Thread *t, Handle self)
{
    return read_byte(t, random_descriptor(t, self));
}

static int32_t random_read_bytes(Thread *t, Handle self, Handle bytes, int32_t offset,
                                 int32_t length)
{
    return read_bytes(t, random_descriptor(t, self), bytes, offset, length);
}

static void random_write(Thread *t, Handle self, int32_t value)
{
    write_byte(t, random_descriptor(t, self), value);
}

static void random_write_bytes(Thread *t, Handle self, Handle bytes, int32_t offset, int32_t length)
{
    write_bytes(t, random_descriptor(t, self), bytes, offset, length);
}

static int64_t random_position(Thread *t, Handle self)
{
    return seek(t, random_descriptor(t, self), 0, SEEK_CUR);
}

static void random_seek(Thread *t, Handle self, int64_t position)
{
    seek(t, random_descriptor(t, self), position, SEEK_SET);
}

static int64_t random_length(Thread *t, Handle self)
{
    return file_length(t, random_descriptor(t, self));
}

static void random_set_length(Thread *t, Handle self, int64_t length)
{
    Handle descriptor = random_descriptor(t, self);
    int64_t position = seek(t, descriptor, 0, SEEK_CUR);
    int fd = descriptor_for_kernel(t, descriptor);
    if (position >= 0 && check_io(t, SYSTEM_CALL(t, ftruncate(fd, length))) == 0 &&
        position > length)
        seek(t, descriptor, 0, SEEK_END);
}

static const Native random_natives[] = {
    NATIVE("open0(LI)V", random_open),
    NATIVE("read0()I", random_read),
    NATIVE_RENAMED("readBytes", "(LII)I", random_read_bytes),
    NATIVE("write0(I)V", random_write),
    NATIVE_RENAMED("writeBytes", "(LII)V", random_write_bytes),
    NATIVE("getFilePointer()J", random_position),
    NATIVE("seek0(J)V", random_seek),
    NATIVE_RENAMED("length", "()J", random_length),
    NATIVE_RENAMED("setLength", "(J)V", random_set_length),
    NATIVE_NOTHING("initIDs()V"),
};

/* ---- FileDescriptor and FileCleanable ---- */

static void descriptor_sync(Thread *t, Handle self)
{
    int fd = descriptor_for_kernel(t, self);
    if (SYSTEM_CALL(t, fsync(fd)) < 0)
        exception_throw(t, "java/io/SyncFailedException", "sync failed");
}

/* Only Windows has handles. */
static int64_t descriptor_handle(UNUSED Thread *t, UNUSED int32_t fd)
{
    return -1;
}

static bool descriptor_appends(Thread *t, int32_t fd)
{
    int flags = fcntl(stdio_stand_in(t, fd), F_GETFL);
    return flags >= 0 && (flags & O_APPEND);
}

static void cleanable_close(Thread *t, int32_t fd, UNUSED int64_t handle)
{
    if (fd >= 0)
        check_io(t, stdio_close(t, fd));
}

static void descriptor_close(Thread *t, Handle self)
{
    int fd = descriptor_get(handle_get(self));
    descriptor_set(handle_get(self), -1);
    cleanable_close(t, fd, -1);
}

static const Native descriptor_natives[] = {
    NATIVE_RENAMED("sync", "()V", descriptor_sync),
    NATIVE("getHandle(I)J", descriptor_handle),
    NATIVE("getAppend(I)Z", descriptor_appends),
    NATIVE("close0()V", descriptor_close),
    NATIVE_NOTHING("initIDs()V"),
};

static const Native cleanable_natives[] = {
    NATIVE("cleanupClose0(IJ)V", cleanable_close),
};

const NativeClass stream_natives[] = {
    NATIVE_CLASS("java/io/FileInputStream", input_natives),
    NATIVE_CLASS("java/io/FileOutputStream", output_natives),
    NATIVE_CLASS("java/io/RandomAccessFile", random_natives),
    NATIVE_CLASS("java/io/FileDescriptor", descriptor_natives),
    NATIVE_CLASS("java/io/FileCleanable", cleanable_natives),
    {0},
};
