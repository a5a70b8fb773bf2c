/* cpu.h: which instructions this processor has beyond SSE2. Any thread may ask. */
#ifndef VM_JDK_LEAVES_X86_64_CPU_H
#define VM_JDK_LEAVES_X86_64_CPU_H

#include <stdbool.h>

bool cpu_has_avx2(void);
bool cpu_has_crc32c(void);

/* Each of these implies SSE4.1. */
bool cpu_has_aes(void);
bool cpu_has_carryless_multiply(void);
bool cpu_has_sha(void);

#endif
