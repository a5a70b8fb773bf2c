/* Describing the files that a program has used, as they are at its capture. */
#include "host/snapshot/files.h"

#include "base/text.h"
#include "base/vector.h"
#include "host/snapshot/loaded.h"
#include "os/pathname.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_STORED_BYTES = 64 << 20, MOST_DIGESTED_BYTES = 64 << 20, MOST_LOCK_BYTES = 4096 };

/* As FILE_TICK_NS, where times have no fractions. */
#define COARSE_TICK_NS (2 * NS_PER_SECOND)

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

static void add(FileSurvey *survey, const char *path, uint32_t uses, const FileState *first)
{
    char *copy = strdup(path);
    if (!copy || survey->count >= 2 * MOST_JOURNAL_ENTRIES ||
        !VECTOR_RESERVE(survey->items, survey->capacity, survey->count + 1)) {
        free(copy);
        survey->has_failed = true;
        return;
    }
    FileState now = places_state(survey->isolate, path, !(uses & NOTED_CHANGES));
    survey->items[survey->count++] =
        (Surveyed){{{now, .uses = uses}, copy}, .first = first ? *first : now};
}

static void add_entry(void *context, const JournalEntry *entry)
{
    FileSurvey *survey = context;
    add(survey, entry->path, entry->uses, &entry->first);
    if (!survey->has_failed)
        survey->items[survey->count - 1].old_digest = entry->old_digest;
}

static int rank(const ListedFile *file)
{
    return file->facts.uses ? 0 : file->facts.traits & FILE_WAS_SET_UP ? 2 : 1;
}

static int by_path(const void *a, const void *b)
{
    const ListedFile *left = &((const Surveyed *)a)->file;
    const ListedFile *right = &((const Surveyed *)b)->file;
    int order = file_list_order(left->path, right->path);
    return order ? order : rank(left) - rank(right);
}

/* Of two items with one path, the one that the journal has given stays. */
static void sort(FileSurvey *survey)
{
    if (survey->count)
        qsort(survey->items, survey->count, sizeof *survey->items, by_path);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < survey->count; i++) {
        if (kept && strcmp(survey->items[kept - 1].file.path, survey->items[i].file.path) == 0) {
            survey->items[kept - 1].file.facts.traits |= survey->items[i].file.facts.traits;
            free((char *)survey->items[i].file.path);
        } else {
            survey->items[kept++] = survey->items[i];
        }
    }
    survey->count = kept;
}

static bool is_made(const Surveyed *item)
{
    const FileState *now = &item->file.facts.state;
    return !item->first.mode && !item->first.link && (now->mode || now->link);
}

static bool is_own(const FileSurvey *survey, const char *path)
{
    return *survey->own_dir && pathname_after(path, survey->own_dir) && !strstr(path, "/..");
}

static bool is_folder(const FileState *state)
{
    return S_ISDIR(state->mode) && !state->link;
}

static void add_children(FileSurvey *survey, const char *path)
{
    char buffer[PATH_MAX];
    DIR *folder = opendir(aliases_actual(&survey->isolate->snapshot.aliases, path, buffer));
    for (const struct dirent *entry = NULL;
         folder && !survey->has_failed && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            snprintf(buffer, sizeof buffer, "%s/%s", path, entry->d_name) < PATH_MAX)
            add(survey, buffer, 0, &(FileState){0});
    if (folder)
        closedir(folder);
}

/* A folder that the program has made can have been filled under another name. */
static void add_contents(FileSurvey *survey)
{
    uint32_t noted = survey->count;
    const char *outer = NULL;
    for (uint32_t i = 0; i < survey->count; i++) {
        const Surveyed *item = &survey->items[i];
        const char *path = item->file.path;
        bool is_outermost = i < noted && !(outer && pathname_after(path, outer)) && is_made(item);
        if (!is_folder(&item->file.facts.state) || (i < noted && !is_outermost))
            continue;
        outer = path;
        add_children(survey, path);
    }
}

static void name_parent(const char *path, char parent[PATH_MAX])
{
    snprintf(parent, PATH_MAX, "%.*s", MAX((int)(strrchr(path, '/') - path), 1), path);
}

static bool is_temporary_folder(const FileSurvey *survey, const char *path)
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

/* ---- Open files ---- */

static bool is_volatile(const OpenedFile *opening)
{
    return opening->hint && places_are_volatile(opening->hint);
}

/* One that the program has changed by that path goes first. */
static Surveyed *find_opened(const FileSurvey *survey, const OpenedFile *opening)
{
    Surveyed *found = NULL;
    for (Surveyed *each = survey->items; each < survey->items + survey->count; each++) {
        const FileFacts *facts = &each->file.facts;
        if (facts->state.mode && facts->state.inode == opening->inode &&
            (!opening->device || facts->state.device == opening->device) &&
            (!found || (facts->uses & (opening->is_writable ? NOTED_CHANGES : NOTED_READ))))
            found = each;
    }
    return found;
}

static bool add_openings(FileSurvey *survey)
{
    const SnapshotDraft *draft = survey->draft;
    for (const OpenedFile *each = draft->openings; each < draft->openings + draft->opening_count;
         each++) {
        char named[PATH_MAX];
        if (is_volatile(each))
            continue;
        Surveyed *item = find_opened(survey, each);
        if (!item && each->hint) {
            add(survey, aliases_named(&survey->isolate->snapshot.aliases, each->hint, named),
                NOTED_READ | (each->is_writable ? NOTED_WRITE : 0), NULL);
            item = find_opened(survey, each);
        }
        if (!item)
            return obstruct(draft->obstacle, "it keeps a file open that has no name any more: %s",
                            each->hint ? each->hint : "one that it watches");
        item->is_open = true;
        item->is_mapped |= each->is_mapped && each->is_writable;
        item->file.facts.traits |= each->is_writable ? FILE_WAS_OPEN : 0;
    }
    return true;
}

/* ---- What each file is ---- */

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
    name_parent(item->file.path, parent);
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
    bool has_looked = (uses & (NOTED_EXISTENCE | NOTED_CREATE)) || was_listed(folder) ||
                      (folder && is_made(folder) && !(folder->file.facts.uses & NOTED_LOG));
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
    return is_made(item) && S_ISREG(file->facts.state.mode) &&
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
        name_parent(item->file.path, parent);
        facts->traits |= !facts->state.mode && !facts->state.link ? FILE_TEMPORARY
                         : is_temporary_folder(survey, parent)    ? FILE_TEMPORARY | FILE_HAS_ALIAS
                         : stands_for_start(survey)               ? FILE_UNIQUE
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
    facts->traits |= is_made(item)                                                  ? FILE_MADE
                     : !is_same && !S_ISDIR(facts->state.mode) && facts->state.mode ? FILE_MODIFIED
                                                                                    : 0;
    facts->traits |= (is_log(survey, item) ? FILE_IS_LOG : 0) |
                     (is_own(survey, path) ? FILE_IS_OWN : 0) |
                     (is_disposable(item) ? FILE_DISPOSABLE : 0) |
                     (is_made(item) && is_folder(&facts->state) ? FILE_WAS_SET_UP : 0);
    facts->traits |= is_claim(item) && stands_for_start(survey) ? FILE_UNIQUE : 0;
    return true;
}

static bool was_missed(const Surveyed *item)
{
    const FileFacts *facts = &item->file.facts;
    return is_made(item) && S_ISREG(facts->state.mode) && (facts->uses & NOTED_LOOKS) &&
           !(facts->uses & (NOTED_LOG | NOTED_TEMPORARY)) && !is_disposable(item);
}

/* The temporary folder is everybody's, and always changing. */
static void add_homes(FileSurvey *survey)
{
    char last[PATH_MAX] = "";
    char parent[PATH_MAX];
    for (uint32_t i = 0, count = survey->count; i < count && !survey->has_failed; i++) {
        name_parent(survey->items[i].file.path, parent);
        if (!was_missed(&survey->items[i]) || strcmp(parent, last) == 0)
            continue;
        memcpy(last, parent, sizeof last);
        if (is_temporary_folder(survey, parent))
            continue;
        add(survey, parent, 0, NULL);
        survey->items[survey->count - 1].file.facts.traits |= FILE_WAS_SET_UP;
    }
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
    if (facts->digest || facts->size || is_folder(&facts->state))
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
        (is_made(item) && (facts->traits & FILE_IS_OWN)))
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

/* ---- The part ---- */

static void write_file(OutBytes *out, const ListedFile *file)
{
    out_bytes_add(out, &file->facts, sizeof file->facts);
    out_bytes_text(out, file->path);
}

static bool write_part(const FileSurvey *survey)
{
    const SnapshotDraft *draft = survey->draft;
    const char *artifact_dir = survey->isolate->options->spec.snapshot.artifact_dir;
    char named[PATH_MAX];
    FileList list = {.files = calloc(survey->count + 1UL, sizeof(ListedFile)),
                     .count = survey->count};
    if (!list.files)
        return obstruct(draft->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    for (uint32_t i = 0; i < list.count; i++)
        list.files[i] = survey->items[i].file;
    OutBytes *out = draft_part(draft, PART_FILES);
    out_bytes_text(out, survey->own_dir);
    out_bytes_text(out, artifact_dir
                            ? aliases_named(&survey->isolate->snapshot.aliases, artifact_dir, named)
                            : "");
    out_bytes_number(out, list.count);
    for (ListedFile *file = list.files; file < list.files + list.count; file++) {
        if (file_is_listed(&file->facts))
            file->facts.digest = files_digest_names(survey->isolate, file->path, &list);
        write_file(out, file);
    }
    free(list.files);
    out_bytes_number(out, draft->opening_count);
    for (const OpenedFile *each = draft->openings; each < draft->openings + draft->opening_count;
         each++)
        write_file(out, is_volatile(each) ? &(ListedFile){.path = each->hint}
                                          : &find_opened(survey, each)->file);
    return true;
}

static bool examine(FileSurvey *survey)
{
    journal_visit(survey->isolate->snapshot.journal, add_entry, survey);
    sort(survey);
    add_contents(survey);
    sort(survey);
    if (!add_openings(survey))
        return false;
    add_homes(survey);
    if (survey->has_failed)
        return obstruct(survey->draft->obstacle, "it has used too many files to keep track of");
    sort(survey);
    const Surveyed *outer = NULL;
    for (Surveyed *item = survey->items; item < survey->items + survey->count; item++) {
        classify_by_name(survey, item, &outer);
        if (!classify(survey, item) || !read_contents(survey, item))
            return false;
    }
    return write_part(survey);
}

/* To close any descriptor of a file would drop the locks that its table has on that file. */
static void *examine_aside(void *context)
{
    FileSurvey *survey = context;
    survey->is_done =
        close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_UNSHARE) == 0 && examine(survey);
    return NULL;
}

static void inherit(Journal *journal, const FileList *list)
{
    for (const ListedFile *file = list->files; file < list->files + list->count; file++)
        journal_inherit(journal, file->path,
                        file->facts.uses | (file->facts.traits & FILE_MADE
                                                ? NOTED_CREATE * !(file->facts.traits & FILE_IS_LOG)
                                                : 0),
                        file->facts.traits & FILE_MADE ? &(FileState){0} : &file->facts.state);
}

bool files_survey(SnapshotDraft *draft)
{
    const Isolate *isolate = draft->thread->isolate;
    const char *own_dir = isolate->options->spec.files.own_dir;
    char named[PATH_MAX];
    FileSurvey survey = {.draft = draft, .isolate = isolate};
    snprintf(survey.own_dir, sizeof survey.own_dir, "%s",
             own_dir ? aliases_named(&isolate->snapshot.aliases, own_dir, named) : "");
    if (isolate->snapshot.status.is_restored)
        inherit(isolate->snapshot.journal, &isolate->snapshot.origin->files);
    if (journal_obstacle(isolate->snapshot.journal))
        return obstruct(draft->obstacle, "%s", journal_obstacle(isolate->snapshot.journal));
    obstruct(draft->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    pthread_t thread;
    if (atoll_thread_create(&thread, examine_aside, &survey) == 0)
        pthread_join(thread, NULL);
    for (uint32_t i = 0; i < survey.count; i++)
        free((char *)survey.items[i].file.path);
    free(survey.items);
    return survey.is_done;
}
