#include "host/snapshot/unpack.h"

#include "base/vector.h"
#include "classes/manifest_load.h"
#include "host/snapshot/heap_image.h"
#include "host/snapshot/side_by_side.h"
#include "host/template.h"
#include "interp/compiled.h"

#include <stdlib.h>

typedef struct {
    LoadedSnapshot *loaded;
    const Archive *archive;

    OutBytes manifest;
    Shelf *shelf;
    ManifestLoad *load;
    bool has_classes;
    Obstacle about_classes;

    char *mapped;
    bool has_heap;
    Obstacle about_heap;
} Unpacking;

/* ---- The classes ---- */

static bool begin_classes(Unpacking *job)
{
    LoadedSnapshot *loaded = job->loaded;
    const SavedState *saved = &loaded->state.saved;
    const Class **classes = calloc(saved->class_count + 1UL, sizeof *classes);
    if (!classes)
        return false;
    loaded->template = template_of_lineage(saved->lineage);
    for (uint32_t i = 0; loaded->template && i < saved->template_classes; i++)
        classes[loaded->state.numbers[i]] = class_table[loaded->template->classes.ids[i]];
    loaded->numbered.classes = classes;
    job->load =
        manifest_load_begin(in_bytes_of(&job->manifest), classes, saved->class_count, job->shelf);
    loaded->numbered.count = saved->class_count;
    return job->load != NULL;
}

static void take_files(void *load, const char *piece, size_t size)
{
    manifest_load_files(load, piece, size);
}

static void load_files(void *context)
{
    Unpacking *job = context;
    if (archive_stream(job->archive, PART_CLASS_FILES, take_files, job->load, &job->about_classes))
        manifest_load_help(job->load);
}

static void load_jdk(void *load)
{
    manifest_load_jdk(load);
}

static bool note_shelf(LoadedSnapshot *loaded, const Class *cls, uint32_t *capacity)
{
    Shelf *shelf = cls->owner_id == cls->id ? space_shelf(cls->space) : NULL;
    uint32_t i = 0;
    while (shelf && i < loaded->shelf_count && loaded->shelves[i].shelf != shelf)
        i++;
    if (!shelf || !VECTOR_RESERVE(loaded->shelves, *capacity, i + 1))
        return !shelf;
    if (i == loaded->shelf_count)
        loaded->shelves[loaded->shelf_count++] = (ShelfUse){shelf_retain(shelf), 0};
    loaded->shelves[i].bytes += space_used(cls->space);
    return true;
}

static bool list_classes(LoadedSnapshot *loaded)
{
    const StateTables *state = &loaded->state;
    uint32_t count = state->saved.template_classes + state->saved.own_classes;
    uint32_t shelf_capacity = 0;
    loaded->classes = (ClassList){malloc(count * sizeof(uint32_t)), count, count};
    for (uint32_t i = 0; loaded->classes.ids && i < count; i++) {
        const Class *cls = loaded->numbered.classes[state->numbers[i]];
        loaded->classes.ids[i] = cls->id;
        if (i >= state->saved.template_classes && !note_shelf(loaded, cls, &shelf_capacity))
            return false;
    }
    if (loaded->classes.ids && !loaded->template)
        loaded->template = template_make_shell(
            state->saved.lineage,
            &(ClassList){.ids = loaded->classes.ids, .count = state->saved.template_classes},
            &(InternTable){.entries = (InternEntry *)state->template_strings,
                           .capacity = state->saved.template_strings});
    return loaded->classes.ids && loaded->template;
}

static void load_classes(void *context)
{
    Unpacking *job = context;
    obstruct(&job->about_classes, "its classes cannot be made again");
    job->has_classes =
        archive_take(job->archive, PART_CLASSES, &job->manifest, &job->about_classes) &&
        begin_classes(job) && side_by_side(load_files, job, load_jdk, job->load) &&
        manifest_load_is_done(job->load) && list_classes(job->loaded);
    manifest_load_end(job->load);
}

/* ---- The heap, and what else has numbers in it ---- */

static void read_heap(void *context)
{
    Unpacking *job = context;
    job->has_heap =
        heap_load_bytes(job->archive, &job->loaded->image, &job->mapped, &job->about_heap);
}

static void relocate_heap(void *context)
{
    Unpacking *job = context;
    LoadedSnapshot *loaded = job->loaded;
    job->has_heap =
        heap_load_relocate(job->archive, &loaded->image, job->mapped,
                           loaded->state.saved.heap_middle, loaded->numbered, &job->about_heap);
}

static void end_heap(void *context)
{
    const Unpacking *job = context;
    heap_load_end(job->archive, job->mapped);
}

static void read_profiles(void *context)
{
    LoadedSnapshot *loaded = context;
    loaded->seeds =
        compiled_read_profiles(snapshot_part(&loaded->kept, PART_PROFILES), loaded->numbered);
}

bool unpack_classes_and_heap(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle)
{
    const StateTables *state = &loaded->state;
    loaded->image = (HeapImage){.fd = -1,
                                .size = state->saved.image_size,
                                .states = state->states,
                                .old_size = state->saved.old_size,
                                .cards = state->cards};
    Unpacking job = {loaded, archive, .shelf = shelf_new(false)};
    bool is_readable = side_by_side(load_classes, &job, read_heap, &job) &&
                       (!job.has_classes || !job.has_heap || rescue_attempt(relocate_heap, &job));
    bool ok = is_readable && job.has_classes && job.has_heap;
    if (ok)
        side_by_side(read_profiles, loaded, end_heap, &job);
    else
        end_heap(&job);
    shelf_release(job.shelf);
    out_bytes_free(&job.manifest);
    loaded->constraints =
        (SavedConstraints){snapshot_part(&loaded->kept, PART_CONSTRAINTS), loaded->numbered};
    return ok || obstruct(obstacle, "%s",
                          !is_readable       ? LOST_CLASSES
                          : !job.has_classes ? job.about_classes.text
                                             : job.about_heap.text);
}
