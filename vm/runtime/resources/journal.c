#include "runtime/resources/journal.h"

#include "base/container.h"
#include "base/hash.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/resources/descriptors.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_COMPARED_BYTES = 1 << 20 };

struct Journal {
    pthread_mutex_t lock;
    HashTable entries;
    const char *_Atomic obstacle;
};

Journal *journal_new(void)
{
    Journal *journal = calloc(1, sizeof *journal);
    if (journal)
        pthread_mutex_init(&journal->lock, NULL);
    return journal;
}

static bool drop(HashLink *link, void *context)
{
    (void)context;
    free(CONTAINER_OF(link, JournalEntry, link));
    return true;
}

static void empty(Journal *journal)
{
    lock_acquire(&journal->lock);
    hash_table_sweep(&journal->entries, drop, NULL);
    hash_table_free(&journal->entries);
    lock_release(&journal->lock);
}

void journal_destroy(Journal *journal)
{
    if (journal)
        empty(journal);
    free(journal);
}

void journal_obstruct(Journal *journal, const char *reason)
{
    if (journal &&
        atomic_compare_exchange_strong(&journal->obstacle, &(const char *){NULL}, reason))
        empty(journal);
}

const char *journal_obstacle(Journal *journal)
{
    return journal ? journal->obstacle : NULL;
}

static uint32_t hash_path(const char *path)
{
    return (uint32_t)(hash_words(path, strlen(path)) >> 32);
}

static uint32_t hash_entry(const HashLink *link)
{
    return hash_path(CONTAINER_OF(link, const JournalEntry, link)->path);
}

/* These two need the lock. */
static JournalEntry *find(const Journal *journal, const char *path)
{
    HashLink *link = hash_table_chain(&journal->entries, hash_path(path));
    while (link && strcmp(CONTAINER_OF(link, JournalEntry, link)->path, path) != 0)
        link = link->next;
    return link ? CONTAINER_OF(link, JournalEntry, link) : NULL;
}

static JournalEntry *add(Journal *journal, const char *path, const FileState *first)
{
    size_t size = strlen(path) + 1;
    JournalEntry *entry =
        journal->entries.count < MOST_JOURNAL_ENTRIES ? malloc(sizeof *entry + size) : NULL;
    if (!entry)
        return NULL;
    *entry = (JournalEntry){.first = *first};
    memcpy(entry->path, path, size);
    hash_table_make_room(&journal->entries, hash_entry);
    hash_table_add(&journal->entries, &entry->link, hash_path(path));
    return entry;
}

/* Without `first`, it adds no entry. Returns the uses that the entry had, or -1 if there is none.
 */
static int64_t enter(Journal *journal, const char *path, uint32_t uses, const FileState *first,
                     bool is_earlier)
{
    lock_acquire(&journal->lock);
    JournalEntry *entry = find(journal, path);
    if (!entry && first)
        entry = add(journal, path, first);
    int64_t earlier = entry ? (int64_t)entry->uses : -1;
    if (entry && !is_earlier && !(entry->uses & NOTED_CHANGES))
        uses |= (uses & NOTED_READ ? NOTED_OLD_CONTENTS : 0) |
                (uses & (NOTED_EXISTENCE | NOTED_STATUS) ? NOTED_OLD_EXISTENCE : 0);
    if (entry)
        entry->uses |= uses;
    if (entry && is_earlier)
        entry->first = *first;
    lock_release(&journal->lock);
    if (!entry && first)
        journal_obstruct(journal, "it has used too many files to keep track of");
    return earlier;
}

/* Drops repeated and final slashes, and single dots. False if it is too long to name a file. */
static bool tidy(const char *path, char out[PATH_MAX])
{
    if (strlen(path) >= PATH_MAX)
        return false;
    char *end = out;
    for (size_t length = 0; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length != 1 || *path != '.')
            end = mempcpy(mempcpy(end, "/", 1), path, length);
    }
    stpcpy(end, end == out ? "/" : "");
    return true;
}

static bool leads_to(void *state, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_ino == ((const FileState *)state)->inode;
}

/* Many a program writes its settings back as they were. To close a file that it has open would drop
 * its locks. */
static void keep_old_digest(const Isolate *isolate, const char *path)
{
    char actual[PATH_MAX];
    FileState now = places_state(isolate, path, false);
    int fd =
        !S_ISREG(now.mode) || now.size > MOST_COMPARED_BYTES || descriptors_find(leads_to, &now)
            ? -1
            : open(aliases_actual(&isolate->snapshot.aliases, path, actual),
                   O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    uint64_t digest = places_digest(fd, NULL);
    Journal *journal = isolate->snapshot.journal;
    lock_acquire(&journal->lock);
    JournalEntry *entry = find(journal, path);
    if (entry)
        entry->old_digest = digest;
    lock_release(&journal->lock);
}

void journal_note(const Isolate *isolate, const char *path, uint32_t uses)
{
    Journal *journal = isolate->snapshot.journal;
    char plain[PATH_MAX];
    if (!journal || journal->obstacle || *path != '/' || !tidy(path, plain) ||
        places_are_volatile(plain))
        return;
    int64_t earlier = enter(journal, plain, uses, NULL, false);
    if (earlier < 0) {
        FileState first = places_state(isolate, plain, true);
        earlier = enter(journal, plain, uses, &first, false);
    }
    if (earlier >= 0 && !(earlier & NOTED_CHANGES) && (uses & NOTED_CHANGES) &&
        ((earlier | uses) & NOTED_READ))
        keep_old_digest(isolate, plain);
}

void journal_inherit(Journal *journal, const char *path, uint32_t uses, const FileState *first)
{
    enter(journal, path, uses, first, true);
}

typedef struct {
    void (*visit)(void *context, const JournalEntry *entry);
    void *context;
} JournalVisit;

static bool visit_entry(HashLink *link, void *context)
{
    const JournalVisit *visit = context;
    visit->visit(visit->context, CONTAINER_OF(link, JournalEntry, link));
    return false;
}

void journal_visit(Journal *journal, void (*visit)(void *context, const JournalEntry *entry),
                   void *context)
{
    lock_acquire(&journal->lock);
    hash_table_sweep(&journal->entries, visit_entry, &(JournalVisit){visit, context});
    lock_release(&journal->lock);
}
