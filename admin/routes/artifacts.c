#include "admin/routes/artifacts.h"

#include "admin/routes/query.h"
#include "admin/supervisor/artifacts.h"
#include "admin/support/jar.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Path upload_path(const ApiCall *call, const char *name)
{
    return artifact_path(call->supervisor->dir, name);
}

/* NULL if there is no such artifact. */
static json_t *artifact_json(const ApiCall *call, const char *name)
{
    struct stat status;
    if (stat(upload_path(call, name).text, &status) != 0)
        return NULL;
    Timestamp modified =
        timestamp_at(status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec);
    return json_pack("{so sI ss}", "name", json_text(name), "size_bytes",
                     (json_int_t)status.st_size, "uploaded_at", modified.text);
}

static int is_artifact(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void list_artifacts(ApiCall *call)
{
    struct dirent **entries;
    int count = scandir(upload_path(call, "").text, &entries, is_artifact, alphasort);
    if (count < 0) {
        reply_problem(call, 503, "cannot list the artifacts: %s", strerror(errno));
        return;
    }
    json_t *items = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(items, artifact_json(call, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    reply_page(call, items, NULL);
}

static void store_artifact(ApiCall *call)
{
    size_t size = evbuffer_get_length(call->input);
    const char *data = (const char *)evbuffer_pullup(call->input, -1);
    Path path = upload_path(call, call->name);
    bool replaces = access(path.text, F_OK) == 0;
    if (!call_meets_condition(call, replaces))
        return;
    AtollError error = {"it is empty"};
    if (!data || !jar_check(data, size, &error))
        reply_problem(
            call, 422,
            "the body is not a whole jar: %s; with curl, send it with --data-binary or -T",
            error.message);
    else if (!file_replace(path.text, data, size))
        reply_problem(call, 503, "cannot store the artifact: %s", strerror(errno));
    else
        reply_json(call, replaces ? 200 : 201, artifact_json(call, call->name));
}

static void delete_artifact(ApiCall *call)
{
    json_t *artifact = artifact_json(call, call->name);
    Path path = upload_path(call, call->name);
    if (unlink(path.text) == 0 && folder_sync(path.text))
        reply_json(call, 200, json_incref(artifact));
    else if (errno == ENOENT)
        reply_problem(call, 404, "no artifact is named '%s'", call->name);
    else
        reply_problem(call, 503, "cannot delete the artifact: %s", strerror(errno));
    json_decref(artifact);
}

/* The name goes into a class path, where a colon separates entries and a star is a wildcard. */
static void with_name(ApiCall *call, CallStep *work)
{
    AtollError error = {"must not hold a colon or a star"};
    if (!strpbrk(call->name, ":*") && name_check(call->name, &error))
        call_work(call, LANE_FILES, work, NULL);
    else
        reply_problem(call, 400, "an artifact's name %s", error.message);
}

void route_list_artifacts(ApiCall *call)
{
    call_work(call, LANE_FILES, list_artifacts, NULL);
}

void route_put_artifact(ApiCall *call)
{
    with_name(call, store_artifact);
}

void route_delete_artifact(ApiCall *call)
{
    with_name(call, delete_artifact);
}
