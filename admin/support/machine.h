/* machine.h: how much of the machine this process uses. Any thread may call. A figure that the
 * kernel does not give is 0. */
#ifndef ADMIN_SUPPORT_MACHINE_H
#define ADMIN_SUPPORT_MACHINE_H

#include <stdint.h>
#include <sys/types.h>

/* Reads a counter, and so takes the same few microseconds in a process of any size. */
int64_t machine_count_threads(void);

/* Has malloc return its free pages to the system. */
void machine_trim_malloc(void);

/* The next two walk every mapping, and must stay off the event loop. */

int64_t machine_count_mappings(void);

/* The proportional set size. */
typedef struct {
    int64_t shared_bytes; /* Files, the method area and heap images. */
    int64_t private_bytes;
} Footprint;

Footprint machine_footprint(pid_t process);

#endif
