/* file_channel.c: reading, writing and locking through sun.nio.ch's file channels.
 *
 * These report EINTR to Java code, which tries again unless the channel has been closed. */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "jdk/io/socket.h"
#include "jdk/io/tracking.h"
#include "runtime/resources/mappings.h"

/* Constants of FileDispatcher. */
enum { LOCK_REFUSED = -1, LOCK_TAKEN = 0, LOCK_INTERRUPTED = 2 };

/* The most that one read, write or sendfile moves. */
enum { MAX_TRANSFER_BYTES = 0x7ffff000 };

enum { PIECE_BYTES = 16 * 1024 };

static int32_t file_read(Thread *t, Handle descriptor, void *data, int32_t size)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_read_status(t, stdio_note_read(t, fd, SYSTEM_WAIT(t, read(fd, data, size))));
}

static int32_t file_pread(Thread *t, Handle descriptor, void *data, int32_t size, int64_t position)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_read_status(t, SYSTEM_CALL_ONCE(t, pread(fd, data, size, position)));
}

static int64_t file_readv(Thread *t, Handle descriptor, const struct iovec *parts, int32_t count)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_read_status(t, stdio_note_read(t, fd, SYSTEM_WAIT(t, readv(fd, parts, count))));
}

/* Output to a captured stream is copied by the VM, so no kernel returns EFAULT for a buffer in a
 * truncated mapped file. If the isolate has mappings, the copy is therefore guarded. */
static ssize_t write_captured(Thread *t, int fd, const char *data, size_t size)
{
    char piece[PIECE_BYTES];
    if (!t->isolate->resources.mappings)
        return stdio_write(t, fd, data, size);
    size_t done = 0;
    while (done < size) {
        size_t count = MIN(size - done, sizeof piece);
        ssize_t written =
            mappings_copy(t, piece, data + done, count) ? stdio_write(t, fd, piece, count) : -1;
        if (written < 0)
            return done ? (ssize_t)done : -1;
        done += (size_t)written;
    }
    return (ssize_t)done;
}

static int32_t file_write(Thread *t, Handle descriptor, const void *data, int32_t size)
{
    int fd = descriptor_get(handle_get(descriptor));
    if (stdio_is_captured(t, fd))
        return io_status(t, write_captured(t, fd, data, size));
    return io_status(t, socket_write(t, fd, &(struct iovec){(void *)data, (size_t)size}, 1));
}

static int32_t file_pwrite(Thread *t, Handle descriptor, const void *data, int32_t size,
                           int64_t position)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_status(t, SYSTEM_CALL_ONCE(t, pwrite(fd, data, size, position)));
}

static int64_t file_writev(Thread *t, Handle descriptor, const struct iovec *parts, int32_t count)
{
    int fd = descriptor_get(handle_get(descriptor));
    if (!stdio_is_captured(t, fd))
        return io_status(t, socket_write(t, fd, parts, count));

    int64_t total = 0;
    for (int32_t i = 0; i < count; i++) {
        ssize_t written = write_captured(t, fd, parts[i].iov_base, parts[i].iov_len);
        if (written < 0)
            return total ? total : io_status(t, written);
        total += written;
        if ((size_t)written < parts[i].iov_len)
            break;
    }
    return total;
}

static int32_t file_force(Thread *t, Handle descriptor, bool with_metadata)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_status(t, SYSTEM_CALL_ONCE(t, with_metadata ? fsync(fd) : fdatasync(fd)));
}

/* A negative position returns the current one without moving. */
static int64_t file_seek(Thread *t, Handle descriptor, int64_t position)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_status(t, SYSTEM_CALL_ONCE(t, position < 0 ? lseek(fd, 0, SEEK_CUR)
                                                         : lseek(fd, position, SEEK_SET)));
}

static int32_t file_truncate(Thread *t, Handle descriptor, int64_t size)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_status(t, SYSTEM_CALL_ONCE(t, ftruncate(fd, size)));
}

static int64_t file_size(Thread *t, Handle descriptor)
{
    tracking_note_size(t, descriptor_for_kernel(t, descriptor));
    return io_status(t, descriptor_size(t, descriptor_for_kernel(t, descriptor)));
}

/* What cannot tell has nothing available. */
static int32_t file_available(Thread *t, Handle descriptor)
{
    int32_t count = descriptor_available(t, descriptor_for_kernel(t, descriptor));
    return MAX(count, 0);
}

static bool file_is_other(Thread *t, Handle descriptor)
{
    int fd = descriptor_for_kernel(t, descriptor);
    struct stat status;
    return check_io(t, SYSTEM_CALL(t, fstat(fd, &status))) == 0 && !S_ISREG(status.st_mode) &&
           !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode);
}

/* fcntl locks belong to a descriptor table and each isolate has its own, so isolates contend for
 * them as processes do. */
static int set_lock(Thread *t, Handle descriptor, int command, short type, int64_t start,
                    int64_t size)
{
    int fd = descriptor_for_kernel(t, descriptor);
    struct flock lock = {
        .l_type = type,
        .l_whence = SEEK_SET,
        .l_start = start,
        .l_len = size == INT64_MAX ? 0 : size,
    };
    return SYSTEM_CALL_ONCE(t, fcntl(fd, command, &lock));
}

static int32_t file_lock(Thread *t, Handle descriptor, bool waits, int64_t start, int64_t size,
                         bool is_shared)
{
    short type = is_shared ? F_RDLCK : F_WRLCK;
    if (set_lock(t, descriptor, waits ? F_SETLKW : F_SETLK, type, start, size) == 0)
        return LOCK_TAKEN;
    if (errno == EINTR)
        return LOCK_INTERRUPTED;
    if (waits || (errno != EAGAIN && errno != EACCES))
        throw_errno(t, JDK_IO_EXCEPTION);
    return LOCK_REFUSED;
}

static void file_release(Thread *t, Handle descriptor, int64_t start, int64_t size)
{
    check_io(t, set_lock(t, descriptor, F_SETLK, F_UNLCK, start, size));
}

static void file_close_number(Thread *t, int32_t fd)
{
    if (fd >= 0)
        check_io(t, stdio_close(t, fd));
}

static void file_close(Thread *t, Handle descriptor)
{
    file_close_number(t, descriptor_get(handle_get(descriptor)));
}

static void file_pre_close(Thread *t, Handle descriptor)
{
    check_io(t, descriptor_retire(t, descriptor_get(handle_get(descriptor))));
}

static void file_dup(Thread *t, Handle source, Handle target)
{
    int fd = descriptor_get(handle_get(source));
    check_io(t, stdio_dup2(t, fd, descriptor_get(handle_get(target))));
}

/* Returns the alignment that direct I/O needs. */
static int32_t file_set_direct(Thread *t, Handle descriptor)
{
    int fd = descriptor_for_kernel(t, descriptor);
    int flags = fcntl(fd, F_GETFL);
    struct statvfs store;
    if (flags < 0 || fcntl(fd, F_SETFL, flags | O_DIRECT) < 0 ||
        SYSTEM_CALL(t, fstatvfs(fd, &store)) < 0)
        return check_io(t, -1);
    return (int32_t)store.f_frsize;
}

CONSTANT_NATIVE(file_transfers_overlap, true)

static const Native dispatcher_natives[] = {
    NATIVE("read0(LJI)I", file_read),
    NATIVE("pread0(LJIJ)I", file_pread),
    NATIVE("readv0(LJI)J", file_readv),
    NATIVE("write0(LJI)I", file_write),
    NATIVE("pwrite0(LJIJ)I", file_pwrite),
    NATIVE("writev0(LJI)J", file_writev),
    NATIVE("force0(LZ)I", file_force),
    NATIVE("seek0(LJ)J", file_seek),
    NATIVE("truncate0(LJ)I", file_truncate),
    NATIVE("size0(L)J", file_size),
    NATIVE("available0(L)I", file_available),
    NATIVE("isOther0(L)Z", file_is_other),
    NATIVE("lock0(LZJJZ)I", file_lock),
    NATIVE("release0(LJJ)V", file_release),
    NATIVE("close0(L)V", file_close),
    NATIVE("closeIntFD(I)V", file_close_number),
    NATIVE("preClose0(L)V", file_pre_close),
    NATIVE("dup0(LL)V", file_dup),
    NATIVE("setDirect0(L)I", file_set_direct),
    NATIVE("canTransferToFromOverlappedMap0()Z", file_transfers_overlap),
    NATIVE_NOTHING("init()V"),
};

/* A socket may turn out to be a captured stream, as an inherited channel can. */
static const Native socket_natives[] = {
    NATIVE("write0(LJI)I", file_write),
    NATIVE("writev0(LJI)J", file_writev),
};

static const Native datagram_natives[] = {
    NATIVE("dup0(LL)V", file_dup),
};

/* ---- Transfers. After IO_UNSUPPORTED_CASE, Java code copies the bytes itself. ---- */

static int64_t transfer_to(Thread *t, Handle source, int64_t position, int64_t count, Handle target,
                           bool appends)
{
    int from = descriptor_for_kernel(t, source);
    int to = descriptor_get(handle_get(target));
    if (appends || stdio_is_captured(t, to))
        return IO_UNSUPPORTED_CASE;
    WriteKind kind = sockets_begin_write(isolate_sockets(t), to);
    ssize_t sent = SYSTEM_CALL_ONCE(t, sendfile(to, from, &position, count));
    sockets_end_write(isolate_sockets(t), to, kind, NULL, sent);
    return sent < 0 && errno == EINVAL ? IO_UNSUPPORTED_CASE : io_status(t, sent);
}

static int64_t transfer_from(Thread *t, Handle source, Handle target, int64_t position,
                             int64_t count, bool appends)
{
    int from = descriptor_for_kernel(t, source);
    int to = descriptor_get(handle_get(target));
    if (appends || stdio_is_captured(t, to))
        return IO_UNSUPPORTED_CASE;
    ssize_t copied = SYSTEM_CALL_ONCE(t, copy_file_range(from, NULL, to, &position, count, 0));
    /* A filter of system calls may give ENOSYS or EPERM. */
    bool is_refused = copied < 0 && (errno == EINVAL || errno == EXDEV || errno == EOPNOTSUPP ||
                                     errno == ENOSYS || errno == EPERM);
    return is_refused ? IO_UNSUPPORTED_CASE : io_status(t, copied);
}

static const Native transfer_natives[] = {
    NATIVE("transferTo0(LJJLZ)J", transfer_to),
    NATIVE("transferFrom0(LLJJZ)J", transfer_from),
    NATIVE_NOTHING("init0()V"),
};

static int64_t channel_transfer(Thread *t, UNUSED Handle self, Handle source, int64_t position,
                                int64_t count, Handle target)
{
    return transfer_to(t, source, position, count, target, false);
}

CONSTANT_NATIVE(channel_max_transfer, MAX_TRANSFER_BYTES)

static const Native channel_natives[] = {
    NATIVE("transferTo0(LJJL)J", channel_transfer),
    NATIVE("maxDirectTransferSize0()I", channel_max_transfer),
};

/* ---- FileKey ---- */

static bool key_status(Thread *t, Handle descriptor, struct stat *status)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return check_io(t, SYSTEM_CALL(t, fstat(fd, status))) == 0;
}

static void key_fill(Thread *t, Handle descriptor, Handle numbers)
{
    struct stat status;
    if (!key_status(t, descriptor, &status))
        return;
    ARRAY_DATA(handle_get(numbers), uint64_t)[0] = status.st_dev;
    ARRAY_DATA(handle_get(numbers), uint64_t)[1] = status.st_ino;
}

static void key_init(Thread *t, Handle self, Handle descriptor)
{
    struct stat status;
    if (!key_status(t, descriptor, &status))
        return;
    JDK_FIELD(handle_get(self), uint64_t, "st_dev") = status.st_dev;
    JDK_FIELD(handle_get(self), uint64_t, "st_ino") = status.st_ino;
}

static const Native key_natives[] = {
    NATIVE("init(L)V", key_init),
    NATIVE("init(LL)V", key_fill),
    NATIVE_NOTHING("initIDs()V"),
};

const NativeClass file_channel_natives[] = {
    NATIVE_CLASS("sun/nio/ch/FileDispatcherImpl", dispatcher_natives),
    NATIVE_CLASS("sun/nio/ch/UnixFileDispatcherImpl", dispatcher_natives),
    NATIVE_CLASS("sun/nio/ch/UnixDispatcher", dispatcher_natives),
    NATIVE_CLASS("sun/nio/ch/SocketDispatcher", socket_natives),
    NATIVE_CLASS("sun/nio/ch/DatagramDispatcher", datagram_natives),
    NATIVE_CLASS("sun/nio/ch/FileDispatcherImpl", transfer_natives),
    NATIVE_CLASS("sun/nio/ch/FileChannelImpl", channel_natives),
    NATIVE_CLASS("sun/nio/ch/FileKey", key_natives),
    {0},
};
