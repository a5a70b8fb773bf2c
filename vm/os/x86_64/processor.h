/* processor.h: os/processor.h for x86-64. */
#ifndef VM_OS_X86_64_PROCESSOR_H
#define VM_OS_X86_64_PROCESSOR_H

#include <stdint.h>

#define PROCESSOR_JAVA_NAME "amd64"
#define PROCESSOR_DEBIAN_NAME "amd64"
#define PROCESSOR_TRIPLET "x86_64-linux-gnu"
#define PROCESSOR_ELF_MACHINE EM_X86_64

static inline void processor_relax(void)
{
    __builtin_ia32_pause();
}

static inline uint64_t processor_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* Here every load acquires and every store releases. */

static inline void processor_acquire(void)
{
}

static inline void processor_release(void)
{
}

#endif
