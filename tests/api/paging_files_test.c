/* Who can read the files that hold an isolate's memory, and how long they last. */
#include "tests/api/support/dozer.h"
#include "tests/api/support/keeper.h"

#include <limits.h>
#include <sys/stat.h>

static json_t *load_sleeper(void)
{
    json_t *isolate = load_dozer(0, STOCK);
    expect_status(hibernate(isolate), 200);
    cr_assert(json_array_size(paging_files()) > 1);
    return isolate;
}

SERVER_TEST(paging_files, they_are_private_and_go_with_their_isolate)
{
    umask(0);
    server_start();
    const json_t *isolate = load_sleeper();
    const json_t *paths = paging_files();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct stat file;
        cr_assert(stat(json_string_value(json_array_get(paths, i)), &file) == 0);
        cr_assert(file.st_mode == (S_IFREG | 0600) && file.st_nlink == 0);
    }
    unload(isolate);
    eventually(json_array_size(paging_files()) == 0);
    eventually(server_figure("hibernation.disk_bytes") == 0);
    eventually(!strstr(read_file(text("/proc/%d/maps", server.pid), NULL), "paging.tmp"));
    cr_assert(dozer_ask(load_dozer(0, STOCK), "reflect"));
}

SERVER_TEST(paging_files, a_crash_leaves_none)
{
    server_start();
    load_sleeper();
    char path[PATH_MAX] = "";
    cr_assert(readlink(text_at(paging_files(), "0"), path, sizeof path - 1) > 0);
    *strrchr(path, ' ') = '\0';
    server_end(SIGKILL);
    cr_assert(!exists(path));

    /* As after a crash between making a file and removing its name. */
    write_file(path, "");
    server_start();
    cr_assert(!exists(path));
    load_sleeper();
}

SERVER_TEST(paging_files, no_isolate_can_open_them)
{
    server_start();
    load_sleeper();
    const char *fd = strrchr(text_at(paging_files(), "0"), '/');
    const char *maps = read_file(text("/proc/%d/maps", server.pid), NULL);
    const char *line = strstr(maps, "paging.tmp");
    while (line > maps && line[-1] != '\n')
        line--;
    const char *range = keep_bytes(line, strcspn(line, " "));
    const char *pid = text("%d", server.pid);
    const char *const paths[] = {
        text("%s/fd%s", pid, fd),
        text("%s/task/%s/fd%s", pid, pid, fd),
        text("self/fd%s", fd),
        text("self/task/%s/fd%s", pid, fd),
        text("thread-self/../%s/fd%s", pid, fd),
        text("%s/map_files/%s", pid, range),
        text("self/map_files/%s", range),
    };
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const char *said = logs_of(run("Pry", text("'args': ['read:/proc/%s']", paths[i])));
        cr_assert(!strcmp(said, "no\n") || strstr(said, "NoSuchFile"), "%s: %s", paths[i], said);
    }
}
