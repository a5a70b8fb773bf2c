#include "server/client/draft.h"

#include "admin/support/data_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file that is being written, for a signal to remove. */
static char draft_path[PATH_MAX + sizeof ".partial-XXXXXX"];

static void on_signal(int number)
{
    unlink(draft_path);
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_draft_on_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (signal(endings[i], on_signal) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    signal(SIGXFSZ, SIG_IGN);
}

bool draft_fail(const DraftFile *draft)
{
    return client_fail(draft->client, "cannot write %s: %s", draft->destination, strerror(errno));
}

bool draft_open(DraftFile *draft, const Client *client, const char *destination)
{
    *draft = (DraftFile){client, destination, draft_path, -1};
    struct stat status;
    bool exists = stat(destination, &status) == 0;
    if (!exists && (!*destination || errno != ENOENT))
        return draft_fail(draft);
    if (exists && !S_ISREG(status.st_mode))
        return client_fail(client, "%s is not a regular file", destination);
    /* sqlite would take a name that starts with file: for a URI. */
    snprintf(draft_path, sizeof draft_path, "%s%s.partial-XXXXXX", *destination == '/' ? "" : "./",
             destination);
    remove_draft_on_signals();
    draft->fd = mkostemp(draft_path, O_CLOEXEC);
    return draft->fd >= 0 || draft_fail(draft);
}

bool draft_close(const DraftFile *draft, bool is_whole)
{
    bool ok = is_whole && ((fsync(draft->fd) == 0 && rename(draft->path, draft->destination) == 0 &&
                            folder_sync(draft->destination)) ||
                           draft_fail(draft));
    close(draft->fd);
    if (!ok)
        unlink(draft->path);
    return ok;
}
