#include "admin/supervisor/code_store.h"

#include "admin/supervisor/artifacts.h"
#include "admin/supervisor/class_pack.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/jar.h"
#include "admin/support/location.h"
#include "admin/support/removal.h"
#include "admin/support/walk.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define CODE_FOLDER_NAME ".code"

/* For each hash of a stamp, a program that may have that copy. A wrong guess only costs a copy. */
static _Atomic int64_t holders[4096];

Path code_store_folder(const CodeStore *store)
{
    return artifact_kept_path(store->dir, store->program_id, CODE_FOLDER_NAME);
}

static Path path_in(const CodeStore *store, const char *name, const char *suffix)
{
    Path folder = code_store_folder(store);
    size_t used = strlen(folder.text);
    snprintf(folder.text + used, sizeof folder.text - used, "/%s%s", name, suffix);
    return folder;
}

/* A link changes an artifact's ctime. But its inode is not reused while the copy is there. */
CodeStamp code_stamp(const CodeStore *store, const char *path, CodeKind kind)
{
    CodeStamp stamp = {""};
    struct stat status;
    uint64_t hash;
    if (stat(path, &status) != 0)
        return stamp;
    struct timespec time = kind == CODE_ARTIFACT ? status.st_mtim : status.st_ctim;
    if (kind != CODE_FOLDER && S_ISREG(status.st_mode))
        snprintf(stamp.text, sizeof stamp.text, "%jx-%jx-%jx-%jx-%lx", (uintmax_t)status.st_dev,
                 (uintmax_t)status.st_ino, (uintmax_t)status.st_size, (uintmax_t)time.tv_sec,
                 time.tv_nsec);
    else if (kind == CODE_FOLDER && class_pack_hash(path, store->dir->root.text, &hash))
        snprintf(stamp.text, sizeof stamp.text, "%jx-%jx-%" PRIx64, (uintmax_t)status.st_dev,
                 (uintmax_t)status.st_ino, hash);
    return stamp;
}

/* copy_file_range shares the blocks where the file system can, but fails between file systems. The
 * program sees the copy's time and mode. */
static bool copy_file(const char *path, int out)
{
    int in = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    bool ok = in >= 0 && fstat(in, &status) == 0;
    for (off_t left = ok ? status.st_size : 0; ok && left > 0;) {
        ssize_t count = copy_file_range(in, NULL, out, NULL, (size_t)left, 0);
        count = count > 0 ? count : sendfile(out, in, NULL, (size_t)left);
        left -= count;
        ok = count > 0;
    }
    if (in >= 0)
        close(in);
    return ok && fchmod(out, (status.st_mode & ACCESSPERMS) | S_IRUSR) == 0 &&
           futimens(out, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
}

static bool write_code(const CodeStore *store, const char *path, CodeKind kind, int out)
{
    return kind == CODE_FOLDER ? class_pack_write(path, store->dir->root.text, out)
                               : copy_file(path, out);
}

/* Every later run trusts a copy that has its name, so it is synced before it gets that. */
static bool make_copy(const CodeStore *store, const char *path, CodeKind kind, const char *stamp)
{
    Path draft = path_in(store, DRAFT_PREFIX, "");
    unlink(draft.text);
    int out = open(draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = out >= 0 && write_code(store, path, kind, out) && fdatasync(out) == 0;
    int cause = ok ? EAGAIN : errno;
    ok = ok && !strcmp(code_stamp(store, path, kind).text, stamp) &&
         rename(draft.text, path_in(store, stamp, "").text) == 0;
    if (out >= 0)
        close(out);
    if (!ok) {
        unlink(draft.text);
        log_line("cannot keep a copy of %s, so a rollback will not have it: %s", path,
                 cause == EAGAIN ? "it has changed meanwhile" : strerror(cause));
    }
    return ok;
}

void code_store_add(const CodeStore *store, const char *path, CodeKind kind, const char *stamp,
                    const char *lender)
{
    _Atomic int64_t *holder =
        &holders[hash_bytes(HASH_START, stamp, strlen(stamp)) % (sizeof holders / sizeof *holders)];
    Path copy = path_in(store, stamp, "");
    bool is_there = access(copy.text, F_OK) == 0;
    if (!is_there) {
        Path shared = path_in(&(CodeStore){store->dir, *holder}, stamp, "");
        mkdir(artifacts_kept_folder(store->dir, store->program_id).text, 0700);
        mkdir(code_store_folder(store).text, 0700);
        is_there = link(kind == CODE_ARTIFACT ? path : shared.text, copy.text) == 0 ||
                   (lender && link(location_join(lender, "/", stamp).text, copy.text) == 0) ||
                   ((kind != CODE_JAR || jar_check_file(path) == 0) &&
                    make_copy(store, path, kind, stamp));
    }
    if (is_there)
        *holder = store->program_id;
}

/* An unpacked folder is not synced, so its name is good for the life of this process alone. */
static const char *unpacked_suffix(void)
{
    static _Thread_local char suffix[24];
    static _Atomic int64_t nonce;
    atomic_compare_exchange_strong(&nonce, &(int64_t){0}, clock_epoch_ns());
    snprintf(suffix, sizeof suffix, ".%" PRIx64, (uint64_t)nonce);
    return suffix;
}

bool code_store_find(const CodeStore *store, const char *stamp, bool is_folder, Path *copy)
{
    *copy = path_in(store, stamp, is_folder ? unpacked_suffix() : "");
    if (access(copy->text, R_OK) == 0)
        return true;
    Path draft = path_in(store, stamp, DRAFT_PREFIX);
    if (!is_folder)
        return false;
    remove_tree(draft.text);
    return class_pack_unpack(path_in(store, stamp, "").text, draft.text) &&
           rename(draft.text, copy->text) == 0;
}

static bool have_same_bytes(int a, int b)
{
    char one[16 << 10];
    char other[sizeof one];
    for (off_t at = 0;; at += (off_t)sizeof one) {
        ssize_t count = pread(a, one, sizeof one, at);
        if (count < 0 || pread(b, other, sizeof other, at) != count ||
            memcmp(one, other, (size_t)count) != 0)
            return false;
        if (count < (ssize_t)sizeof one)
            return true;
    }
}

bool code_store_matches(const CodeStore *store, const char *stamp, const char *path, CodeKind kind)
{
    int kept = open(path_in(store, stamp, "").text, O_RDONLY | O_CLOEXEC);
    if (kept < 0)
        return false;
    int latest = kind == CODE_FOLDER ? data_dir_open_scratch(store->dir)
                                     : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool matches = latest >= 0 && (kind != CODE_FOLDER || write_code(store, path, kind, latest)) &&
                   have_same_bytes(kept, latest);
    if (latest >= 0)
        close(latest);
    close(kept);
    return matches;
}

void code_store_prune(const CodeStore *store, const json_t *kept)
{
    TreeWalk *walk = walk_begin(path_in(store, "", "").text);
    for (WalkEntry entry; walk && walk_next(walk, &entry);) {
        const char *suffix = strchrnul(entry.name, '.');
        if (!json_object_getn(kept, entry.name, (size_t)(suffix - entry.name)) ||
            (*suffix && strcmp(suffix, unpacked_suffix()) != 0))
            remove_tree(path_in(store, entry.name, "").text);
    }
    walk_end(walk);
}
