/* directory.h: reading the names in a directory.
 *
 * A DIR cannot be freed without closing its descriptor. The ledger is released on a host thread,
 * where the same number is some other file. So a Directory is plain memory on the ledger. All
 * functions may collect. */
#ifndef VM_JDK_IO_DIRECTORY_H
#define VM_JDK_IO_DIRECTORY_H

#include "jdk/io/system.h"

typedef struct Directory Directory;

/* Both fail with NULL and errno. directory_open resolves the path itself (see path.h). On success,
 * directory_adopt takes ownership of fd. */
Directory *directory_open(Thread *t, const char *path);
Directory *directory_adopt(Thread *t, int fd);

/* The next name, which lasts until the next call; or NULL, with errno zero at the end. */
const char *directory_next(Thread *t, Directory *directory);

/* Returns 0 or -1. */
int directory_close(Thread *t, Directory *directory);

#endif
