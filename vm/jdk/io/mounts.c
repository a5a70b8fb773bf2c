/* mounts.c: the mount table, for sun.nio.fs.
 *
 * The class library reads the table through a FILE. The FILE reads a copy in memory, so that the
 * ledger can close it without closing a descriptor. */
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>

#include "jdk/io/path.h"

static void release_table(void *table, UNUSED size_t size)
{
    fclose(table);
}

static FILE *mounts_open(Thread *t, const char *path, UNUSED const char *mode)
{
    size_t size;
    const char *text = read_whole_file(t, path_resolve(t, path), &size);
    FILE *table = text ? fmemopen(NULL, size + 1, "w+") : NULL;
    if (table && !ledger_add(t->isolate->resources.ledger, table, 0, release_table)) {
        fclose(table);
        table = NULL;
    }
    if (!table) {
        check_unix(t, -1);
        return NULL;
    }
    fwrite(text, 1, size, table);
    rewind(table);
    return table;
}

static void mounts_close(Thread *t, FILE *table)
{
    if (ledger_remove(t->isolate->resources.ledger, table, release_table))
        fclose(table);
}

static void store_text(Thread *t, Handle entry, uint32_t offset, const char *text)
{
    Object *bytes = bytes_from_text(t, text);
    object_set_ref(t, handle_get(entry), offset, bytes);
}

static int32_t mounts_next(Thread *t, FILE *table, Handle entry, char *buffer, int32_t size)
{
    struct mntent mount;
    if (!getmntent_r(table, &mount, buffer, size))
        return -1;
    store_text(t, entry, JDK_OFFSET(handle_get(entry), "name"), mount.mnt_fsname);
    store_text(t, entry, JDK_OFFSET(handle_get(entry), "dir"), mount.mnt_dir);
    store_text(t, entry, JDK_OFFSET(handle_get(entry), "fstype"), mount.mnt_type);
    store_text(t, entry, JDK_OFFSET(handle_get(entry), "opts"), mount.mnt_opts);
    return 0;
}

static void mounts_rewind(UNUSED Thread *t, FILE *table)
{
    rewind(table);
}

/* Skips a line and returns its length, or -1 at the end. */
static int32_t mounts_line_length(UNUSED Thread *t, FILE *table)
{
    int32_t length = 0;
    for (int c = 0; c != '\n' && (c = fgetc(table)) != EOF;)
        length++;
    return length ? length : -1;
}

static const Native linux_natives[] = {
    NATIVE("setmntent0(JJ)J", mounts_open),
    NATIVE("getmntent0(JLJI)I", mounts_next),
    NATIVE("endmntent(J)V", mounts_close),
    NATIVE_NOTHING("init()V"),
};

static const Native unix_natives[] = {
    NATIVE("rewind(J)V", mounts_rewind),
    NATIVE("getlinelen(J)I", mounts_line_length),
};

const NativeClass mount_natives[] = {
    NATIVE_CLASS("sun/nio/fs/LinuxNativeDispatcher", linux_natives),
    NATIVE_CLASS("sun/nio/fs/UnixNativeDispatcher", unix_natives),
    {0},
};
