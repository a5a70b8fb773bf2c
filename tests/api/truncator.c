/* truncator FILE: tries each way to empty a file without opening it for writing. */
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a process of its own, which a kernel without the calls of i386 kills. */
static void call_as_i386(long number, const char *path, long argument)
{
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    char *low = mmap(NULL, PATH_MAX, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    snprintf(low, PATH_MAX, "%s", path);
    __asm__ volatile("int $0x80" : "+a"(number) : "b"(low), "c"(argument) : "memory");
    _exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    enum { I386_OPEN = 5, I386_TRUNCATE = 92 };
    if (argc != 2)
        return EXIT_FAILURE;
    const char *path = argv[1];
    syscall(SYS_truncate, path, 0L);
    const long modes[] = {O_RDONLY, O_ACCMODE};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        long flags = modes[i] | O_TRUNC;
        struct open_how how = {.flags = (unsigned long)flags};
        syscall(SYS_open, path, flags);
        syscall(SYS_openat, AT_FDCWD, path, flags);
        syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
        call_as_i386(I386_OPEN, path, flags);
    }
    call_as_i386(I386_TRUNCATE, path, 0);
    return EXIT_SUCCESS;
}
