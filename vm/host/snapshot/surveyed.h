/* surveyed.h: the files of a capture, which files_survey.c gathers and files_classify.c
 * judges. Private to those two. */
#ifndef VM_HOST_SNAPSHOT_SURVEYED_H
#define VM_HOST_SNAPSHOT_SURVEYED_H

#include "host/snapshot/files.h"

#include <sys/stat.h>

typedef struct {
    ListedFile file; /* Owns its path. */
    FileState first;
    uint64_t old_digest;
    bool is_open;
    bool has_unique_name; /* Itself, or a folder above it. */
    bool is_mapped;       /* For writing. */
} Surveyed;

typedef struct {
    SnapshotDraft *draft;
    const Isolate *isolate;
    char own_dir[PATH_MAX];
    Surveyed *items;
    uint32_t count;
    uint32_t capacity;
    bool has_failed; /* Memory has run out. */
    bool is_done;
} FileSurvey;

static inline bool surveyed_is_made(const Surveyed *item)
{
    const FileState *now = &item->file.facts.state;
    return !item->first.mode && !item->first.link && (now->mode || now->link);
}

static inline bool file_state_is_folder(const FileState *state)
{
    return S_ISDIR(state->mode) && !state->link;
}

void survey_name_parent(const char *path, char parent[PATH_MAX]);
bool survey_is_temporary_folder(const FileSurvey *survey, const char *path);

/* Whether the program has looked for a file in vain, and then made it. */
bool surveyed_was_missed(const Surveyed *item);

/* Gives the sorted items their traits and digests, and writes PART_CONTENTS. */
bool survey_classify(FileSurvey *survey);

#endif
