/* kernel_file.h: figures from the files that the kernel makes up, under /proc and /sys. */
#ifndef BASE_KERNEL_FILE_H
#define BASE_KERNEL_FILE_H

#include <stdint.h>

/* The start of such a file; empty if it cannot be read. */
typedef struct {
    char text[8192];
} KernelFile;

void kernel_file_read(KernelFile *file, const char *folder, const char *name);

/* The number that follows label, which is empty for the start of the file. 0 if there is none. */
int64_t kernel_file_number(const KernelFile *file, const char *label);

/* The unit of the times in those files. */
int64_t kernel_tick_ns(void);

#endif
