/* shared_memory.h: memory that another process can map through a descriptor. Its size is fixed, so
 * neither can make the other's accesses fault. Both functions set errno if they return NULL. */
#ifndef BASE_SHARED_MEMORY_H
#define BASE_SHARED_MEMORY_H

#include <stddef.h>

/* The memory is zero. The caller closes *fd, and unmaps the result. */
void *shared_memory_new(const char *name, size_t size, int *fd);

void *shared_memory_map(int fd, size_t size);

#endif
