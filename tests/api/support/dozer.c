#include "tests/api/support/dozer.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { PATIENCE_SECONDS = 120 };

json_t *load_dozer(int idle_seconds, const char *steps)
{
    return load_ready("Dozer", text("'idle_seconds': %d, 'args': [%s]", idle_seconds, steps));
}

json_t *load_neighbour(void)
{
    json_t *neighbour = load_ready("Dozer$Other", "'idle_seconds': 0, 'args': ['keep:1']");
    cr_assert(dozer_ask(neighbour, "check"));
    return neighbour;
}

int dozer_connect(const json_t *isolate)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtol(logs_of(isolate), NULL, 10)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

bool dozer_ask_on(int fd, const char *step)
{
    const char *line = text("%s\n", step);
    char answer[sizeof "ok\n"] = "";
    if (write(fd, line, strlen(line)) < 0)
        return false;
    cr_assert(read(fd, answer, sizeof answer - 1) >= 0 || errno != EAGAIN, "%s hangs", step);
    return !strcmp(answer, "ok\n");
}

bool dozer_ask(const json_t *isolate, const char *step)
{
    int fd = dozer_connect(isolate);
    bool is_done = dozer_ask_on(fd, step);
    close(fd);
    return is_done;
}

Reply hibernate(const json_t *isolate)
{
    return call("POST", path_of(isolate, "/hibernate"), NULL);
}

bool is_hibernated(const json_t *isolate)
{
    return json_is_true(at(view(isolate, ""), "hibernated"));
}

int64_t figure_of(const json_t *isolate, const char *name)
{
    return number_at(view(isolate, ""), name);
}

int64_t server_figure(const char *path)
{
    return number_at(get("/v1/server"), path);
}

static off_t size_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

json_t *paging_files(void)
{
    return paging_files_of(server.pid);
}

json_t *paging_files_of(pid_t process)
{
    json_t *paths = keep(json_array());
    const char *folder = text("/proc/%d/fd", process);
    DIR *entries = opendir(folder);
    cr_assert(entries);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *path = text("%s/%s", folder, entry->d_name);
        char target[PATH_MAX] = "";
        if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, "/paging.tmp"))
            continue;
        size_t place = 0;
        while (place < json_array_size(paths) &&
               size_of(json_string_value(json_array_get(paths, place))) > size_of(path))
            place++;
        json_array_insert_new(paths, place, json_string(path));
    }
    closedir(entries);
    return paths;
}

PagingFaults *use_faulty_paging(void)
{
    return server_preload(FAULTY_PAGING, FAULTY_PAGING_FILE, &(PagingFaults){0},
                          sizeof(PagingFaults));
}
