#include "tests/api/support/server.h"

#include "admin/support/removal.h"
#include "tests/api/support/client.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ANNOUNCEMENT "listening on http://127.0.0.1:"

enum { MAX_WORDS = 32, DATABASE_PATIENCE_MS = 60000 };

Server server;

static char scratch[] = "/tmp/atoll-api-XXXXXX";
static size_t first_descriptors;

void scratch_enter(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    signal(SIGPIPE, SIG_IGN);
    unsetenv("ATOLL_CONFIG");
    setenv("ATOLL_LISTEN", "127.0.0.1:0", true);
    setenv("ATOLL_DATA_DIR", scratch_path("data"), true);
}

void scratch_remove(void)
{
    if (server.pid) {
        fprintf(stderr, "The server's log:\n%s", server_log());
        kill(server.pid, SIGKILL);
        waitpid(server.pid, NULL, 0);
    }
    remove_tree(scratch);
}

const char *scratch_path(const char *name)
{
    return text("%s/%s", scratch, name);
}

/* Its output goes to NAME.out and NAME.err. It dies with the test. */
static pid_t spawn(const char *const *words, const char *name)
{
    const char *argv[MAX_WORDS] = {0};
    size_t count = 0;
    for (size_t i = 0; server.wrapper && server.wrapper[i]; i++)
        argv[count++] = server.wrapper[i];
    argv[count++] = ATOLL;
    for (size_t i = 0; words[i]; i++)
        argv[count++] = words[i];
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    int out = open(text("%s.out", name), flags, 0600);
    int err = open(text("%s.err", name), flags, 0600);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        closefrom(STDERR_FILENO + 1);
        execvp(argv[0], (char *const *)argv);
        _exit(EXIT_FAILURE);
    }
    close(out);
    close(err);
    cr_assert(pid > 0);
    return pid;
}

static int await_exit(pid_t pid)
{
    int status = 0;
    eventually(waitpid(pid, &status, WNOHANG) == pid);
    return status;
}

/* Counts the entries of a folder, or those that pass a filter. */
static size_t count_entries(const char *folder, bool (*counts)(const char *path))
{
    size_t count = 0;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        count += *entry->d_name != '.' && (!counts || counts(text("%s/%s", folder, entry->d_name)));
    if (entries)
        closedir(entries);
    return count;
}

/* Templates stay cached, and sqlite keeps the descriptors of closed connections for new ones. */
static bool is_transient_descriptor(const char *path)
{
    char target[PATH_MAX] = "";
    return readlink(path, target, sizeof target - 1) > 0 && !strstr(target, "/memfd:") &&
           !strstr(target, "/atoll.db");
}

static size_t count_descriptors(void)
{
    return count_entries(text("/proc/%d/fd", server.pid), is_transient_descriptor);
}

/* The server's own threads, of which some start on demand, are named after it. */
static bool is_java_thread(const char *path)
{
    char name[sizeof "atoll" - 1];
    int fd = open(text("%s/comm", path), O_RDONLY | O_CLOEXEC);
    bool is_java =
        fd >= 0 && read(fd, name, sizeof name) > 0 && memcmp(name, "atoll", sizeof name) != 0;
    close(fd);
    return is_java;
}

static const char *read_token(const char *data_dir, const char *role)
{
    const char *line = read_file(text("%s/%s.token", data_dir, role), NULL);
    return keep_bytes(line, strcspn(line, "\n"));
}

static bool has_announced(void)
{
    if (waitpid(server.pid, NULL, WNOHANG) != 0) {
        server.pid = 0;
        cr_assert_fail("the server did not start: %s", server_log());
    }
    return strchr(read_file("server.out", NULL), '\n') != NULL;
}

void server_start_with(const char *const *words)
{
    server.pid = spawn(words, "server");
    eventually(has_announced());
    const char *line = read_file("server.out", NULL);
    expect_part(line, ANNOUNCEMENT);
    server.port = (int)strtol(line + strlen(ANNOUNCEMENT), NULL, 10);
    server.admin_token = read_token(getenv("ATOLL_DATA_DIR"), "admin");
    server.viewer_token = read_token(getenv("ATOLL_DATA_DIR"), "viewer");
    first_descriptors = count_descriptors();
}

void *server_preload(const char *library, const char *file, const void *data, size_t size)
{
    write_bytes(file, data, size);
    int fd = open(file, O_RDWR | O_CLOEXEC);
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    cr_assert(mapping != MAP_FAILED);
    close(fd);
    setenv(file, scratch_path(file), true);
    setenv("LD_PRELOAD", library, true);
    return mapping;
}

const char *server_refusal_with(const char *const *words)
{
    int status = await_exit(spawn(words, "refused"));
    const char *message = read_file("refused.err", NULL);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) != 0, "status %#x: %s", status, message);
    return message;
}

const char *atoll_output(const char *const *words)
{
    int status = await_exit(spawn(words, "command"));
    cr_assert(status == 0, "status %#x: %s", status, read_file("command.err", NULL));
    return read_file("command.out", NULL);
}

void server_end(int signal_number)
{
    kill(server.pid, signal_number);
    int status = await_exit(server.pid);
    server.pid = 0;
    cr_assert(status == (signal_number == SIGKILL ? SIGKILL : 0), "status %#x: %s", status,
              server_log());
}

const char *server_log(void)
{
    return read_file("server.err", NULL);
}

static int take_first(void *result, int count, char **values, char **names)
{
    (void)names;
    const char **first = result;
    if (!*first && count > 0)
        *first = text("%s", values[0] ? values[0] : "");
    return 0;
}

const char *database_value(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *sql = text_from(format, args);
    va_end(args);

    sqlite3 *db;
    const char *first = NULL;
    sqlite3_open(text("%s/atoll.db", getenv("ATOLL_DATA_DIR")), &db);
    sqlite3_busy_timeout(db, DATABASE_PATIENCE_MS);
    int result = sqlite3_exec(db, sql, take_first, (void *)&first, NULL);
    cr_assert(result == SQLITE_OK, "%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return first ? first : "";
}

/* True if there was none to unload. */
static bool unload_current(void)
{
    const json_t *items = at(get("/v1/isolates?state=all&current=true&spec=false"), "items");
    for (size_t i = 0; i < json_array_size(items); i++)
        expect_status(
            call("DELETE", path_of(json_array_get(items, i), "?grace=0&latest=true"), NULL), 200);
    return json_array_size(items) == 0;
}

void server_finish(void)
{
    if (!server.pid)
        return;
    eventually(unload_current());
    expect_like(get("/v1/server"), "{'isolates': {'starting': 0, 'running': 0}}");
    eventually(number_at(get("/v1/server"), "cells") == 0);
    eventually(count_entries(text("/proc/%d/task", server.pid), is_java_thread) == 0);
    eventually(count_descriptors() <= first_descriptors);
    eventually(count_entries(text("%s/work", getenv("ATOLL_DATA_DIR")), NULL) == 0);
    server_end(SIGTERM);
}

const char *jdk_of(int release)
{
    /* NOLINTNEXTLINE(cert-env33-c) */
    FILE *out = popen(text("ATOLL_BUILD='" BUILD_DIR "' '" SOURCE_DIR
                           "/tests/on-release' %d printenv JAVA_HOME",
                           release),
                      "re");
    char line[PATH_MAX] = "";
    cr_assert(out && fgets(line, sizeof line, out));
    if (pclose(out) != 0)
        cr_skip_test("%s", line);
    return keep_bytes(line, strcspn(line, "\n"));
}
