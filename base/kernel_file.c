#include "base/kernel_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void kernel_file_read(KernelFile *file, const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd >= 0 ? read(fd, file->text, sizeof file->text - 1) : 0;
    file->text[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

int64_t kernel_file_number(const KernelFile *file, const char *label)
{
    const char *at = strstr(file->text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

int64_t kernel_tick_ns(void)
{
    const int64_t ns_per_second = 1000000000;
    return ns_per_second / sysconf(_SC_CLK_TCK);
}
