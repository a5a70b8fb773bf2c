#include "admin/snapshots/folder.h"

#include "admin/support/clock.h"
#include "admin/support/removal.h"
#include "admin/support/walk.h"
#include "base/text.h"

#include <errno.h>
#include <event2/util.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

#define IMAGE ".snapshot"
#define LABEL ".label"

/* What is left free: this much, or that part of a small disk. */
#define RESERVE_BYTES (UINT64_C(256) << 20)
enum { RESERVE_DIVISOR = 8 };

static Path path_of(const DataDir *dir, const char *stem, const char *suffix)
{
    return data_dir_path(dir, SNAPSHOT_FOLDER "/%s%s", stem, suffix);
}

Path snapshot_folder_of_code(const DataDir *dir, SnapshotId id)
{
    return data_dir_path(dir, "artifacts/" SNAPSHOT_CODE_PREFIX "%s", id.text);
}

/* ---- Labels ---- */

void snapshot_label_free(SnapshotLabel *label)
{
    free(label->key);
    free(label->name);
    free(label->run_created_at);
    free(label->java_version);
}

/* Damage must not turn one program's key into another's. */
static json_int_t checksum_of(const char *key)
{
    return (json_int_t)crc32_z(0, (const Bytef *)key, strlen(key));
}

static bool write_label(const DataDir *dir, const SnapshotLabel *label)
{
    json_t *whole = json_pack(
        "{ss sI ss? sI ss ss? sI sI}", "key", label->key, "checksum", checksum_of(label->key),
        "name", label->name, "run_id", (json_int_t)label->run_id, "run_created_at",
        label->run_created_at, "java_version", label->java_version, "created_ns",
        (json_int_t)label->created_ns, "code_bytes", (json_int_t)label->code_bytes);
    char *text = whole ? json_dumps(whole, JSON_COMPACT) : NULL;
    json_decref(whole);
    errno = ENOMEM;
    bool ok = text && file_replace(path_of(dir, label->id.text, LABEL).text, text, strlen(text));
    free(text);
    return ok;
}

static char *copy_member(const json_t *whole, const char *name)
{
    const char *text = json_string_value(json_object_get(whole, name));
    return text ? strdup(text) : NULL;
}

/* Free the label in either case. */
static bool read_label(const char *path, SnapshotLabel *label)
{
    json_t *whole = json_load_file(path, 0, NULL);
    label->key = copy_member(whole, "key");
    label->name = copy_member(whole, "name");
    label->run_created_at = copy_member(whole, "run_created_at");
    label->java_version = copy_member(whole, "java_version");
    label->run_id = json_integer_value(json_object_get(whole, "run_id"));
    label->created_ns = json_integer_value(json_object_get(whole, "created_ns"));
    label->code_bytes = MAX(json_integer_value(json_object_get(whole, "code_bytes")), 0);
    bool ok = label->key && label->run_created_at && label->created_ns > 0 &&
              json_integer_value(json_object_get(whole, "checksum")) == checksum_of(label->key);
    json_decref(whole);
    return ok;
}

/* ---- Finding ---- */

/* False unless the name is an id and that suffix. */
static bool parse_name(const char *name, const char *suffix, SnapshotId *id)
{
    size_t length = strspn(name, "0123456789abcdef");
    snprintf(id->text, sizeof id->text, "%s", name);
    return length == sizeof id->text - 1 && !strcmp(name + length, suffix);
}

static bool is_file(const char *path, struct stat *status)
{
    return lstat(path, status) == 0 && S_ISREG(status->st_mode);
}

static void sweep_code(const DataDir *dir)
{
    TreeWalk *walk = walk_begin(data_dir_path(dir, "artifacts").text);
    for (WalkEntry entry; walk && walk_next(walk, &entry);) {
        SnapshotId id;
        if (starts_with(entry.name, SNAPSHOT_CODE_PREFIX) &&
            parse_name(entry.name + strlen(SNAPSHOT_CODE_PREFIX), "", &id) &&
            access(path_of(dir, id.text, LABEL).text, F_OK) != 0)
            remove_tree(snapshot_folder_of_code(dir, id).text);
    }
    walk_end(walk);
}

int snapshot_folder_scan(const DataDir *dir, SnapshotLabelVisitor *visit, void *context)
{
    int damaged = 0;
    TreeWalk *walk = walk_begin(path_of(dir, "", "").text);
    for (WalkEntry entry; walk && walk_next(walk, &entry);) {
        SnapshotLabel label = {0};
        struct stat image;
        struct stat status;
        bool is_label = parse_name(entry.name, LABEL, &label.id);
        if (!(is_label || parse_name(entry.name, IMAGE, &label.id)) ||
            !is_file(path_of(dir, label.id.text, IMAGE).text, &image) ||
            !is_file(path_of(dir, label.id.text, LABEL).text, &status)) {
            remove_tree(path_of(dir, entry.name, "").text);
        } else if (is_label && read_label(path_of(dir, entry.name, "").text, &label)) {
            label.size_bytes = image.st_size;
            label.used_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
            visit(context, &label);
        } else if (is_label) {
            damaged++;
            snapshot_folder_remove(dir, label.id);
            snapshot_label_free(&label);
        }
    }
    walk_end(walk);
    sweep_code(dir);
    return damaged;
}

int snapshot_folder_open(const DataDir *dir, SnapshotId id)
{
    return open(path_of(dir, id.text, IMAGE).text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
}

/* ---- Changing ---- */

int64_t snapshot_folder_room(const DataDir *dir)
{
    struct statvfs disk;
    if ((statvfs(path_of(dir, "", "").text, &disk) != 0 && statvfs(dir->root.text, &disk) != 0) ||
        disk.f_blocks == 0)
        return INT64_MAX;
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t reserve =
        MIN(RESERVE_BYTES, (uint64_t)disk.f_blocks * disk.f_frsize / RESERVE_DIVISOR);
    return (int64_t)MIN(free_bytes - MIN(free_bytes, reserve), INT64_MAX);
}

/* The folder is made each time, since it may be removed at any moment. */
static int open_draft(const DataDir *dir, const Path *draft)
{
    Path folder = path_of(dir, "", "");
    if (mkdir(folder.text, 0700) != 0 && (errno != EEXIST || chmod(folder.text, 0700) != 0))
        return -1;
    return open(draft->text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* A name with a dot is that of a draft, or of a folder that has been unpacked. Returns the size of
 * the rest. */
static int64_t link_code(const char *from, const Path *to)
{
    int64_t bytes = 0;
    TreeWalk *walk = walk_begin(from);
    int folder = walk && mkdir(to->text, 0700) == 0 ? open(to->text, O_PATH | O_CLOEXEC) : -1;
    for (WalkEntry entry; folder >= 0 && walk_next(walk, &entry);) {
        struct stat status;
        if (!strchr(entry.name, '.') &&
            linkat(entry.folder, entry.name, folder, entry.name, 0) == 0 &&
            fstatat(folder, entry.name, &status, 0) == 0)
            bytes += status.st_size;
    }
    walk_end(walk);
    if (folder >= 0)
        close(folder);
    return bytes;
}

static int publish(const DataDir *dir, SnapshotLabel *label, int fd, const Path *draft)
{
    struct stat status;
    if (fsync(fd) != 0 || fstat(fd, &status) != 0 ||
        rename(draft->text, path_of(dir, label->id.text, IMAGE).text) != 0)
        return errno;
    label->size_bytes = status.st_size;
    label->created_ns = label->used_ns = clock_epoch_ns();
    return write_label(dir, label) ? 0 : errno;
}

int snapshot_folder_add(const DataDir *dir, SnapshotLabel *label, const char *code,
                        SnapshotFiller *fill, void *context)
{
    uint64_t number;
    evutil_secure_rng_get_bytes(&number, sizeof number);
    snprintf(label->id.text, sizeof label->id.text, "%016" PRIx64, number);
    Path draft = path_of(dir, DRAFT_PREFIX, label->id.text);
    int fd = open_draft(dir, &draft);
    if (fd < 0) {
        int cause = errno;
        fill(context, -1);
        return cause;
    }
    Path kept_code = snapshot_folder_of_code(dir, label->id);
    label->code_bytes = link_code(code, &kept_code);
    int cause = fill(context, fd);
    cause = cause ? cause : publish(dir, label, fd, &draft);
    close(fd);
    if (cause) {
        unlink(draft.text);
        snapshot_folder_remove(dir, label->id);
    }
    return cause;
}

void snapshot_folder_touch(const DataDir *dir, SnapshotId id)
{
    utimensat(AT_FDCWD, path_of(dir, id.text, LABEL).text, NULL, 0);
}

bool snapshot_folder_remove(const DataDir *dir, SnapshotId id)
{
    remove_tree(snapshot_folder_of_code(dir, id).text);
    return (unlink(path_of(dir, id.text, LABEL).text) == 0 || errno == ENOENT) &&
           (unlink(path_of(dir, id.text, IMAGE).text) == 0 || errno == ENOENT);
}
