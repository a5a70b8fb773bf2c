/* files.h: the files on which a snapshot depends, and those that a restore must make again.
 *
 * docs/snapshots.md has the rules in words. files_survey.c writes PART_FILES and PART_CONTENTS,
 * files_check.c holds them against the disk, and files_replay.c makes what is missing. */
#ifndef VM_HOST_SNAPSHOT_FILES_H
#define VM_HOST_SNAPSHOT_FILES_H

#include "host/snapshot/draft.h"
#include "runtime/resources/journal.h"

#include <sys/stat.h>

/* For how long a file may go on changing without its times showing it. */
#define FILE_TICK_NS (11 * NS_PER_MS)

enum {
    FILE_MADE = 1 << 0,       /* It did not exist when the program first used it. */
    FILE_MODIFIED = 1 << 1,   /* It did, and the program has changed it. */
    FILE_IS_LOG = 1 << 2,     /* What it holds does not matter. */
    FILE_IS_OWN = 1 << 3,     /* It lies in the isolate's own folder. */
    FILE_TEMPORARY = 1 << 4,  /* Each copy gets its own. */
    FILE_HAS_ALIAS = 1 << 5,  /* It is a temporary one that lies in no other. */
    FILE_DISPOSABLE = 1 << 6, /* It is a lock or the like, which programs remove as they end. */
    FILE_IS_STORED = 1 << 7,  /* It can be made again, from `size` bytes at `contents`. */
    FILE_HAS_DIGEST = 1 << 8,
    FILE_WAS_OPEN = 1 << 9, /* For writing. Its times then do not show every change. */
    /* No other run may take it over. It is a lock by being there, or has a random name but lies
     * outside the temporary folder, and so may be data. */
    FILE_UNIQUE = 1 << 10,
    /* The program has made this folder, or a file in it that it had missed. A start that finds
     * those may go on to read anything else there, so the folder counts as listed. */
    FILE_WAS_SET_UP = 1 << 11,
};

typedef struct {
    FileState state; /* At the capture. */
    uint32_t uses;
    uint32_t traits;
    uint64_t digest;    /* Of its bytes or, for a folder that is listed, of its names. */
    uint64_t real_path; /* A hash, if the program has asked for that and it differs; or 0. */
    uint64_t contents;
    uint64_t size;
} FileFacts;

static inline bool file_is_listed(const FileFacts *facts)
{
    return S_ISDIR(facts->state.mode) &&
           ((facts->uses & NOTED_READ) || (facts->traits & FILE_WAS_SET_UP));
}

typedef struct {
    FileFacts facts;
    const char *path; /* As the program names it. */
} ListedFile;

/* PART_FILES, as it is read back. The texts lie in the part. */
typedef struct {
    const char *own_dir; /* These two are empty if there was none. */
    const char *artifact_dir;
    ListedFile *files; /* A folder comes just before what is in it. */
    uint32_t count;
    ListedFile *openings; /* By the numbers of draft_add_opening. */
} FileList;

/* The first is false when out of memory. */
bool file_list_read(FileList *list, InBytes in);
void file_list_free(FileList *list);

int file_list_order(const char *a, const char *b);

/* Whether the program would have learnt the same from the second state as from the first. */
bool files_look_alike(uint32_t uses, bool is_made, const FileState *a, const FileState *b);

/* These give 0 if the file cannot be read, and the first also appends its bytes to `copy`, unless
 * that is NULL. The second leaves out the names that the list has as made, logs or temporary. */
uint64_t files_digest(const Isolate *isolate, const char *path, OutBytes *copy);
uint64_t files_digest_names(const Isolate *isolate, const char *path, const FileList *list);
uint64_t files_hash_real_path(const Isolate *isolate, const char *path);

/* Call once the draft has all its openings. */
bool files_survey(SnapshotDraft *draft);

/* Gives the isolate its aliases. False when out of memory. */
bool files_make_aliases(Isolate *isolate, const FileList *list);

/* For a thread that shares the host's descriptors. Sets is_due for each file that must be made. */
bool files_check(const Isolate *isolate, const FileList *list, bool *is_due, Obstacle *obstacle);

/* For the isolate's first thread, once it is confined. The second removes what the first has made.
 */
bool files_replay(Thread *t, const FileList *list, bool *is_due, const char *contents,
                  Obstacle *obstacle);
void files_undo(Thread *t, const FileList *list, const bool *is_due);

#endif
