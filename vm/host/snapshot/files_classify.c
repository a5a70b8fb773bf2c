/* What each of a program's files means for its snapshot. */
#include "host/snapshot/surveyed.h"

#include "base/text.h"
#include "os/pathname.h"

#include <stdio.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { MOST_STORED_BYTES = 64 << 20, MOST_DIGESTED_BYTES = 64 << 20, MOST_LOCK_BYTES = 4096 };

/* As FILE_TICK_NS, where times have no fractions. */
#define COARSE_TICK_NS (2 * NS_PER_SECOND)

static bool is_own(const FileSurvey *survey, const char *path)
{
    return *survey->own_dir && pathname_after(path, survey->own_dir) && !strstr(path, "/..");
}

void survey_name_parent(const char *path, char parent[PATH_MAX])
{
    snprintf(parent, PATH_MAX, "%.*s", MAX((int)(strrchr(path, '/') - path), 1), path);
}

bool survey_is_temporary_folder(const FileSurvey *survey, const char *path)
{
    const Options *options = survey->isolate->options;
    const char *named = options_property(options, "java.io.tmpdir");
    const char *folder = named                              ? named
                         : options->spec.files.has_own_temp ? survey->own_dir
                                                            : P_tmpdir;
    char whole[PATH_MAX];
    if (*folder != '/' &&
        snprintf(whole, sizeof whole, "%s/%s", options->spec.cwd, folder) >= PATH_MAX)
        return false;
    FileState temporary = places_state(survey->isolate, *folder == '/' ? folder : whole, false);
    FileState state = places_state(survey->isolate, path, false);
    return state.inode == temporary.inode && state.device == temporary.device;
}

/* The program may have changed it through another path, or by moving a folder. A folder changes
 * with what is in it. */
static bool may_be_own_doing(const FileSurvey *survey, const Surveyed *item)
{
    const char *path = item->file.path;
    for (const Surveyed *each = survey->items; each < survey->items + survey->count; each++) {
        const ListedFile *other = &each->file;
        if (!(other->facts.uses & NOTED_CHANGES))
            continue;
        bool is_new_or_moved = each->first.inode != other->facts.state.inode;
        if ((is_new_or_moved && pathname_after(path, other->path)) ||
            (S_ISDIR(item->file.facts.state.mode) && pathname_after(other->path, path)) ||
            (strcmp(basename(path), basename(other->path)) == 0 &&
             other->facts.state.inode == item->file.facts.state.inode))
            return true;
    }
    return false;
}

static int compare_with_item(const void *path, const void *item)
{
    return file_list_order(path, ((const Surveyed *)item)->file.path);
}

/* NULL if the program has not used it. The items must be sorted. */
static const Surveyed *folder_of(const FileSurvey *survey, const Surveyed *item)
{
    char parent[PATH_MAX];
    survey_name_parent(item->file.path, parent);
    return bsearch(parent, survey->items, survey->count, sizeof *item, compare_with_item);
}

static bool was_listed(const Surveyed *folder)
{
    return folder && (folder->file.facts.uses & NOTED_READ);
}

static bool is_log(const FileSurvey *survey, const Surveyed *item)
{
    uint32_t uses = item->file.facts.uses;
    if (item->is_mapped || (item->file.facts.state.mode && !S_ISREG(item->file.facts.state.mode)))
        return false;
    /* To a program that has found it missing, what it holds now may be news. */
    const Surveyed *folder = folder_of(survey, item);
    bool has_looked =
        (uses & (NOTED_EXISTENCE | NOTED_CREATE)) || was_listed(folder) ||
        (folder && surveyed_is_made(folder) && !(folder->file.facts.uses & NOTED_LOG));
    return (uses & NOTED_LOG) ||
           ((uses & NOTED_APPEND) && !(uses & (NOTED_STATUS | NOTED_READ | NOTED_WRITE)) &&
            (item->first.mode || !has_looked));
}

static bool has_name_of_lock(const char *path)
{
    return ends_with(path, ".pid") || ends_with(path, ".lck") || ends_with(path, ".lock") ||
           ends_with(path, ".lock.db") || strcasecmp(basename(path), "lock") == 0;
}

static bool is_disposable(const Surveyed *item)
{
    const ListedFile *file = &item->file;
    return surveyed_is_made(item) && S_ISREG(file->facts.state.mode) &&
           file->facts.state.size <= MOST_LOCK_BYTES &&
           ((item->is_open && !file->facts.state.size) || has_name_of_lock(file->path));
}

/* One that stays open has the kernel's lock, which a restore must take again. */
static bool is_claim(const Surveyed *item)
{
    const FileFacts *facts = &item->file.facts;
    return (facts->traits & (FILE_MADE | FILE_MODIFIED)) && (facts->uses & NOTED_LOOKS) &&
           S_ISREG(facts->state.mode) && !item->is_open && has_name_of_lock(item->file.path);
}

/* Under stress a snapshot stands for no start. It goes on once, from a run that has ended. */
static bool stands_for_start(const FileSurvey *survey)
{
    return !survey->isolate->options->stress_snapshots;
}

/* *outer is the last item that got a random name. */
static void classify_by_name(const FileSurvey *survey, Surveyed *item, const Surveyed **outer)
{
    FileFacts *facts = &item->file.facts;
    char parent[PATH_MAX];
    if (*outer && pathname_after(item->file.path, (*outer)->file.path)) {
        facts->traits |= (*outer)->file.facts.traits & FILE_TEMPORARY;
        item->has_unique_name = (*outer)->has_unique_name;
    } else if (facts->uses & NOTED_TEMPORARY) {
        *outer = item;
        survey_name_parent(item->file.path, parent);
        facts->traits |= !facts->state.mode && !facts->state.link ? FILE_TEMPORARY
                         : survey_is_temporary_folder(survey, parent)
                             ? FILE_TEMPORARY | FILE_HAS_ALIAS
                         : stands_for_start(survey) ? FILE_UNIQUE
                                                    : 0;
        item->has_unique_name = facts->traits & FILE_UNIQUE;
    }
}

/* Such as a counter that has been advanced, or a request that has been carried out. A database
 * keeps its file open, and what it knows in step with that. Whoever lists a folder and removes what
 * is there unread is clearing up. */
static bool has_used_up(const FileSurvey *survey, const Surveyed *item)
{
    const FileFacts *facts = &item->file.facts;
    if (!stands_for_start(survey) || !S_ISREG(item->first.mode) || (facts->uses & NOTED_LOG) ||
        (facts->traits & (FILE_TEMPORARY | FILE_WAS_OPEN)) || has_name_of_lock(item->file.path))
        return false;
    if (facts->uses & NOTED_OLD_CONTENTS)
        return !item->old_digest ||
               item->old_digest != files_digest(survey->isolate, item->file.path, NULL);
    return !facts->state.mode && (facts->uses & NOTED_OLD_EXISTENCE) &&
           !was_listed(folder_of(survey, item));
}

static bool classify(FileSurvey *survey, Surveyed *item)
{
    FileFacts *facts = &item->file.facts;
    const char *path = item->file.path;
    bool is_same = files_look_alike(facts->uses, false, &item->first, &facts->state) &&
                   !(S_ISDIR(facts->state.mode) && (facts->uses & NOTED_READ) &&
                     item->first.changed_ns != facts->state.changed_ns);
    if (!is_same && facts->uses && !(facts->uses & NOTED_CHANGES) &&
        !(facts->traits & FILE_TEMPORARY) && !may_be_own_doing(survey, item))
        return obstruct(survey->draft->obstacle, "%s has changed while the program was starting",
                        path);
    if (!is_same && has_used_up(survey, item))
        return obstruct(survey->draft->obstacle,
                        "its start has used %s and then %s it, so the next would go another way",
                        path, facts->state.mode ? "changed" : "removed");
    facts->traits |= surveyed_is_made(item)                                         ? FILE_MADE
                     : !is_same && !S_ISDIR(facts->state.mode) && facts->state.mode ? FILE_MODIFIED
                                                                                    : 0;
    facts->traits |=
        (is_log(survey, item) ? FILE_IS_LOG : 0) | (is_own(survey, path) ? FILE_IS_OWN : 0) |
        (is_disposable(item) ? FILE_DISPOSABLE : 0) |
        (surveyed_is_made(item) && file_state_is_folder(&facts->state) ? FILE_WAS_SET_UP : 0);
    facts->traits |= is_claim(item) && stands_for_start(survey) ? FILE_UNIQUE : 0;
    return true;
}

bool surveyed_was_missed(const Surveyed *item)
{
    const FileFacts *facts = &item->file.facts;
    return surveyed_is_made(item) && S_ISREG(facts->state.mode) && (facts->uses & NOTED_LOOKS) &&
           !(facts->uses & (NOTED_LOG | NOTED_TEMPORARY)) && !is_disposable(item);
}

static void store(const FileSurvey *survey, ListedFile *file)
{
    OutBytes *contents = draft_part(survey->draft, PART_CONTENTS);
    FileFacts *facts = &file->facts;
    facts->contents = contents->size;
    if (facts->state.link) {
        char actual[PATH_MAX];
        char target[PATH_MAX] = "";
        if (readlink(aliases_actual(&survey->isolate->snapshot.aliases, file->path, actual), target,
                     sizeof target - 1) > 0)
            out_bytes_text(contents, target);
    } else if (S_ISREG(facts->state.mode) &&
               contents->size + facts->state.size <= MOST_STORED_BYTES) {
        facts->digest = files_digest(survey->isolate, file->path, contents);
    }
    facts->size = contents->size - facts->contents;
    if (facts->digest || facts->size || file_state_is_folder(&facts->state))
        facts->traits |= FILE_IS_STORED;
}

/* A change that follows the capture must get a later time than the file has now. */
static void outwait_tick(const FileState *state)
{
    int64_t tick = state->changed_ns % NS_PER_SECOND ? FILE_TICK_NS : COARSE_TICK_NS;
    int64_t left = MIN(tick, state->changed_ns + tick - clock_read(CLOCK_REALTIME));
    if (left > 0)
        nanosleep(&(struct timespec){left / NS_PER_SECOND, left % NS_PER_SECOND}, NULL);
}

static bool read_contents(FileSurvey *survey, Surveyed *item)
{
    ListedFile *file = &item->file;
    FileFacts *facts = &file->facts;
    bool is_temporary = facts->traits & FILE_TEMPORARY;
    if (facts->uses & NOTED_REAL_PATH)
        facts->real_path = files_hash_real_path(survey->isolate, file->path);
    if ((facts->traits & FILE_IS_LOG) || S_ISSOCK(facts->state.mode) ||
        !(facts->state.mode || facts->state.link))
        return true;
    if (is_temporary || item->has_unique_name || (facts->traits & FILE_DISPOSABLE) ||
        (surveyed_is_made(item) && (facts->traits & FILE_IS_OWN)))
        store(survey, file);
    if ((is_temporary || item->has_unique_name) && !(facts->traits & FILE_IS_STORED))
        return obstruct(survey->draft->obstacle,
                        "its temporary files hold more than %d MiB, or cannot be read: %s",
                        MOST_STORED_BYTES >> 20, file->path);
    if (!S_ISREG(facts->state.mode) || is_temporary)
        return true;
    bool is_written = facts->traits & (FILE_MADE | FILE_MODIFIED | FILE_WAS_OPEN);
    if (is_written && !facts->digest && facts->state.size <= MOST_DIGESTED_BYTES)
        facts->digest = files_digest(survey->isolate, file->path, NULL);
    facts->traits |= facts->digest ? FILE_HAS_DIGEST : 0;
    if (item->is_mapped && !facts->digest)
        return obstruct(survey->draft->obstacle,
                        "it has mapped a file of more than %d MiB for writing: %s",
                        MOST_DIGESTED_BYTES >> 20, file->path);
    outwait_tick(&facts->state);
    return true;
}

bool survey_classify(FileSurvey *survey)
{
    const Surveyed *outer = NULL;
    for (Surveyed *item = survey->items; item < survey->items + survey->count; item++) {
        classify_by_name(survey, item, &outer);
        if (!classify(survey, item) || !read_contents(survey, item))
            return false;
    }
    return true;
}
