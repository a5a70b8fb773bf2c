#include "admin/support/machine.h"

#include "base/kernel_file.h"

#include <stdio.h>
#include <stdlib.h>

int64_t machine_count_threads(void)
{
    KernelFile status;
    kernel_file_read(&status, "/proc/self", "status");
    return kernel_file_number(&status, "\nThreads:");
}

/* jemalloc's control function, which a build with sanitizers lacks. Below, 4096 is
 * MALLCTL_ARENAS_ALL. */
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

Footprint machine_footprint(pid_t process)
{
    char folder[32];
    KernelFile rollup;
    snprintf(folder, sizeof folder, "/proc/%d", process);
    kernel_file_read(&rollup, folder, "smaps_rollup");
    int64_t private_kib = kernel_file_number(&rollup, "\nPss_Anon:");
    return (Footprint){(kernel_file_number(&rollup, "\nPss:") - private_kib) << 10,
                       private_kib << 10};
}
