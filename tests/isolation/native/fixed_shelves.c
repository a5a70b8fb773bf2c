/* Under ThreadSanitizer, shelves go through every step of a move but keep their pages. A thread
 * that writes to a protected page may be inside the sanitizer, whose locks it would hold while it
 * waits, and the move needs those. What a move reads of a shelf races by design, and is ignored.
 * The linker's --wrap gives these names. */
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
__typeof__(mprotect) __real_mprotect, __wrap_mprotect;
__typeof__(mremap) __real_mremap, __wrap_mremap;
__typeof__(pwrite) __real_pwrite, __wrap_pwrite;
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);

static _Thread_local bool is_replacing;

static bool is_hibernator(void)
{
    char name[16] = "";
    pthread_getname_np(pthread_self(), name, sizeof name);
    return strcmp(name, "atoll-hibernate") == 0;
}

static void set_replacing(bool value)
{
    is_replacing = value;
    (value ? AnnotateIgnoreReadsBegin : AnnotateIgnoreReadsEnd)(__FILE__, __LINE__);
}

int __wrap_mprotect(void *address, size_t size, int protection)
{
    if (!is_replacing && (protection != PROT_READ || !is_hibernator()))
        return __real_mprotect(address, size, protection);
    set_replacing(!is_replacing);
    return 0;
}

void *__wrap_mremap(void *address, size_t old_size, size_t new_size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *place = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    if (!is_replacing)
        return __real_mremap(address, old_size, new_size, flags, place);
    set_replacing(false);
    munmap(address, old_size);
    return place;
}

ssize_t __wrap_pwrite(int fd, const void *data, size_t size, off_t offset)
{
    if (!is_hibernator())
        return __real_pwrite(fd, data, size, offset);
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    ssize_t count = __real_pwrite(fd, data, size, offset);
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    return count;
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
