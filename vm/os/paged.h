/* paged.h: private memory whose contents can be moved to a file while it stays in use.
 *
 * The first `size` bytes of a range are a private mapping of its file, and the rest is anonymous.
 * A page that has been moved out comes back by a page fault, and one that is then written is the
 * process's own again until the next move. Addresses and contents never change. A page is given up
 * only once the disk has it, so a write that fails loses nothing. A read that fails raises SIGBUS;
 * see paged_judge_fault.
 *
 * Only one thread may move memory. It waits for the disk, and shares the host's descriptors. */
#ifndef VM_OS_PAGED_H
#define VM_OS_PAGED_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "os/page_file.h"

/* All zero, apart from start, until it is first moved. */
typedef struct Paged Paged;
struct Paged {
    char *start; /* Aligned to a page. */
    _Atomic size_t size;
    _Atomic bool is_lost; /* Some page could not be read. */
    PageFile file;

    /* The members below are private to paged.c. */
    _Atomic size_t reach; /* A fault below this offset may be due to a move. */
    _Atomic bool is_ever_protected;
    _Atomic bool is_abandoned;
    LIST_ENTRY(Paged) link;
};

/* A move goes a window at a time. For a few milliseconds of each, in which the disk has no part,
 * nobody may write to the range. If stop returns false, the move ends with ECANCELED. With no
 * Writers, the window is protected instead, and a thread that writes to it waits in the fault's
 * handler; such memory must never be the target of a system call. */
typedef struct {
    bool (*stop)(void *context);
    void (*resume)(void *context);
    void *context;
} Writers;

/* Moves the first `size` bytes to the file, and out of the page cache. Returns 0 or an error as in
 * page_file.h; part of the range may then have been moved. */
int paged_move_out(Paged *paged, size_t size, const Writers *writers);

/* Makes the whole range anonymous again, and closes its file. */
int paged_move_in(Paged *paged, const Writers *writers);

/* For a range that is lost: closes its file, and makes every touch of it count as a failed read. */
void paged_abandon(Paged *paged);

/* Whether any of it has been in a file since it was last closed. */
static inline bool paged_was_moved(const Paged *paged)
{
    return paged->reach != 0;
}

/* Call just before the range is unmapped, on a thread that shares the host's descriptors. */
void paged_close(Paged *paged);

/* Drops the cached pages that are not in use: those read ahead in vain, or since copied. */
void paged_drop_cache(const Paged *paged);

/* How much of any private mapping of a file has been copied on writing. */
size_t paged_copied_bytes(const void *start, size_t size);

/* Any thread may call the rest. */

/* How long the disk has been taking the window that is being written, or 0 if none is. */
int64_t paged_writing_for_ns(void);

/* Starts to read a part, as far as it lies in the file. */
void paged_read_ahead(const Paged *paged, size_t offset, size_t size);

/* Whether a fault reads the pages around it too. A move out turns this off. */
void paged_read_around(const Paged *paged);

/* Zeroes the file's part of the range from an offset on, and makes that anonymous if it can.
 * For a writer, while no other runs. */
void paged_cut(Paged *paged, size_t offset);

typedef enum {
    PAGED_NOT_OURS,
    PAGED_RETRY, /* The thread has waited for a move, and may repeat its access. */
    PAGED_LOST,  /* It cannot go on; see rescue.h. */
} PagedFault;

/* For the handler of SIGSEGV and SIGBUS. */
PagedFault paged_judge_fault(const void *address, bool is_bus_error);

#endif
