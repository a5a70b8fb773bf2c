#include "host/snapshot/loaded.h"

#include "classes/manifest_load.h"
#include "host/snapshot/unpack.h"
#include "host/template.h"
#include "os/clock.h"
#include "os/lock.h"
#include "os/rescue.h"
#include "os/shelf.h"

#include <stdlib.h>
#include <unistd.h>

#define UNUSED_LIFE_NS (120 * NS_PER_SECOND)

enum { MOST_LOADED = 16, MOST_LOADED_BYTES = 512 << 20 };

static struct {
    pthread_mutex_t lock;
    LoadedSnapshot *first;
} list = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* ---- Letting go ---- */

static void release_classes(void *numbered)
{
    manifest_release(*(const NumberedClasses *)numbered);
}

void loaded_release(LoadedSnapshot *loaded)
{
    lock_acquire(&list.lock);
    bool is_last = --loaded->users == 0;
    lock_release(&list.lock);
    if (!is_last)
        return;
    rescue_attempt(release_classes, &loaded->numbered);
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

/* Drops the first that does not fit, has failed to load, or has been of no use for long. */
static bool drop_one(uint32_t most_kept)
{
    lock_acquire(&list.lock);
    int64_t stale_before = clock_now() - UNUSED_LIFE_NS;
    LoadedSnapshot **link = &list.first;
    for (size_t count = 0, bytes = 0; *link; link = &(*link)->next) {
        bytes += (size_t)(*link)->identity.st_size;
        if (++count > most_kept || (count > 1 && bytes > MOST_LOADED_BYTES) ||
            (!(*link)->mappers && (!(*link)->is_whole || (*link)->used_at < stale_before)))
            break;
    }
    LoadedSnapshot *dropped = *link ? unlist(link) : NULL;
    lock_release(&list.lock);
    if (dropped)
        loaded_release(dropped);
    return dropped != NULL;
}

void loaded_note_use(LoadedSnapshot *loaded)
{
    loaded->used_at = clock_now();
}

bool loaded_expire(void)
{
    return drop_one(MOST_LOADED);
}

void loaded_end_mapping(LoadedSnapshot *loaded)
{
    lock_acquire(&list.lock);
    loaded->mappers--;
    loaded_note_use(loaded);
    close_if_unwanted(loaded);
    lock_release(&list.lock);
    while (loaded_expire())
        continue;
}

size_t loaded_bytes_for_each_user(const LoadedSnapshot *loaded)
{
    lock_acquire(&list.lock);
    uint32_t isolates = loaded->users - loaded->is_listed;
    lock_release(&list.lock);
    return (loaded->image.size + loaded->image.old_size) / isolates;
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

/* ---- Opening ---- */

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

bool loaded_complete(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle)
{
    return take_step(loaded, &loaded->is_whole, unpack_classes_and_heap, archive, obstacle);
}
