#include "host/cache/rehearsal.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/embed.h"
#include "host/lifecycle.h"
#include "runtime/library.h"
#include "runtime/resources/stdio.h"

#define MAIN_CLASS "Rehearsal"
#define CLASS_FILE MAIN_CLASS ".class"
#define JAR_FILE MAIN_CLASS ".jar"

/* CMakeLists.txt builds these files, and states the dependency. */
EMBED(rehearsal_class, REHEARSAL_DIR "/" CLASS_FILE);
EMBED(rehearsal_jar, REHEARSAL_DIR "/" JAR_FILE);

enum { HEAP_BYTES = 32 << 20, WALL_SECONDS = 20 };

static bool put_file(int folder, const char *name, const char *start, const char *end)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0)
        return false;
    size_t size = (uintptr_t)end - (uintptr_t)start;
    bool is_written = write(fd, start, size) == (ssize_t)size;
    return close(fd) == 0 && is_written;
}

static void perform(Thread *t, intptr_t argument)
{
    const Template *template = (const Template *)argument;
    template_retain(template);
    if (!lifecycle_open_heap(t, template))
        return;
    if (stdio_enter(t->isolate) == 0)
        library_run_program(t);
    else
        isolate_halt(t, 1);
}

static void run(const Template *template, AtollSpec spec)
{
    static const char *const options[] = {"-Xint"};
    spec.vm_options = (AtollStrings){options, COUNT_OF(options)};
    spec.limits = (AtollLimits){.heap_bytes = HEAP_BYTES, .wall_seconds = WALL_SECONDS};
    AtollError unused;
    Isolate *isolate = lifecycle_new(&spec, ISOLATE_REHEARSAL, &unused);
    if (!isolate || !lifecycle_start(isolate, perform, (intptr_t) template, &unused))
        return;
    atoll_isolate_join(isolate);
    atoll_isolate_release(isolate);
}

/* The files are not put in the cache's folder, since only a path can name them to Java code, and
 * someone else may own a folder on that path. */
void rehearse(const Template *template)
{
    const char *temp = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/atoll-XXXXXX", temp && *temp == '/' ? temp : P_tmpdir);
    if (!mkdtemp(path))
        return;
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        AtollStrings here = {(const char *const[]){path}, 1};
        if (put_file(folder, JAR_FILE, rehearsal_jar, rehearsal_jar_end))
            run(template, (AtollSpec){.jar = JAR_FILE, .args = here, .cwd = path});
        if (put_file(folder, CLASS_FILE, rehearsal_class, rehearsal_class_end))
            run(template, (AtollSpec){.main_class = MAIN_CLASS, .classpath = here, .cwd = path});
        unlinkat(folder, JAR_FILE, 0);
        unlinkat(folder, CLASS_FILE, 0);
        close(folder);
    }
    rmdir(path);
}
