/* primer.h: has the cache file written for a JDK other than the server's.
 *
 * A cell may only read the folder of those files, since the programs in it could leave one that
 * harms others. So a process that runs no program writes it. */
#ifndef ADMIN_CELLS_PRIMER_H
#define ADMIN_CELLS_PRIMER_H

#include "admin/support/data_dir.h"

/* The word after the executable's name, with which the server starts that process. */
#define PRIMER_COMMAND "prime-cache"

/* Waits for that process. If it fails, cells only take longer to start. */
void primer_run(const DataDir *dir, const char *jdk_dir);

/* Its main function. */
int primer_main(const char *jdk_dir, const char *cache_dir);

#endif
