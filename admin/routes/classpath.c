#include "admin/routes/classpath.h"

#include "admin/routes/classes.h"
#include "admin/routes/query.h"
#include "admin/store/sql.h"
#include "admin/supervisor/launch.h"

#include <dirent.h>
#include <event2/http.h>
#include <stdlib.h>
#include <string.h>

#define FILE_URL "file:"

typedef struct {
    json_t *counts; /* Of classes, by the real path of their source. */
    json_t *items;
    bool failed;
} ClasspathListing;

/* The application loader names a source by the URL of its real path. */
static void count_source(ClasspathListing *listing, const char *source, int64_t classes)
{
    if (!source || strncmp(source, FILE_URL, strlen(FILE_URL)) != 0)
        return;
    size_t length;
    char *path = evhttp_uridecode(source + strlen(FILE_URL), 0, &length);
    if (path && length > 1 && path[length - 1] == '/')
        path[length - 1] = '\0';
    listing->failed |=
        json_object_set_new_nocheck(listing->counts, path, json_integer(classes)) != 0;
    free(path);
}

static void add_entry(ClasspathListing *listing, const char *path)
{
    Path real;
    bool exists = realpath(path, real.text) != NULL;
    const json_t *classes = json_object_get(listing->counts, exists ? real.text : path);
    json_t *item = json_pack("{so sb sI}", "path", json_text(path), "exists", exists, "classes",
                             json_integer_value(classes));
    listing->failed |= json_array_append_new(listing->items, item) != 0;
}

static int is_jar(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return extension && (!strcmp(extension, ".jar") || !strcmp(extension, ".JAR"));
}

static void add_path(ClasspathListing *listing, Path path)
{
    char *last = strrchr(path.text, '/') + 1;
    if (strcmp(last, "*") != 0) {
        add_entry(listing, path.text);
        return;
    }
    *last = '\0';
    struct dirent **jars = NULL;
    int count = scandir(path.text, &jars, is_jar, alphasort);
    if (count < 0)
        add_entry(listing, path.text);
    for (int i = 0; i < count; i++) {
        snprintf(last, sizeof path.text - (size_t)(last - path.text), "%s", jars[i]->d_name);
        add_entry(listing, path.text);
        free(jars[i]);
    }
    free(jars);
}

static void add_spec(ClasspathListing *listing, const ApiCall *call, const json_t *spec)
{
    const DataDir *dir = call->supervisor->dir;
    json_t *classpath = launch_classpath(spec);
    listing->failed |= !classpath;
    if (spec_text(spec, "jar"))
        add_path(listing, launch_locate(spec, dir, &call->row, spec_text(spec, "jar")));
    for (size_t i = 0; i < json_array_size(classpath); i++) {
        const char *entry = json_string_value(json_array_get(classpath, i));
        add_path(listing, launch_locate(spec, dir, &call->row, entry));
    }
    json_decref(classpath);
}

static void list_classpath(ApiCall *call)
{
    StoreReader *reader = read_classes(call);
    if (!reader)
        return;
    ClasspathListing listing = {json_object(), json_array(), false};
    sqlite3_stmt *rows = sql_prepare(
        reader_db(reader), "SELECT source, count(*) FROM classes WHERE owner_id = %lld GROUP BY 1",
        (long long)call->row.id);
    while (sql_next(rows))
        count_source(&listing, sql_text(rows, 0), sqlite3_column_int64(rows, 1));
    call_end_read(call, reader, sql_finish(rows));

    json_t *spec = spec_parse(call->run->row.spec);
    if (!call->status) {
        add_spec(&listing, call, spec);
        reply_page(call, spec && !listing.failed ? json_incref(listing.items) : NULL, NULL);
    }
    json_decref(spec);
    json_decref(listing.counts);
    json_decref(listing.items);
}

void route_classpath(ApiCall *call)
{
    query_history(call, LANE_EXPORT, list_classpath);
}
