#include "base/truncation.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NO_FLAGS = -1, X32_BIT = 0x40000000, MAX_STEPS_OF_RULE = 10 };

typedef struct {
    uint32_t architecture;
    uint32_t number;
    int flags_argument; /* With NO_FLAGS the call is always refused. */
    int error;
} Rule;

/* Any program can also make i386 system calls, which have other numbers. x32 calls have the numbers
 * of x86-64 with X32_BIT set. */
static const Rule rules[] = {
    {AUDIT_ARCH_X86_64, SYS_truncate, NO_FLAGS, EACCES},
    {AUDIT_ARCH_X86_64, SYS_open, 1, EACCES},
    {AUDIT_ARCH_X86_64, SYS_openat, 2, EACCES},
    {AUDIT_ARCH_X86_64, SYS_open_by_handle_at, 2, EACCES},
    {AUDIT_ARCH_X86_64, SYS_openat2, NO_FLAGS, ENOSYS},
    {AUDIT_ARCH_X86_64, SYS_io_uring_setup, NO_FLAGS, ENOSYS},
    {AUDIT_ARCH_I386, 92 /* truncate */, NO_FLAGS, EACCES},
    {AUDIT_ARCH_I386, 193 /* truncate64 */, NO_FLAGS, EACCES},
    {AUDIT_ARCH_I386, 5 /* open */, 1, EACCES},
    {AUDIT_ARCH_I386, 295 /* openat */, 2, EACCES},
    {AUDIT_ARCH_I386, 342 /* open_by_handle_at */, 2, EACCES},
    {AUDIT_ARCH_I386, SYS_openat2, NO_FLAGS, ENOSYS},
    {AUDIT_ARCH_I386, SYS_io_uring_setup, NO_FLAGS, ENOSYS},
};

enum { RULE_COUNT = sizeof rules / sizeof *rules };

typedef struct {
    struct sock_filter steps[RULE_COUNT * MAX_STEPS_OF_RULE + 1];
    unsigned short count;
} Filter;

static void add(Filter *filter, uint16_t code, uint32_t operand)
{
    filter->steps[filter->count++] = (struct sock_filter)BPF_STMT(code, operand);
}

static void add_test(Filter *filter, uint32_t value, uint8_t skipped_if_so, uint8_t skipped_if_not)
{
    filter->steps[filter->count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value,
                                                                  skipped_if_so, skipped_if_not);
}

/* O_TRUNC works in every access mode, even the fourth, which neither reads nor writes. */
static void add_rule(Filter *filter, const Rule *rule)
{
    uint8_t flag_steps = rule->flags_argument == NO_FLAGS ? 0 : 4;
    add(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch));
    add_test(filter, rule->architecture, 0, 4 + flag_steps);
    add(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    add(filter, BPF_ALU | BPF_AND | BPF_K, ~(uint32_t)X32_BIT);
    add_test(filter, rule->number, 0, 1 + flag_steps);
    if (flag_steps) {
        add(filter, BPF_LD | BPF_W | BPF_ABS,
            offsetof(struct seccomp_data, args) + (size_t)rule->flags_argument * sizeof(uint64_t));
        add(filter, BPF_ALU | BPF_AND | BPF_K, O_TRUNC | O_ACCMODE);
        add_test(filter, O_TRUNC | O_RDONLY, 1, 0);
        add_test(filter, O_TRUNC | O_ACCMODE, 0, 1);
    }
    add(filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (uint32_t)rule->error);
}

int truncation_restrict(bool keeps_openat2)
{
    Filter filter = {0};
    for (const Rule *rule = rules; rule < rules + RULE_COUNT; rule++) {
        if (!keeps_openat2 || rule->number != SYS_openat2)
            add_rule(&filter, rule);
    }
    add(&filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

    /* Without the flag, kernels before 5.16 turn off speculation for whoever has a filter. */
    struct sock_fprog program = {filter.count, filter.steps};
    long result =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
    return result < 0 ? errno : 0;
}
