#include "server/java/connection.h"

#include "admin/java/protocol.h"
#include "admin/support/error.h"
#include "base/kernel_file.h"
#include "config/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The one that `atoll serve` would use. */
static bool find_data_dir(Path *folder, AtollError *error)
{
    Config config;
    ConfigError cause;
    bool ok = config_load(&config, 0, NULL, &cause) || error_set(error, "%s", cause.message);
    snprintf(folder->text, sizeof folder->text, "%s", ok ? config.settings.data_dir : "");
    config_free(&config);
    return ok;
}

static bool check_peer(int fd, AtollError *error)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid())
        return error_set(error, "the server is another user's");
    return standing_can_inspect(peer.pid) ||
           error_set(error, "the server has other rights than this process, or another sandbox");
}

static bool connect_to(ServerConnection *server, const char *url, const char *folder,
                       AtollError *error)
{
    CommandAddress address = url ? command_address_of(url) : command_address_in(folder);
    server->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = server->fd >= 0 &&
              connect(server->fd, (const struct sockaddr *)&address.name, address.size) == 0;
    if (!ok && url)
        error_set(error, "no server of this user's is running at %s on this machine", url);
    else if (!ok && (errno == ENOENT || errno == ECONNREFUSED))
        error_set(error, "no server is running on the data directory %s", folder);
    else if (!ok)
        error_set(error, "cannot reach the server of %s: %s", folder, strerror(errno));
    command_address_free(&address);
    return ok && check_peer(server->fd, error);
}

static void set_token(Token *token, const char *text)
{
    text += strspn(text, " \t\r\n");
    snprintf(token->text, sizeof token->text, "%.*s", (int)strcspn(text, " \t\r\n"), text);
}

bool connection_open(ServerConnection *server, const char *data_dir, AtollError *error)
{
    const char *url = data_dir ? NULL : variable("ATOLL_URL");
    const char *token = url ? variable("ATOLL_TOKEN") : NULL;
    Path usual = {""};
    if (!data_dir && !token && !find_data_dir(&usual, error))
        return false;
    const char *folder = data_dir ? data_dir : usual.text;
    if (!connect_to(server, url, folder, error)) {
        if (server->fd >= 0)
            close(server->fd);
        return false;
    }
    KernelFile file;
    if (!token)
        kernel_file_read(&file, folder, "admin.token");
    set_token(&server->token, token ? token : file.text);
    return true;
}
