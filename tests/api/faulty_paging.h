/* faulty_paging.h: how a test steers faulty_paging.c, a library that it preloads into the server.
 */
#ifndef TESTS_API_FAULTY_PAGING_H
#define TESTS_API_FAULTY_PAGING_H

#include <stdbool.h>
#include <stdint.h>

/* The name of a file that both processes map, and of the variable that has its path. */
#define FAULTY_PAGING_FILE "PAGING_FAULTS"

enum { PAGING_HANGS = -1 };

/* These concern only paging files. One whose mode is 0 can be neither written nor resized, so it
 * stays empty once a test has truncated it. */
typedef struct {
    _Atomic int write_error; /* 0, an errno value or PAGING_HANGS. */
    _Atomic int sync_error;
    _Atomic bool is_full; /* The disk reports no free space. */
    _Atomic uint32_t calls_in_progress;
    _Atomic uint32_t calls_hanging;
} PagingFaults;

#endif
