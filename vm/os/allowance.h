/* allowance.h: how much of the machine this process may use. Any thread may call.
 *
 * The first call reads the cgroup's limits, and must come from a thread of the host. After it only
 * allowance_refresh opens a file. */
#ifndef VM_OS_ALLOWANCE_H
#define VM_OS_ALLOWANCE_H

#include <stdint.h>

/* The machine's memory, or the cgroup's limit if that is less. */
uint64_t allowance_memory_bytes(void);

/* Those that the calling thread may run on, or the cgroup's quota, rounded up, if that is less. */
int32_t allowance_processors(void);

/* Reads the cgroup's limits again, since a container can be resized. For threads of the host. */
void allowance_refresh(void);

#endif
