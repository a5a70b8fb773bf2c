/* journal.h: the files that a program has looked for, read or changed.
 *
 * A snapshot claims that a start would have gone the same way, which holds only while those files
 * are as they were. All functions are thread-safe, accept NULL for a journal, and neither collect
 * nor throw. */
#ifndef VM_RUNTIME_RESOURCES_JOURNAL_H
#define VM_RUNTIME_RESOURCES_JOURNAL_H

#include "base/hash_table.h"
#include "runtime/snapshot_state.h"

enum {
    NOTED_EXISTENCE = 1 << 0,
    NOTED_STATUS = 1 << 1,
    NOTED_REAL_PATH = 1 << 2,
    NOTED_READ = 1 << 3,   /* For a folder, that is its list of names. */
    NOTED_CREATE = 1 << 4, /* In a way that fails if it exists. */
    NOTED_APPEND = 1 << 5,
    NOTED_WRITE = 1 << 6,
    NOTED_LOG = 1 << 7,       /* A logging library has written it. */
    NOTED_TEMPORARY = 1 << 8, /* The class library has chosen its name at random. */
    NOTED_LOOKS = NOTED_EXISTENCE | NOTED_STATUS | NOTED_READ | NOTED_CREATE,
    /* The journal sets these, for a read and for a look that come before any change. */
    NOTED_OLD_CONTENTS = 1 << 9,
    NOTED_OLD_EXISTENCE = 1 << 10,
    NOTED_CHANGES = NOTED_CREATE | NOTED_APPEND | NOTED_WRITE,
};

/* A journal with more than this is given up. */
enum { MOST_JOURNAL_ENTRIES = 50000 };

typedef struct {
    HashLink link;
    uint32_t uses;
    FileState first;     /* Before the first of those. */
    uint64_t old_digest; /* Of a small file that was read, just before its first change; or 0. */
    char path[];         /* As the program names it. */
} JournalEntry;

/* NULL when out of memory. */
Journal *journal_new(void);
void journal_destroy(Journal *journal);

/* Call before the use, with an absolute path as the program names it. Waits for the disk. */
void journal_note(const Isolate *isolate, const char *path, uint32_t uses);

/* For what was noted in the run that a snapshot was taken of. */
void journal_inherit(Journal *journal, const char *path, uint32_t uses, const FileState *first);

/* Says why the isolate can no longer be captured, as a text that lasts. */
void journal_obstruct(Journal *journal, const char *reason);
const char *journal_obstacle(Journal *journal);

/* visit must not use the journal. */
void journal_visit(Journal *journal, void (*visit)(void *context, const JournalEntry *entry),
                   void *context);

#define JOINED_A_GROUP "it has joined a multicast group"

#endif
