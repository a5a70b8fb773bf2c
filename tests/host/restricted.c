/* restricted unit FILE COMMAND...: runs the command under the system-call filters of a unit file,
 * which systemd's own library installs. Root becomes nobody, in place of the unit's user.
 * restricted without CALL COMMAND...: runs it as on a kernel that lacks one system call. */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void *from_systemd(const char *name)
{
    glob_t found;
    if (glob("/usr/lib{/*,,64}/systemd/libsystemd-shared-*.so", GLOB_BRACE, NULL, &found) != 0)
        errx(EXIT_FAILURE, "libsystemd-shared is not installed");
    void *library = dlopen(found.gl_pathv[0], RTLD_NOW);
    globfree(&found);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        errx(EXIT_FAILURE, "%s", dlerror());
    return function;
}

static int call_plainly(const char *function)
{
    return ((int (*)(void))from_systemd(function))();
}

static int forbid_set(const char *name)
{
    const void *(*find)(const char *) = from_systemd("syscall_filter_set_find");
    int (*load)(uint32_t, const void *, uint32_t, bool) =
        from_systemd("seccomp_load_syscall_filter_set");
    return load(SECCOMP_RET_ALLOW, find(name), SECCOMP_RET_ERRNO | EPERM, false);
}

/* As the apply_ functions of systemd's src/core/execute.c. */
static const struct {
    const char *line;
    int (*apply)(const char *argument);
    const char *argument;
} filters[] = {
    {"MemoryDenyWriteExecute=yes", call_plainly, "seccomp_memory_deny_write_execute"},
    {"ProtectKernelModules=yes", forbid_set, "@module"},
    {"ProtectKernelTunables=yes", call_plainly, "seccomp_protect_sysctl"},
    {"RestrictSUIDSGID=yes", call_plainly, "seccomp_restrict_suid_sgid"},
};

static const char without_filter[] =
    " After Description Documentation Environment ExecReload ExecStart KillMode LimitNOFILE"
    " NoNewPrivileges OOMPolicy ProtectControlGroups ProtectSystem Restart RestartPreventExitStatus"
    " StateDirectory StateDirectoryMode TasksMax TimeoutStopSec Type UMask User WantedBy"
    " WorkingDirectory ";

static void apply_directive(const char *line)
{
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        if (strcmp(line, filters[i].line) != 0)
            continue;
        if (filters[i].apply(filters[i].argument) < 0)
            errx(EXIT_FAILURE, "cannot apply %s", line);
        return;
    }
    char key[64];
    snprintf(key, sizeof key, " %.*s ", (int)strcspn(line, "="), line);
    if (!strstr(without_filter, key))
        errx(EXIT_FAILURE, "say in %s whether systemd filters system calls for %s", __FILE__, line);
}

static void apply_unit(const char *path)
{
    FILE *unit = fopen(path, "re");
    if (!unit)
        err(EXIT_FAILURE, "%s", path);
    for (char line[1024]; fgets(line, sizeof line, unit);) {
        line[strcspn(line, "\n")] = '\0';
        if (!strchr("#[", line[0]))
            apply_directive(line);
    }
    fclose(unit);
    if (getuid() == 0 && (setgroups(0, NULL) < 0 || setgid(NOBODY) < 0 || setuid(NOBODY) < 0))
        err(EXIT_FAILURE, "cannot become nobody");
}

static void remove_call(const char *name)
{
    static const struct {
        const char *name;
        uint32_t number;
    } calls[] = {{"close_range", SYS_close_range},
                 {"memfd_create", SYS_memfd_create},
                 {"openat2", SYS_openat2}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(name, calls[i].name) != 0)
            continue;
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
            err(EXIT_FAILURE, "seccomp");
        return;
    }
    errx(EXIT_FAILURE, "unknown system call %s", name);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_FAILURE, "usage: restricted (unit FILE | without CALL) COMMAND...");
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (strcmp(argv[1], "unit") == 0)
        apply_unit(argv[2]);
    else
        remove_call(argv[2]);
    execvp(argv[3], argv + 3);
    err(EXIT_FAILURE, "%s", argv[3]);
}
