#include "jdk/io/own_process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/kernel_file.h"
#include "classes/image.h"
#include "jdk/instrument/attach_listener.h"
#include "os/pathname.h"

#define SELF "/proc/self"

/* ---- Names ---- */

const char *own_process_resolve(Thread *t, const char *path)
{
    /* The isolate reaches its own listener without a socket, but jdk.attach first looks for one. */
    if (attach_listener_is_own(t, path))
        return "/dev/null";
    if (isolate_spec(t)->caller.terminal && strcmp(path, "/dev/tty") == 0)
        return isolate_spec(t)->caller.terminal;
    const char *rest = pathname_after_number(path, "/proc");
    int64_t pid = rest ? strtoll(path + strlen("/proc/"), NULL, 10) : 0;
    bool is_callers = pid && pid == isolate_spec(t)->caller.pid;
    if (!is_callers && (!pid_is_virtual(pid) || pid_started_at(pid) < 0))
        return path;
    /* Another isolate's id leads to the folder of the host's first thread, where little can be
     * read. */
    if (pid != t->isolate->resources.pid.number)
        return scratch_printf(t, "/proc/%d/task/%d%s", getpid(), getpid(), rest);
    /* The slash names the folder, not the link. */
    return scratch_printf(t, SELF "%s", *rest ? rest : "/");
}

const char *own_process_present(Thread *t, const char *path, const char *result)
{
    if (!pathname_after(path, SELF) && !pathname_after(path, "/proc/thread-self")) {
        const Aliases *aliases = &t->isolate->snapshot.aliases;
        char *buffer = aliases->count ? scratch_alloc(t, PATH_MAX) : NULL;
        return buffer ? aliases_named(aliases, result, buffer) : result;
    }
    const char *number =
        pathname_after_number(result, "/proc") ? result + strlen("/proc/") : result;
    char *rest = NULL;
    if (strtol(number, &rest, 10) != getpid() || !pathname_after(rest, ""))
        return result;
    return scratch_printf(t, "%.*s%d%s", (int)(number - result), result,
                          t->isolate->resources.pid.number, rest);
}

const char *own_process_directory(Thread *t)
{
    const AtollSpec *spec = isolate_spec(t);
    char *path = atoll_spec_borrows_process(spec) ? scratch_alloc(t, PATH_MAX) : NULL;
    return path && getcwd(path, PATH_MAX) ? path : spec->cwd;
}

/* ---- Files ---- */

static pid_t parent_of(const Thread *t)
{
    const AtollCaller *caller = &isolate_spec(t)->caller;
    return caller->pid ? caller->parent : getpid();
}

static void write_word(FILE *out, const char *word)
{
    fwrite(word, 1, strlen(word) + 1, out);
}

static void write_words(FILE *out, AtollStrings words)
{
    for (size_t i = 0; i < words.count; i++)
        write_word(out, words.items[i]);
}

static void write_command(const Thread *t, UNUSED const char *hosts, FILE *out)
{
    const AtollSpec *spec = isolate_spec(t);
    fprintf(out, "%s/bin/java%c", spec->java_home ? spec->java_home : image_jdk_dir(), '\0');
    write_words(out, spec->vm_options);
    if (spec->classpath.count)
        write_word(out, "-cp");
    for (size_t i = 0; i < spec->classpath.count; i++)
        fprintf(out, "%s%c", spec->classpath.items[i], i + 1 < spec->classpath.count ? ':' : '\0');
    if (spec->jar || spec->module)
        write_word(out, spec->jar ? "-jar" : "-m");
    const char *const targets[] = {spec->main_class, spec->jar, spec->module, spec->source_file};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i])
            write_word(out, targets[i]);
    write_words(out, spec->args);
}

/* Fields are numbered as in proc(5). The second is the command's name in parentheses, which may
 * itself hold spaces and parentheses. */
static void write_stat(const Thread *t, const char *hosts, FILE *out)
{
    enum { STATE = 3, PARENT, USER_TICKS = 14, SYSTEM_TICKS, THREADS = 20, START_TICKS = 22 };
    AtollStatus status;
    atoll_isolate_status(t->isolate, &status);
    int64_t tick_ns = kernel_tick_ns();
    const char *name = strchr(hosts, ' ');
    const char *next = strrchr(hosts, ')') + 1;
    fprintf(out, "%d%.*s", t->isolate->resources.pid.number, (int)(next - name), name);
    for (int field = STATE; *next == ' '; field++) {
        int length = 1 + (int)strcspn(next + 1, " \n");
        long long own = field == PARENT         ? parent_of(t)
                        : field == USER_TICKS   ? (int64_t)status.cpu_ns / tick_ns
                        : field == SYSTEM_TICKS ? 0
                        : field == THREADS      ? status.threads
                        : field == START_TICKS  ? t->isolate->resources.pid.since_boot_ns / tick_ns
                                                : -1;
        if (own < 0)
            fprintf(out, "%.*s", length, next);
        else
            fprintf(out, " %lld", own);
        next += length;
    }
    fputs(next, out);
}

static void write_status(const Thread *t, const char *hosts, FILE *out)
{
    AtollStatus status;
    atoll_isolate_status(t->isolate, &status);
    pid_t pid = t->isolate->resources.pid.number;
    const struct {
        const char *label;
        int value;
    } own[] = {{"Pid:", pid},    {"Tgid:", pid},          {"NSpid:", pid},
               {"NStgid:", pid}, {"PPid:", parent_of(t)}, {"Threads:", (int)status.threads}};
    for (const char *line = hosts; *line;) {
        int length = (int)strcspn(line, "\n");
        size_t i = 0;
        while (i < COUNT_OF(own) && strncmp(line, own[i].label, strlen(own[i].label)) != 0)
            i++;
        if (i < COUNT_OF(own))
            fprintf(out, "%s\t%d\n", own[i].label, own[i].value);
        else
            fprintf(out, "%.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
}

/* hosts is the text of the host's file of the same name. */
typedef void FileWriter(const Thread *t, const char *hosts, FILE *out);

static FileWriter *writer_of(const char *path)
{
    const char *name = pathname_after(path, SELF);
    if (!name)
        return NULL;
    return strcmp(name, "/stat") == 0      ? write_stat
           : strcmp(name, "/status") == 0  ? write_status
           : strcmp(name, "/cmdline") == 0 ? write_command
                                           : NULL;
}

static char *compose(Thread *t, FileWriter *writer, const char *hosts, size_t *size)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, size);
    if (out)
        writer(t, hosts, out);
    if (!out || fclose(out) != 0 || !text)
        exception_throw_out_of_memory(t, "C heap space");
    char *copy = text && !exception_pending(t) ? scratch_alloc(t, *size + 1) : NULL;
    if (copy)
        memcpy(copy, text, *size + 1);
    free(text);
    return copy;
}

bool own_process_writes(const char *path)
{
    return writer_of(path) != NULL;
}

int own_process_open(Thread *t, const char *path)
{
    size_t size = 0;
    const char *hosts = read_whole_file(t, path, NULL);
    const char *text = hosts ? compose(t, writer_of(path), hosts, &size) : NULL;
    int fd = text ? memfd_create("proc", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
    if (fd >= 0 && (pwrite(fd, text, size, 0) != (ssize_t)size ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) < 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

char *own_process_command(Thread *t, size_t *size)
{
    return compose(t, write_command, NULL, size);
}
