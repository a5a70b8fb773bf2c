/* code.h: which code a run has, so that a change can be told and an earlier version run again.
 *
 * A row's `code` is a JSON object. Its `items` are the jars, folders and source file, each with its
 * real `path`, its `stamp` (code_store.h) and its `origin`, as class_path.h finds them. If it
 * `is_pinned`, the run is to have exactly that code, whatever is on the disk; `rejected` then has
 * the `spec` and `items` of the version that was rolled back. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_CODE_H
#define ADMIN_SUPERVISOR_CODE_H

#include "admin/store/table.h"
#include "admin/support/data_dir.h"

/* These four take NULL, for code that is not known. */
bool code_is_same(const char *code, const char *other);
bool code_is_pinned(const char *code);
char *code_pin(const char *code, const RunRow *rejected); /* For free. */

/* The code that was rolled back in favour of this, if it had this spec; or NULL. For free. */
char *code_rejected(const char *code, const json_t *spec);

/* The rest wait for the disk. */

/* Describes what class_path_resolve has found, and keeps copies of it. lender is as for
 * code_store_add. For free; may be NULL. */
char *code_keep(const DataDir *dir, const RunRow *row, const json_t *found, const char *lender);

/* Rewrites a spec's jar and class path to those of pinned code, and puts back the program's links
 * to the artifacts among them. */
bool code_restore(const DataDir *dir, const RunRow *row, const char *code, json_t *spec);

/* The copies to read from: an object for AtollFiles.copies. */
json_t *code_copies(const DataDir *dir, const RunRow *row, const char *code, bool with_folders);

/* Removes the program's copies that neither code nor any in the list `others` has. */
void code_prune(const DataDir *dir, const RunRow *row, const char *code, const json_t *others);

/* Whether a new run of the row's spec would have other bytes than `code`. */
bool code_has_changed(const DataDir *dir, const RunRow *row, const char *code);

#endif
