/* A death hands a process's children to another parent, so all are found before any is killed.
 *
 * They are looked for twice. Only a search that stops each process as it goes is sure to catch up
 * with one that keeps forking. But a group with a stopped member gets SIGHUP from the kernel if its
 * last tie to the session exits just then, and the children of those that die of it are lost. So
 * the first search disturbs nobody. Unlike the children of a stopped process, those that it finds
 * can be reaped meanwhile; the kernel reuses an id only after it has gone through all the others.
 */
#include "base/process_tree.h"

#include <dirent.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vector.h"

enum { MOST_PAUSES = 200, PAUSE_MICROSECONDS = 500 };

/* getpgid or getsid. */
typedef pid_t LeaderOf(pid_t member);

typedef struct {
    int signal; /* For each process that is found: SIGSTOP, or 0. */
    LeaderOf
        *leader_of; /* Unless NULL, those that follow the leader are the roots of the search. */
    pid_t leader;
    pid_t *ids; /* Each after its parent. */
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

static bool is_member(const Search *search, pid_t pid)
{
    return search->leader_of && search->leader_of(pid) == search->leader;
}

static void add_members(Search *search)
{
    kill(-search->leader, search->signal);
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry = readdir(processes); entry; entry = readdir(processes)) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && is_member(search, pid))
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
        if (!is_member(search, pid))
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

static void kill_found(const Search *search)
{
    for (uint32_t i = search->count; i-- > 0;) {
        kill(-search->ids[i], SIGKILL);
        kill(search->ids[i], SIGKILL);
    }
}

/* Each becomes the caller's child when its parent, which comes before it, has died. */
static void reap_found(const Search *search)
{
    int pauses = MOST_PAUSES;
    for (uint32_t i = 0; i < search->count; i++) {
        while (search->ids[i] != search->leader && waitpid(search->ids[i], NULL, WNOHANG) == 0 &&
               pauses-- > 0)
            usleep(PAUSE_MICROSECONDS);
    }
}

static void kill_with_descendants(pid_t pid, LeaderOf *leader_of)
{
    Search searches[] = {{.signal = 0}, {.signal = SIGSTOP}};
    for (Search *search = searches; search < searches + 2; search++) {
        search->leader_of = leader_of;
        search->leader = pid;
        if (leader_of)
            add_members(search);
        else
            add(search, pid);
        add_descendants(search);
    }
    kill_found(&searches[0]);
    kill_found(&searches[1]);
    for (Search *search = searches; search < searches + 2; search++) {
        if (leader_of == getsid && getpid() == 1)
            reap_found(search);
        free(search->ids);
    }
}

void process_kill_tree(pid_t pid)
{
    kill_with_descendants(pid, NULL);
}

void process_kill_group(pid_t leader)
{
    kill_with_descendants(leader, getpgid);
    kill(-leader, SIGKILL);
}

void process_kill_session(pid_t leader)
{
    kill_with_descendants(leader, getsid);
}
