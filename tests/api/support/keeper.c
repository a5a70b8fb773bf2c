#include "tests/api/support/keeper.h"

#include <dirent.h>
#include <fcntl.h>

const char *first_line(const char *isolate)
{
    const char *logs;
    eventually(strchr(logs = get_text("/v1/isolates/%s/logs", encode(isolate)), '\n'));
    return keep_bytes(logs, strcspn(logs, "\n"));
}

json_t *note_of(const char *isolate)
{
    return parse(first_line(isolate));
}

Reply declare_keeper(const char *name, const char *fields)
{
    return call("PUT", text("/v1/isolates/%s?grace=0", encode(name)), spec("Keeper", fields));
}

Reply upload(const char *name, const void *data, size_t size)
{
    return send_request(
        (Request){"PUT", text("/v1/artifacts/%s", name), server.admin_token, data, size});
}

void upload_version(const char *name, const char *version)
{
    atoll_output(
        (const char *[]){"run", "-cp", PROGRAMS, "Keeper", text("pack:v.jar:%s", version), NULL});
    size_t size;
    const char *jar = read_file("v.jar", &size);
    cr_assert(upload(name, jar, size).status / 100 == 2);
}

bool exists(const char *path)
{
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

struct stat status_of(const char *path)
{
    struct stat status;
    cr_assert(lstat(path, &status) == 0, "%s", path);
    return status;
}

size_t entry_count(const char *folder)
{
    size_t count = 0;
    DIR *entries = opendir(folder);
    cr_assert(entries, "%s", folder);
    while (readdir(entries))
        count++;
    closedir(entries);
    return count - 2;
}
