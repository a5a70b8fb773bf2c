/* cpu.h: adds to jdk/leaves/cpu.h what only x86-64 has. On x86-64, the tests for AES, carry-less
 * multiplication and SHA each imply SSE4.1. */
#ifndef VM_JDK_LEAVES_X86_64_CPU_H
#define VM_JDK_LEAVES_X86_64_CPU_H

#include "jdk/leaves/cpu.h"

bool cpu_has_avx2(void);

#endif
