/* allowance.h: how much of the machine this process may use. Any thread may call.
 *
 * The first call reads the limits, and must come from a thread of the host. After it only
 * allowance_refresh opens a file. */
#ifndef VM_OS_ALLOWANCE_H
#define VM_OS_ALLOWANCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The machine's memory, or the cgroup's limit or what `ulimit -v` leaves, if that is less. */
uint64_t allowance_memory_bytes(void);

/* The number of processors that the calling thread may run on, or the cgroup's quota, rounded up,
 * if that is less. */
int32_t allowance_processors(void);

/* Whether private memory counts against a limit as soon as it is writable, touched or not. */
bool allowance_charges_commit(void);

/* Whether `ulimit -v` is set. */
bool allowance_limits_addresses(void);

/* How much address space to reserve for something that could do with less. That is wanted, halved
 * as often as it takes to be a small share of `ulimit -v`, so a power of two stays one. */
size_t allowance_reservation(size_t wanted);

/* Reads the limits again, since a container can be resized. For threads of the host. */
void allowance_refresh(void);

typedef struct {
    char text[192];
} Cause;

/* What strerror says, and the limits in force that can lead to that error. */
Cause allowance_cause(int error);

#endif
