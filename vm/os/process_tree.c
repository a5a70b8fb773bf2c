/* Every process is stopped before any is killed: a death would hand its children to another parent,
 * and can make the kernel send SIGHUP to the rest of its group. */
#include "os/process_tree.h"

#include <dirent.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/vector.h"

/* Stopped processes, each after its parent. A stopped process can neither start nor reap children,
 * so its children's ids cannot be reused. */
typedef struct {
    pid_t *ids;
    uint32_t count;
    uint32_t capacity;
} Victims;

static void stop(Victims *victims, pid_t pid)
{
    if (pid <= 1 || kill(pid, SIGSTOP) < 0)
        return;
    if (VECTOR_RESERVE(victims->ids, victims->capacity, victims->count + 1))
        victims->ids[victims->count++] = pid;
    else
        kill(pid, SIGKILL);
}

/* Members of the skipped group have been stopped already. */
static void stop_listed(Victims *victims, const char *path, pid_t skipped_group)
{
    FILE *list = fopen(path, "re");
    if (!list)
        return;
    char *word = NULL;
    size_t capacity = 0;
    while (getdelim(&word, &capacity, ' ', list) > 0) {
        pid_t pid = (pid_t)strtol(word, NULL, 10);
        if (getpgid(pid) != skipped_group)
            stop(victims, pid);
    }
    free(word);
    fclose(list);
}

static void kill_with_descendants(Victims *victims, pid_t skipped_group)
{
    for (uint32_t i = 0; i < victims->count; i++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", victims->ids[i]);
        glob_t lists = {0};
        glob(pattern, GLOB_NOSORT, NULL, &lists);
        for (size_t j = 0; j < lists.gl_pathc; j++)
            stop_listed(victims, lists.gl_pathv[j], skipped_group);
        globfree(&lists);
    }
    for (uint32_t i = victims->count; i-- > 0;) {
        kill(-victims->ids[i], SIGKILL);
        kill(victims->ids[i], SIGKILL);
    }
    free(victims->ids);
}

void process_kill_tree(pid_t pid)
{
    Victims victims = {0};
    stop(&victims, pid);
    kill_with_descendants(&victims, 0);
}

void process_kill_group(pid_t leader)
{
    Victims victims = {0};
    kill(-leader, SIGSTOP);
    DIR *processes = opendir("/proc");
    if (processes) {
        for (const struct dirent *entry = readdir(processes); entry; entry = readdir(processes)) {
            pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            if (pid > 0 && pid != leader && getpgid(pid) == leader)
                stop(&victims, pid);
        }
        closedir(processes);
    }
    kill_with_descendants(&victims, leader);
    kill(-leader, SIGKILL);
}
