/* mark.h: the little that must outlast the server even while the database cannot be written.
 *
 * A mark is an empty file in the data directory, and all its information is in its name. So a full
 * disk has room for it. Any thread may call. Waits for the disk. */
#ifndef ADMIN_SUPPORT_MARK_H
#define ADMIN_SUPPORT_MARK_H

#include "admin/support/data_dir.h"

typedef enum {
    MARK_UNLOADED,  /* The program with that program_id is to be unloaded. */
    MARK_IDS_BELOW, /* Ids below that number may have been used. */
    MARK_CRASHED,   /* A program with that fingerprint has crashed the server or an annex. */
    MARK_PASSED,    /* The run with that id has passed its trial. */
} MarkKind;

Path mark_path(const DataDir *dir, MarkKind kind, int64_t number);

/* Once this returns true, the mark survives a power cut. Otherwise there is none. */
bool mark_set(const DataDir *dir, MarkKind kind, int64_t number);

bool mark_is_set(const DataDir *dir, MarkKind kind, int64_t number);
void mark_clear(const DataDir *dir, MarkKind kind, int64_t number);

/* The number in a file's name, or 0 if the file is not a mark of this kind. */
int64_t mark_number(const char *name, MarkKind kind);

/* 0 if there is no such mark. */
int64_t mark_highest(const DataDir *dir, MarkKind kind);

#endif
