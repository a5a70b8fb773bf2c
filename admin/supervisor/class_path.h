/* class_path.h: the jars and folders that a run has, as the disk is when it is launched.
 *
 * The class library opens an entry only when a search gets that far, so it cannot say which ones a
 * run had. This follows the same rules, while the isolate starts. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_CLASS_PATH_H
#define ADMIN_SUPERVISOR_CLASS_PATH_H

#include "admin/store/store.h"

/* Queues them as rows of the table class_path. Returns how many, or ATOLL_NEVER if there are too
 * many or memory has run out. spec is as launch_start has left it. Waits for the disk. */
int64_t class_path_record(Store *store, const json_t *spec, const AtollCodePaths *paths,
                          const DataDir *dir, const RunRow *row);

#endif
