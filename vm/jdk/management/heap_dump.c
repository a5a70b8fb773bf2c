/* The names of the files, and the messages, are HotSpot's. */
#include "jdk/management/heap_dump.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/heap/hprof.h"
#include "jdk/core/reports.h"
#include "jdk/io/path.h"
#include "jdk/management/flags.h"

#define LAST_DUMP_LINK ".last-heap-dump"

typedef struct {
    int error; /* An errno value. */
    bool was_created;
    int64_t size;
} DumpOutcome;

/* A dump holds the program's secrets, so only its user may read it. Half a dump is removed: nothing
 * can open it, and it may be what has filled the disk. */
static DumpOutcome dump_to_file(Thread *t, const char *path, DumpRequest request)
{
    request.fd = path_open(t, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (request.fd < 0)
        return (DumpOutcome){.error = errno};
    safepoint_begin(t);
    DumpOutcome outcome = {hprof_dump_and_resume(t, request), .was_created = true};
    outcome.size = lseek(request.fd, 0, SEEK_CUR);
    stdio_close(t, request.fd);
    if (outcome.error)
        PATH_CALL(t, held, AT_FDCWD, path, TO_ALTER_ENTRY, unlink(held.name));
    return outcome;
}

static void dump_heap(Thread *t, UNUSED Handle self, Handle file, bool is_live)
{
    const char *path =
        exception_require(t, file) ? string_to_utf8(t, handle_get(file), NULL) : NULL;
    if (path && (errno = dump_to_file(t, path, (DumpRequest){.collects = is_live}).error))
        throw_errno(t, "java/io/IOException");
}

static bool is_folder(Thread *t, const char *path)
{
    struct stat status;
    path = path_resolve(t, path);
    return SYSTEM_CALL(t, stat(path, &status)) == 0 && S_ISDIR(status.st_mode);
}

/* HeapDumpPath names the file, or a folder for it. */
static const char *name_file(Thread *t, const char *given, bool is_compressed)
{
    if (*given && !is_folder(t, given))
        return scratch_printf(t, "%s", given);
    bool needs_slash = *given && given[strlen(given) - 1] != '/';
    return scratch_printf(t, "%s%sjava_pid%d.hprof%s", given, needs_slash ? "/" : "",
                          t->isolate->resources.pid.number, is_compressed ? ".gz" : "");
}

static bool works_in_own_folder(const Thread *t)
{
    const AtollSpec *spec = &t->isolate->options->spec;
    return spec->files.own_dir && !strcmp(spec->cwd, spec->files.own_dir);
}

/* Each run has a new pid, and a program's own folder outlasts its runs, so a crash loop would fill
 * the host's disk. A link names the one dump that is kept, since a name alone does not show who has
 * written a file. */
static void replace_last_dump(Thread *t, const char *name)
{
    char last[NAME_MAX + 1] = "";
    PATH_CALL(t, held, AT_FDCWD, LAST_DUMP_LINK, TO_ALTER_ENTRY,
              (int)readlink(held.name, last, sizeof last - 1));
    if (fnmatch("java_pid*.hprof*", last, FNM_PATHNAME) == 0) {
        if (strcmp(last, name) != 0)
            PATH_CALL(t, held, AT_FDCWD, last, TO_ALTER_ENTRY, unlink(held.name));
        PATH_CALL(t, held, AT_FDCWD, LAST_DUMP_LINK, TO_ALTER_ENTRY, unlink(held.name));
    }
    PATH_CALL(t, held, AT_FDCWD, LAST_DUMP_LINK, TO_CREATE, symlink(name, held.name));
}

/* Returns whether the dump is whole. */
static bool dump_and_report(Thread *t, const char *path, DumpRequest request)
{
    report_text(t, "Dumping heap to %s ...\n", path);
    int64_t start = clock_now();
    DumpOutcome outcome = dump_to_file(t, path, request);
    if (!outcome.error)
        report_text(t, "Heap dump file created [%lld bytes in %.3f secs]\n",
                    (long long)outcome.size, (double)(clock_now() - start) / NS_PER_SECOND);
    else if (outcome.was_created)
        report_text(t, "Dump file is incomplete: %s\n", strerror(outcome.error));
    else
        report_text(t, "Unable to create %s: %s\n", path, strerror(outcome.error));
    return !outcome.error;
}

void heap_dump_on_out_of_memory(Thread *t, const char *message)
{
    HANDLE_SCOPE(t);
    LiveFlag flag;
    live_flag_find(t, "HeapDumpOnOutOfMemoryError", &flag);
    if (strcmp(flag.text, "true") != 0)
        return;
    report_text(t, "java.lang.OutOfMemoryError: %s\n", message);
    const Class *error = object_class(isolate_root(t, ROOT_OUT_OF_MEMORY));
    live_flag_find(t, "HeapDumpGzipLevel", &flag);
    DumpRequest request = {.gzip_level = (int)strtol(flag.text, NULL, 10),
                           .top_frame = class_declared_method(error, "<init>", "()V")};
    live_flag_find(t, "HeapDumpPath", &flag);
    const char *path = name_file(t, flag.text, request.gzip_level > 0);
    if (!exception_pending(t) && dump_and_report(t, path, request) && !*flag.text &&
        works_in_own_folder(t))
        replace_last_dump(t, path);
    exception_catch(t);
}

static const Native natives[] = {
    NATIVE("dumpHeap0(LZ)V", dump_heap),
};

const NativeClass heap_dump_natives[] = {
    NATIVE_CLASS("com/sun/management/internal/HotSpotDiagnostic", natives),
    {0},
};
