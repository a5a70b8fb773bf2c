/* class_path.h: finds the jars and folders that a run has, as Java will, and stores them. */
#ifndef ADMIN_SUPERVISOR_CLASS_PATH_H
#define ADMIN_SUPERVISOR_CLASS_PATH_H

#include "admin/store/store.h"
#include "admin/support/data_dir.h"

/* How an entry came to be there. The API names the first four; the others are not stored. */
#define FROM_CLASS_PATH "classpath"
#define FROM_MODULE_PATH "module_path"
#define FROM_MANIFEST "manifest"
#define FROM_NESTING "nested"
#define FROM_AGENT "agent"
#define FROM_SOURCE_FILE "source_file"

/* For a spec whose artifacts have been replaced by their paths. Returns a list of objects with the
 * real `path` and the `origin` of each entry that is not nested, and `is_matched` if a wildcard has
 * led to it; NULL if there are too many, a path is not UTF-8, or memory runs out. Unless store is
 * NULL, also queues their rows, and sets *rows to how many there are or to ATOLL_NEVER. Any thread
 * may call. Waits for the disk. */
json_t *class_path_resolve(Store *store, json_t *spec, const DataDir *dir, const RunRow *row,
                           int64_t *rows);

#endif
