#include "admin/support/machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The start of a file that the kernel makes up; empty if there is no such file. */
typedef struct {
    char text[8192];
} KernelFile;

static void read_file(KernelFile *file, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd >= 0 ? read(fd, file->text, sizeof file->text - 1) : 0;
    file->text[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static int64_t number_after(const KernelFile *file, const char *label)
{
    const char *at = strstr(file->text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

int64_t machine_count_threads(void)
{
    KernelFile status;
    read_file(&status, "/proc/self/status");
    return number_after(&status, "\nThreads:");
}

/* jemalloc's, which a build with sanitizers lacks. 4096 is MALLCTL_ARENAS_ALL. */
__attribute__((weak)) int mallctl(const char *name, void *old, size_t *old_size, void *value,
                                  size_t size);

void machine_trim_malloc(void)
{
    if (mallctl)
        mallctl("arena.4096.purge", NULL, NULL, NULL, 0);
}

int64_t machine_count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    int64_t count = 0;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;)
        count++;
    free(line);
    fclose(maps);
    return count;
}

Footprint machine_footprint(void)
{
    KernelFile rollup;
    read_file(&rollup, "/proc/self/smaps_rollup");
    int64_t private_kib = number_after(&rollup, "\nPss_Anon:");
    return (Footprint){(number_after(&rollup, "\nPss:") - private_kib) << 10, private_kib << 10};
}
