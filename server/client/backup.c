#include "server/client/backup.h"

#include "admin/store/backup.h"
#include "admin/store/database.h"
#include "server/client/draft.h"
#include "server/client/invocation.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void report_omission(const char *path, int cause)
{
    client_fail(&(Client){.command = "backup"}, "leaving out %s: %s", path, strerror(cause));
}

/* ---- Finding the data directory ---- */

static json_t *sync_server(const Client *client)
{
    return client_call(client, "POST", (Resource){.path = "/v1/server/sync"}, NULL);
}

static bool resolve(const Client *client, const char *folder, DataDir *dir)
{
    return data_dir_find(dir, folder) ||
           client_fail(client, "cannot read the data directory %s: %s", folder, strerror(errno));
}

/* The server may be on another machine, where the same path is a different folder. So the folder
 * here must hold that server's admin token. */
static bool find_by_url(Client *client, DataDir *dir)
{
    json_t *answer = client_open(client, NULL) ? sync_server(client) : NULL;
    const char *folder = json_string_value(json_object_get(answer, "data_dir"));
    bool ok = folder && ((client_is_of(client, folder) && resolve(client, folder, dir)) ||
                         client_fail(client,
                                     "the data directory of %s, %s, cannot be read from here; run "
                                     "this on its machine, as its user",
                                     client->url, folder));
    json_decref(answer);
    return ok;
}

/* Asks a running server to write its pending history first. If it does not answer, the backup only
 * lacks the last moments. */
static bool find_by_path(Client *client, const char *given, DataDir *dir)
{
    char usual[PATH_MAX];
    if ((!given && !client_usual_data_dir(client, usual)) ||
        !resolve(client, given ? given : usual, dir))
        return false;
    if (data_dir_is_served(dir) && client_open(client, dir->root.text))
        json_decref(sync_server(client));
    return true;
}

/* ---- Writing ---- */

static bool check_destination(const Client *client, const DataDir *dir, const char *path)
{
    struct stat status;
    struct stat database;
    return stat(path, &status) != 0 ||
           stat(data_dir_path(dir, DATABASE_FILE).text, &database) != 0 ||
           database.st_dev != status.st_dev || database.st_ino != status.st_ino ||
           client_fail(client, "%s is the database itself", path);
}

static bool write_backup(const Client *client, const DataDir *dir, const char *path)
{
    DraftFile draft;
    AtollError error;
    return draft_open(&draft, client, path) &&
           draft_close(&draft, backup_write(dir, draft.path, report_omission, &error) ||
                                   client_fail(client, "%s", error.message));
}

static int run_backup(const Invocation *invocation)
{
    const char *path = invocation->operands[0];
    const char *given = option_value(invocation, "data-dir");
    bool by_url =
        !given && !getenv("ATOLL_DATA_DIR") && getenv("ATOLL_URL") && getenv("ATOLL_TOKEN");
    Client client = {.command = invocation->client.command};
    DataDir dir;
    bool ok = (by_url ? find_by_url(&client, &dir) : find_by_path(&client, given, &dir)) &&
              check_destination(&client, &dir, path) && write_backup(&client, &dir, path);
    client_close(&client);
    if (ok)
        printf("backed up %s to %s\n", dir.root.text, path);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_backup(int argc, char **argv)
{
    static const ClientOption options[] = {{0}};
    static const ClientCommand command = {
        "FILE",
        1,
        1,
        .description =
            "Copies the history, the stored specs, the tokens, the artifacts and the named\n"
            "programs' folders to FILE, which only you can read. The server may be running or\n"
            "stopped, and must be on this machine.\n\n"
            "To restore, put FILE in an empty data directory as atoll.db, and start a server "
            "there.",
        .options = options,
        .examples = "  atoll backup /srv/backups/atoll.db\n",
        .run = run_backup,
        .needs_no_server = true,
    };
    return invoke(&command, argc, argv);
}
