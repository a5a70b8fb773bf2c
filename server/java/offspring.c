#include "server/java/offspring.h"

#include "base/child.h"
#include "base/vector.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    CallerRequest request;
    int socket;
} ChildWait;

static struct {
    ChildWait *items;
    uint32_t count;
    uint32_t capacity;
} waits;

/* ---- Starting ---- */

/* Fills a list of count strings, and terminates it. Returns what follows them in the text, or NULL
 * if that ends first. */
static char *split(char *text, const char *end, char **list, int32_t count)
{
    for (int32_t i = 0; text && i < count; i++) {
        list[i] = text;
        text = memchr(text, '\0', (size_t)(end - text));
        text += text != NULL;
    }
    list[count] = NULL;
    return text;
}

/* The list has the file, in the place that is spare before the arguments; and then the variables.
 */
static int32_t start_listed(CallerRequest request, const int *fds, char *text, size_t size)
{
    char **list = calloc((size_t)request.subject + (size_t)request.detail + 3, sizeof *list);
    if (!list)
        return -ENOMEM;
    ChildPlan plan = {text, list + 1, list + request.subject + 2,
                      .directory = fds[SPAWN_DIRECTORY]};
    memcpy(plan.streams, &fds[SPAWN_STREAMS], sizeof plan.streams);
    char *variables = split(text, text + size, list, 1 + request.subject);
    pid_t pid = 0;
    int error = split(variables, text + size, plan.envp, request.detail) ? child_start(&plan, &pid)
                                                                         : EINVAL;
    free((void *)list);
    return error ? -error : pid;
}

int32_t offspring_start(CallerRequest request, const int fds[SPAWN_FD_COUNT])
{
    struct stat status;
    if (request.subject < 1 || request.detail < 0 || fstat(fds[SPAWN_TEXT], &status) != 0)
        return -EINVAL;
    size_t size = (size_t)status.st_size;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fds[SPAWN_TEXT], 0);
    if (text == MAP_FAILED)
        return -errno;
    int32_t answer = start_listed(request, fds, text, size);
    munmap(text, size);
    return answer;
}

/* ---- Waiting ---- */

static void answer(ChildWait wait, int32_t result)
{
    send(wait.socket, &result, sizeof result, MSG_NOSIGNAL);
    close(wait.socket);
}

/* False if the child is still running. */
static bool try_answer(ChildWait wait)
{
    siginfo_t end = {0};
    int flags = WEXITED | WNOHANG | (wait.request.detail ? 0 : WNOWAIT);
    if (waitid(P_PID, (id_t)wait.request.subject, &end, flags) != 0)
        answer(wait, -errno);
    else if (end.si_pid)
        answer(wait, child_status(&end));
    else
        return false;
    return true;
}

void offspring_await(CallerRequest request, int socket)
{
    ChildWait wait = {request, socket};
    if (try_answer(wait))
        return;
    if (VECTOR_RESERVE(waits.items, waits.capacity, waits.count + 1))
        waits.items[waits.count++] = wait;
    else
        answer(wait, -ENOMEM);
}

void offspring_report(void)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < waits.count; i++) {
        if (!try_answer(waits.items[i]))
            waits.items[kept++] = waits.items[i];
    }
    waits.count = kept;
}
