/* artifacts.h: the uploaded jars that a program is made of.
 *
 * A program runs from hard links in artifacts/.PROGRAM_ID/, which no upload or deletion touches.
 * Each run renews the links. A link whose artifact has been deleted stays, so the program can still
 * be restarted. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_ARTIFACTS_H
#define ADMIN_SUPERVISOR_ARTIFACTS_H

#include "admin/support/data_dir.h"

#include <jansson.h>

/* The NAME of artifact:NAME, or NULL for any other path or none. */
const char *artifact_name(const char *path);

/* Where an upload lies. */
Path artifact_path(const DataDir *dir, const char *name);

Path artifacts_kept_folder(const DataDir *dir, int64_t program_id);
Path artifact_kept_path(const DataDir *dir, int64_t program_id, const char *name);

/* Whether the artifact is uploaded, or that program still has a link to it. program_id is 0 for a
 * new program. Waits for the disk. */
bool artifact_is_available(const DataDir *dir, int64_t program_id, const char *name);

/* Updates the program's links to be those that spec needs, and leaves those of `other`, a spec
 * or NULL. A run that is alive reads its own copies (code.h). Waits for the disk. */
bool artifacts_keep(const DataDir *dir, int64_t program_id, const json_t *spec, const json_t *other,
                    AtollError *error);

/* Rewrites a class's source from the program's own link to the upload's path, so that runs can be
 * compared. Returns source, which may be NULL, or the text of buffer. */
const char *artifact_source(const char *source, int64_t program_id, Path *buffer);

#endif
