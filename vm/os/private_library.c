#include "os/private_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/thread-self/fd/"

enum { SERIAL_BITS = 64, COPY_STEP = 1 << 30 };

/* A memory file with the same contents, or -1. */
static int copy_file(const char *path)
{
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return -1;
    int to = memfd_create("jni-library", MFD_CLOEXEC);
    ssize_t count = to < 0 ? -1 : 1;
    while (count > 0 || (to >= 0 && count < 0 && errno == EINTR))
        count = sendfile(to, from, NULL, COPY_STEP);
    int error = errno;
    close(from);
    if (count < 0 && to >= 0)
        close(to);
    errno = error;
    return count < 0 ? -1 : to;
}

/* Whether the library may start threads or install handlers. Searches the whole file for the names
 * of such functions; a false match only keeps the library loaded. */
static bool may_run_by_itself(int fd)
{
    static const char *const imports[] = {"pthread_create", "pthread_key_create", "thrd_create",
                                          "_M_start_thread", "sigaction"};
    size_t size = lseek(fd, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return true;
    bool found = false;
    for (size_t i = 0; i < sizeof imports / sizeof *imports; i++)
        found = found || memmem(bytes, size, imports[i], strlen(imports[i]));
    munmap(bytes, size);
    return found;
}

/* dlopen answers a name that it has seen with the library that it loaded then, and descriptor
 * numbers recur. So each path is made unique by a serial number, spelled in binary as "./" and "/",
 * which do not change where the path leads. */
static void *open_descriptor(int fd)
{
    static _Atomic uint64_t next_serial;
    char path[sizeof DESCRIPTORS + SERIAL_BITS * sizeof "./" + sizeof "2147483647"];
    char *end = stpcpy(path, DESCRIPTORS);
    for (uint64_t serial = next_serial++; serial; serial >>= 1)
        end = stpcpy(end, serial & 1 ? "./" : "/");
    sprintf(end, "%d", fd);
    return dlopen(path, RTLD_LAZY);
}

PrivateLibrary private_library_open(const char *path)
{
    PrivateLibrary library = {0};
    int fd = copy_file(path);
    if (fd < 0) {
        snprintf(library.error, sizeof library.error, "%s: %s", path, strerror(errno));
        return library;
    }
    library.must_stay = may_run_by_itself(fd);
    library.handle = open_descriptor(fd);
    if (!library.handle) {
        /* The copy cannot find dependencies through $ORIGIN. Opening the original loads them, after
         * which the copy can use them. If that fails too, its message names the real file. */
        void *original = dlopen(path, RTLD_LAZY);
        library.handle = original ? open_descriptor(fd) : NULL;
        if (!library.handle)
            snprintf(library.error, sizeof library.error, "%s", dlerror());
        if (original && !library.must_stay)
            dlclose(original);
    }
    close(fd);
    return library;
}
