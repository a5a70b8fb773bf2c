/* code_store.h: a program's copies of its code, in artifacts/.PROGRAM_ID/.code/.
 *
 * A copy is named by the stamp of its original, which changes whenever that is written. Programs
 * with the same jar share one copy, through hard links. Of a folder only the class files count,
 * since the rest may be data, and they are kept in one file. Any thread may call, one at a time for
 * each program. All wait for the disk. */
#ifndef ADMIN_SUPERVISOR_CODE_STORE_H
#define ADMIN_SUPERVISOR_CODE_STORE_H

#include "admin/support/data_dir.h"

#include <jansson.h>

typedef struct {
    const DataDir *dir;
    int64_t program_id;
} CodeStore;

typedef enum {
    CODE_JAR, /* It is copied only if it is one. */
    CODE_SOURCE,
    CODE_ARTIFACT, /* Never written to, so a link will do. */
    CODE_FOLDER,
} CodeKind;

typedef struct {
    char text[96];
} CodeStamp;

/* Empty if path is not of that kind, or is a folder with no class file or too many files. */
CodeStamp code_stamp(const CodeStore *store, const char *path, CodeKind kind);

Path code_store_folder(const CodeStore *store);

/* Makes the copy unless it is there, or is in the folder `lender`, which may be NULL. If that
 * fails, the program does without. */
void code_store_add(const CodeStore *store, const char *path, CodeKind kind, const char *stamp,
                    const char *lender);

/* Where the copy can be read, which for a folder means that it is unpacked. False if there is none.
 */
bool code_store_find(const CodeStore *store, const char *stamp, bool is_folder, Path *copy);

/* Whether what is at path has the bytes of that copy. */
bool code_store_matches(const CodeStore *store, const char *stamp, const char *path, CodeKind kind);

/* Removes the copies whose stamps are not keys of the object `kept`. */
void code_store_prune(const CodeStore *store, const json_t *kept);

#endif
