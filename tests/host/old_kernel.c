/* Preloaded, it makes MAP_STACK mean nothing, as before Linux 6.7. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *mmap(void *place, size_t size, int protection, int flags, int fd, off_t offset)
{
    return (void *)syscall(SYS_mmap, place, size, protection, flags & ~MAP_STACK, fd, offset);
}
