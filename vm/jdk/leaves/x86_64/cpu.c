/* Asks glibc, which has already run CPUID, a slow instruction under a hypervisor. glibc also knows
 * which registers the kernel saves, and lets GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 turn a feature
 * off. */
#include "jdk/leaves/x86_64/cpu.h"

#include <sys/platform/x86.h>

bool cpu_has_avx2(void)
{
    return CPU_FEATURE_ACTIVE(AVX2);
}

bool cpu_has_crc32c(void)
{
    return CPU_FEATURE_ACTIVE(SSE4_2);
}

bool cpu_has_aes(void)
{
    return CPU_FEATURE_ACTIVE(AES) && CPU_FEATURE_ACTIVE(SSE4_1);
}

bool cpu_has_carryless_multiply(void)
{
    return CPU_FEATURE_ACTIVE(PCLMULQDQ) && CPU_FEATURE_ACTIVE(SSE4_1);
}

bool cpu_has_sha(void)
{
    return CPU_FEATURE_ACTIVE(SHA) && CPU_FEATURE_ACTIVE(SSE4_1);
}
