/* Describing the files that a program has used, as they are at its capture. */
#include "host/snapshot/surveyed.h"

#include "base/vector.h"
#include "host/snapshot/loaded.h"
#include "os/pathname.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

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
        bool is_outermost =
            i < noted && !(outer && pathname_after(path, outer)) && surveyed_is_made(item);
        if (!file_state_is_folder(&item->file.facts.state) || (i < noted && !is_outermost))
            continue;
        outer = path;
        add_children(survey, path);
    }
}

/* The temporary folder is everybody's, and always changing. */
static void add_homes(FileSurvey *survey)
{
    char last[PATH_MAX] = "";
    char parent[PATH_MAX];
    for (uint32_t i = 0, count = survey->count; i < count && !survey->has_failed; i++) {
        survey_name_parent(survey->items[i].file.path, parent);
        if (!surveyed_was_missed(&survey->items[i]) || strcmp(parent, last) == 0)
            continue;
        memcpy(last, parent, sizeof last);
        if (survey_is_temporary_folder(survey, parent))
            continue;
        add(survey, parent, 0, NULL);
        survey->items[survey->count - 1].file.facts.traits |= FILE_WAS_SET_UP;
    }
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
    return survey_classify(survey) && write_part(survey);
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
