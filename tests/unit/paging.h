/* paging.h: what the tests of memory that moves to disk share. */
#ifndef TESTS_UNIT_PAGING_H
#define TESTS_UNIT_PAGING_H

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/paged.h"
#include "os/rescue.h"

enum { PAGE = 4096, MIB = 1 << 20 };

static char paging_folder[] = "/tmp/atoll-paging-XXXXXX";

static inline void judge_fault(int number, siginfo_t *info, __attribute__((unused)) void *context)
{
    PagedFault fault = paged_judge_fault(info->si_addr, number == SIGBUS);
    if (fault == PAGED_LOST)
        rescue_escape();
    if (fault != PAGED_RETRY)
        abort();
}

static inline void begin_paging(void)
{
    cr_assert(mkdtemp(paging_folder));
    cr_assert_eq(page_files_init(paging_folder), 0);
    page_files_set_limit(UINT64_MAX);
    struct sigaction action = {.sa_sigaction = judge_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}

static inline void end_paging(void)
{
    rmdir(paging_folder);
}

static inline bool is_filled_with(const char *start, size_t size, char byte)
{
    return !size || (*start == byte && memcmp(start, start + 1, size - 1) == 0);
}

#endif
