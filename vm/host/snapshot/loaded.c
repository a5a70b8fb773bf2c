#include "host/snapshot/loaded.h"

#include "base/vector.h"
#include "host/snapshot/heap_image.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "os/lock.h"
#include "os/rescue.h"
#include "os/shelf.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_LOADED = 16, MOST_LOADED_BYTES = 512 << 20 };

static struct {
    pthread_mutex_t lock;
    LoadedSnapshot *first;
} list = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- Letting go ---- */

static void release_classes(void *context)
{
    const LoadedSnapshot *loaded = context;
    manifest_release(loaded->numbered.classes, loaded->numbered.count);
}

void loaded_release(LoadedSnapshot *loaded)
{
    lock_acquire(&list.lock);
    bool is_last = --loaded->users == 0;
    lock_release(&list.lock);
    if (!is_last)
        return;
    rescue_attempt(release_classes, loaded);
    if (loaded->template)
        template_release(loaded->template);
    for (uint32_t i = 0; i < loaded->shelf_count; i++)
        shelf_release(loaded->shelves[i].shelf);
    free(loaded->shelves);
    free(loaded->seeds);
    free((void *)loaded->image.starts);
    free(loaded->classes.ids);
    free((void *)loaded->numbered.classes);
    file_list_free(&loaded->files);
    snapshot_empty(&loaded->kept);
    free(loaded);
}

/* The kernel keeps the heap's pages for as long as isolates map them. These two need the lock. */
static void close_if_unwanted(LoadedSnapshot *loaded)
{
    if (loaded->is_listed || loaded->mappers || loaded->image.fd < 0)
        return;
    close(loaded->image.fd);
    loaded->image.fd = -1;
}

/* The list is a user, which the caller must release. */
static LoadedSnapshot *unlist(LoadedSnapshot **link)
{
    LoadedSnapshot *loaded = *link;
    *link = loaded->next;
    loaded->is_listed = false;
    close_if_unwanted(loaded);
    return loaded;
}

/* Drops one that has failed to load, or else the first that does not fit. */
static bool drop_one(uint32_t most_kept)
{
    lock_acquire(&list.lock);
    LoadedSnapshot **link = &list.first;
    for (size_t count = 0, bytes = 0; *link; link = &(*link)->next) {
        bytes += (size_t)(*link)->identity.st_size;
        if (++count > most_kept || (count > 1 && bytes > MOST_LOADED_BYTES) ||
            (!(*link)->mappers && !(*link)->is_whole))
            break;
    }
    LoadedSnapshot *dropped = *link ? unlist(link) : NULL;
    lock_release(&list.lock);
    if (dropped)
        loaded_release(dropped);
    return dropped != NULL;
}

void loaded_end_mapping(LoadedSnapshot *loaded)
{
    lock_acquire(&list.lock);
    loaded->mappers--;
    close_if_unwanted(loaded);
    lock_release(&list.lock);
    while (drop_one(MOST_LOADED))
        continue;
}

bool loaded_shed(void)
{
    uint32_t count = 0;
    lock_acquire(&list.lock);
    for (const LoadedSnapshot *each = list.first; each; each = each->next)
        count++;
    lock_release(&list.lock);
    return count && drop_one(count - 1);
}

/* ---- OpenedFile ---- */

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static LoadedSnapshot *find_or_add(const Archive *archive)
{
    struct stat identity;
    if (fstat(archive->fd, &identity) != 0)
        return NULL;
    lock_acquire(&list.lock);
    LoadedSnapshot **link = &list.first;
    while (*link && ((*link)->checksum != archive->header.checksum ||
                     !is_same_file(&(*link)->identity, &identity)))
        link = &(*link)->next;
    LoadedSnapshot *loaded = *link;
    if (loaded)
        *link = loaded->next;
    else if ((loaded = malloc(sizeof *loaded)))
        *loaded = (LoadedSnapshot){.image.fd = -1,
                                   .identity = identity,
                                   .checksum = archive->header.checksum,
                                   .load_lock = PTHREAD_MUTEX_INITIALIZER,
                                   .users = 1,
                                   .is_listed = true};
    if (loaded) {
        loaded->next = list.first;
        list.first = loaded;
        loaded->users++;
        loaded->mappers++;
    }
    lock_release(&list.lock);
    return loaded;
}

static bool read_kept_parts(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle)
{
    for (SnapshotPart part = 0; part < KEPT_PARTS; part++)
        if (!archive_take(archive, part, &loaded->kept.parts[part], obstacle))
            return false;
    loaded->state = state_read(snapshot_part(&loaded->kept, PART_STATE));
    return file_list_read(&loaded->files, snapshot_part(&loaded->kept, PART_FILES)) ||
           obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
}

/* Whoever has waited for a step that has failed gets its cause. */
static bool take_step(LoadedSnapshot *loaded, _Atomic bool *is_done,
                      bool (*step)(LoadedSnapshot *, const Archive *, Obstacle *),
                      const Archive *archive, Obstacle *obstacle)
{
    if (*is_done)
        return true;
    lock_acquire(&loaded->load_lock);
    if (!*is_done && !*loaded->failure.text)
        *is_done = step(loaded, archive, &loaded->failure);
    *obstacle = loaded->failure;
    lock_release(&loaded->load_lock);
    return *is_done;
}

LoadedSnapshot *loaded_open(const Archive *archive, Obstacle *obstacle)
{
    LoadedSnapshot *loaded = find_or_add(archive);
    if (!loaded) {
        obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
    } else if (!take_step(loaded, &loaded->is_open, read_kept_parts, archive, obstacle)) {
        loaded_end_mapping(loaded);
        loaded_release(loaded);
        loaded = NULL;
    }
    return loaded;
}

/* ---- Completing ---- */

typedef struct {
    LoadedSnapshot *loaded;
    OutBytes manifest;
    Shelf *shelf;
    bool is_done;
} ClassLoading;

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
    ClassLoading *loading = context;
    LoadedSnapshot *loaded = loading->loaded;
    const StateTables *state = &loaded->state;
    const Class **classes = calloc(state->saved.class_count + 1UL, sizeof *classes);
    loaded->numbered.classes = classes;
    if (!classes)
        return;
    loaded->template = template_of_lineage(state->saved.lineage);
    for (uint32_t i = 0; loaded->template && i < state->saved.template_classes; i++)
        classes[state->numbers[i]] = class_table[loaded->template->classes.ids[i]];
    loaded->numbered.count = manifest_load(in_bytes_of(&loading->manifest), classes,
                                           state->saved.class_count, loading->shelf);
    loading->is_done = loaded->numbered.count == state->saved.class_count && list_classes(loaded);
}

typedef struct {
    LoadedSnapshot *loaded;
    const Archive *archive;
    char *mapped;
    Obstacle obstacle;
    bool is_done;
} HeapReading;

static void *read_heap(void *context)
{
    HeapReading *reading = context;
    reading->is_done = heap_load_bytes(reading->archive, &reading->loaded->image, &reading->mapped,
                                       &reading->obstacle);
    return NULL;
}

typedef struct {
    HeapReading *reading;
    NumberedClasses numbered;
} HeapRelocating;

static void relocate_heap(void *context)
{
    const HeapRelocating *job = context;
    HeapReading *reading = job->reading;
    reading->is_done = heap_load_relocate(reading->archive, &reading->loaded->image,
                                          reading->mapped, job->numbered, &reading->obstacle);
}

static bool load_rest(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle)
{
    const StateTables *state = &loaded->state;
    loaded->image = (HeapImage){.fd = -1,
                                .size = state->saved.image_size,
                                .states = state->states,
                                .old_size = state->saved.old_size,
                                .cards = state->cards};
    HeapReading reading = {.loaded = loaded, .archive = archive};
    pthread_t reader;
    if (atoll_thread_create(&reader, read_heap, &reading) != 0)
        return obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
    ClassLoading loading = {.loaded = loaded, .shelf = shelf_new(false)};
    bool ok = archive_take(archive, PART_CLASSES, &loading.manifest, obstacle) &&
              ((rescue_attempt(load_classes, &loading) && loading.is_done) ||
               obstruct(obstacle, "its classes cannot be made again"));
    out_bytes_free(&loading.manifest);
    shelf_release(loading.shelf);
    pthread_join(reader, NULL);
    HeapRelocating job = {&reading,
                          ok && reading.is_done ? loaded->numbered : (NumberedClasses){0}};
    if (!rescue_attempt(relocate_heap, &job))
        reading.is_done = obstruct(&reading.obstacle, "its classes cannot be read back from disk");
    if (!ok || !reading.is_done)
        return ok && obstruct(obstacle, "%s", reading.obstacle.text);
    loaded->constraints =
        (SavedConstraints){snapshot_part(&loaded->kept, PART_CONSTRAINTS), loaded->numbered};
    loaded->seeds =
        compiled_read_profiles(snapshot_part(&loaded->kept, PART_PROFILES), loaded->numbered);
    return true;
}

bool loaded_complete(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle)
{
    return take_step(loaded, &loaded->is_whole, load_rest, archive, obstacle);
}
