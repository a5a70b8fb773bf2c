/* cpu.h: which of the optional routines this processor has instructions for. Any thread may ask. */
#ifndef VM_JDK_LEAVES_CPU_H
#define VM_JDK_LEAVES_CPU_H

#include <stdbool.h>

bool cpu_has_crc32c(void);
bool cpu_has_aes(void);
bool cpu_has_carryless_multiply(void);
bool cpu_has_sha(void);

#endif
