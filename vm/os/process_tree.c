/* A death hands a process's children to another parent, so all are found before any is killed.
 *
 * They are looked for twice. Only a search that stops each process as it goes is sure to catch up
 * with one that keeps forking. But a group with a stopped member gets SIGHUP from the kernel if its
 * last tie to the session exits just then, and the children of those that die of it are lost. So
 * the first search disturbs nobody. Unlike the children of a stopped process, those that it finds
 * can be reaped meanwhile; the kernel reuses an id only after it has gone through all the others.
 */
#include "os/process_tree.h"

#include <dirent.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/vector.h"

typedef struct {
    int signal;  /* For each process that is found: SIGSTOP, or 0. */
    pid_t group; /* Whose members are the roots of the search, or 0. */
    pid_t *ids;  /* Each after its parent. */
    uint32_t count;
    uint32_t capacity;
} Search;

static void add(Search *search, pid_t pid)
{
    if (pid <= 1 || kill(pid, search->signal) < 0)
        return;
    if (VECTOR_RESERVE(search->ids, search->capacity, search->count + 1))
        search->ids[search->count++] = pid;
    else
        kill(pid, SIGKILL);
}

static void add_members(Search *search)
{
    kill(-search->group, search->signal);
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry = readdir(processes); entry; entry = readdir(processes)) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && getpgid(pid) == search->group)
            add(search, pid);
    }
    closedir(processes);
}

static void add_listed(Search *search, const char *path)
{
    FILE *list = fopen(path, "re");
    if (!list)
        return;
    char *word = NULL;
    size_t capacity = 0;
    while (getdelim(&word, &capacity, ' ', list) > 0) {
        pid_t pid = (pid_t)strtol(word, NULL, 10);
        if (!search->group || getpgid(pid) != search->group)
            add(search, pid);
    }
    free(word);
    fclose(list);
}

static void add_descendants(Search *search)
{
    for (uint32_t i = 0; i < search->count; i++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", search->ids[i]);
        glob_t lists = {0};
        glob(pattern, GLOB_NOSORT, NULL, &lists);
        for (size_t j = 0; j < lists.gl_pathc; j++)
            add_listed(search, lists.gl_pathv[j]);
        globfree(&lists);
    }
}

static void kill_found(Search *search)
{
    for (uint32_t i = search->count; i-- > 0;) {
        kill(-search->ids[i], SIGKILL);
        kill(search->ids[i], SIGKILL);
    }
    free(search->ids);
}

static void kill_with_descendants(pid_t pid, bool leads_group)
{
    Search searches[] = {{.signal = 0}, {.signal = SIGSTOP}};
    for (Search *search = searches; search < searches + 2; search++) {
        search->group = leads_group ? pid : 0;
        if (leads_group)
            add_members(search);
        else
            add(search, pid);
        add_descendants(search);
    }
    kill_found(&searches[0]);
    kill_found(&searches[1]);
}

void process_kill_tree(pid_t pid)
{
    kill_with_descendants(pid, false);
}

void process_kill_group(pid_t leader)
{
    kill_with_descendants(leader, true);
    kill(-leader, SIGKILL);
}
