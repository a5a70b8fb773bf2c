#include "admin/java/protocol.h"

#include "base/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Raise it when the meaning of a request or of the line changes within a release. */
enum { REVISION = 1 };

uint32_t command_dialect(void)
{
    return hash_step(hash_step(hash_text(HASH_START, ATOLL_VERSION), REVISION),
                     sizeof(CommandRequest));
}

void form_command(Wire *wire, CommandRequest *request)
{
    wire_name(wire, &request->token);
    WIRE(wire, request->standing);
    WIRE(wire, request->executable);
    WIRE(wire, request->jdks);
    WIRE(wire, request->release);
    WIRE(wire, request->home_jdk);
    bool *flags[] = {&request->takes_any_jdk, &request->insists, &request->is_shared,
                     &request->replaces};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        WIRE(wire, *flags[i]);
        wire_mend_flag(wire, flags[i]);
    }
    wire_name(wire, &request->fields);
    form_spec(wire, &request->command);
}

FileIdentity file_identity(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return stat(path, &status) == 0 ? (FileIdentity){status.st_dev, status.st_ino}
                                    : (FileIdentity){0};
}

FileIdentity jdk_identity(const char *jdk_dir)
{
    return file_identity(jdk_dir, "lib/modules");
}

CommandAddress command_address_in(const char *data_dir)
{
    CommandAddress address = {
        .name.sun_family = AF_UNIX, .size = sizeof address.name, .folder = -1};
    char *path = address.name.sun_path;
    size_t capacity = sizeof address.name.sun_path;
    if (snprintf(path, capacity, "%s/" COMMAND_SOCKET, data_dir) < (int)capacity)
        return address;
    address.folder = open(data_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    snprintf(path, capacity, "/proc/self/fd/%d/" COMMAND_SOCKET, address.folder);
    return address;
}

CommandAddress command_address_of(const char *url)
{
    size_t length = strlen(url);
    while (length > 0 && url[length - 1] == '/')
        length--;
    CommandAddress address = {.name.sun_family = AF_UNIX, .folder = -1};
    address.size = offsetof(struct sockaddr_un, sun_path) + 1 +
                   sprintf(address.name.sun_path + 1, "atoll-java-%u-%016" PRIx64, geteuid(),
                           hash_words(url, length));
    return address;
}

void command_address_free(CommandAddress *address)
{
    if (address->folder >= 0)
        close(address->folder);
    address->folder = -1;
}
