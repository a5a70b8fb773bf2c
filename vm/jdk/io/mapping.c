/* mapping.c: mapped files. */
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "jdk/io/system.h"
#include "runtime/resources/mappings.h"

/* Constants of FileChannelImpl. */
enum { MODE_READ_ONLY, MODE_READ_WRITE, MODE_PRIVATE };

static void *file_map(Thread *t, Handle descriptor, int32_t mode, int64_t position, int64_t size,
                      bool is_sync)
{
    int fd = descriptor_for_kernel(t, descriptor);
    int protection = mode == MODE_READ_ONLY ? PROT_READ : PROT_READ | PROT_WRITE;
    int flags = is_sync                ? MAP_SHARED_VALIDATE | MAP_SYNC
                : mode == MODE_PRIVATE ? MAP_PRIVATE
                                       : MAP_SHARED;
    void *address = SYSTEM_CALL_ONCE(t, mmap(NULL, size, protection, flags, fd, position));
    if (address != MAP_FAILED) {
        void *moved = mappings_add(t, address, size, mode != MODE_READ_ONLY, mode == MODE_PRIVATE);
        if (moved)
            return moved;
        munmap(address, size);
        errno = ENOMEM;
    }
    if (errno == ENOMEM)
        exception_throw(t, JDK_OUT_OF_MEMORY_ERROR, "Map failed");
    else
        throw_errno(t, JDK_IO_EXCEPTION);
    return NULL;
}

static void *channel_map(Thread *t, Handle self, int32_t mode, int64_t position, int64_t size,
                         bool is_sync)
{
    Handle descriptor = handle_new(t, JDK_GET_REF(t, handle_get(self), "fd"));
    return file_map(t, descriptor, mode, position, size, is_sync);
}

static int32_t channel_unmap(Thread *t, void *address, int64_t size)
{
    int error = mappings_remove(t, address, size);
    errno = error;
    return check_io(t, error ? -1 : 0);
}

static int64_t channel_page_size(void)
{
    return sysconf(_SC_PAGESIZE);
}

static const Native channel_natives[] = {
    NATIVE("map0(IJJZ)J", channel_map),
    NATIVE("unmap0(JJ)I", channel_unmap),
    NATIVE("initIDs()J", channel_page_size),
};

static const Native dispatcher_natives[] = {
    NATIVE("map0(LIJJZ)J", file_map),
    NATIVE("unmap0(JJ)I", channel_unmap),
    NATIVE("allocationGranularity0()J", channel_page_size),
};

static bool memory_is_loaded(Thread *t, char *address, int64_t size, UNUSED int64_t page_count)
{
    unsigned char resident[4096];
    int64_t page = channel_page_size();
    int64_t step = page * (int64_t)sizeof resident;
    for (int64_t done = 0; done < size; done += step) {
        int64_t length = MIN(size - done, step);
        if (check_io(t, mincore(address + done, length, resident)) < 0)
            return false;
        for (int64_t i = 0; i * page < length; i++) {
            if (!(resident[i] & 1))
                return false;
        }
    }
    return true;
}

static void memory_load(Thread *t, void *address, int64_t size)
{
    if (SYSTEM_CALL(t, madvise(address, size, MADV_WILLNEED)) < 0)
        throw_errno_with(t, JDK_IO_EXCEPTION, "madvise with advise MADV_WILLNEED failed");
}

static void memory_unload(Thread *t, void *address, int64_t size)
{
    if (SYSTEM_CALL(t, madvise(address, size, MADV_DONTNEED)) < 0)
        throw_errno_with(t, JDK_IO_EXCEPTION, "madvise with advise MADV_DONTNEED failed");
}

static void memory_force(Thread *t, UNUSED Handle descriptor, void *address, int64_t size)
{
    if (SYSTEM_CALL(t, msync(address, size, MS_SYNC)) < 0)
        throw_errno_with(t, JDK_IO_EXCEPTION, "msync with parameter MS_SYNC failed");
}

static const Native memory_natives[] = {
    NATIVE("isLoaded0(JJJ)Z", memory_is_loaded), NATIVE("load0(JJ)V", memory_load),
    NATIVE("unload0(JJ)V", memory_unload),       NATIVE("force0(LJJ)V", memory_force),
    NATIVE_NOTHING("registerNatives()V"),
};

const NativeClass mapping_natives[] = {
    NATIVE_CLASS("sun/nio/ch/FileChannelImpl", channel_natives),
    NATIVE_CLASS("sun/nio/ch/UnixFileDispatcherImpl", dispatcher_natives),
    NATIVE_CLASS("java/nio/MappedMemoryUtils", memory_natives),
    {0},
};
