/* sparse.h: ranges of private memory that are far larger than what gets used of them.
 *
 * A range reads as zero, and never gets huge pages by default, which would make each touched byte
 * cost 2 MiB. A part must be committed before it is written. Usually the kernel charges for memory
 * only once it is touched; all of a range is then writable from the start, so that it stays one
 * mapping, and committing costs nothing. Under strict overcommit or `ulimit -d` the kernel charges
 * for whatever is writable, so only the committed parts are made writable, and committing can be
 * refused.
 *
 * Any thread may call. A function that fails sets errno; see allowance_cause. */
#ifndef VM_OS_SPARSE_H
#define VM_OS_SPARSE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *start; /* NULL unless it is mapped. */
    size_t size;
    bool is_charged;
} Sparse;

bool sparse_map(Sparse *range, size_t size);
void sparse_unmap(Sparse *range);

/* Commits every page that the part touches, whether or not it has been before. Committing a table
 * contiguously from one end takes the fewest mappings. */
bool sparse_commit(const Sparse *range, const void *part, size_t size);

/* Whether size more bytes could be committed at this moment. */
bool sparse_has_room(const Sparse *range, size_t size);

/* Gives up the whole pages of the part, and their contents. Does nothing unless is_charged is
 * set. */
void sparse_decommit(const Sparse *range, void *part, size_t size);

/* Zeroes the whole pages of the part, and gives them back. What was committed stays so. */
void sparse_clear(const Sparse *range, void *part, size_t size);

/* Keeps huge pages out of the process's zeroed globals too, since the largest are sparse tables. */
void sparse_advise_globals(void);

#endif
