#include "admin/jdks/place.h"

#include "admin/support/location.h"
#include "admin/support/manifest.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSIONS "META-INF/versions/"

enum { MAX_MANIFEST_BYTES = 1 << 20 };

/* JVMS 4.1 */
enum { CLASS_HEAD_BYTES = 8, PREVIEW_MINOR = 0xFFFF, MAJOR_OVER_RELEASE = 44, FIRST_PREVIEW = 12 };

/* ---- Files ---- */

Path view_locate(const CodeView *view, const char *name)
{
    return location_join(*name == '/' ? "" : view->spec->cwd, *name == '/' ? "" : "/", name);
}

/* A file that has a copy may itself have gone. */
static Path real_path(const CodeView *view, const char *name)
{
    Path given = view_locate(view, name);
    Path real;
    return realpath(given.text, real.text) ? real : given;
}

static const char *find_copy(const CodeView *view, const char *key)
{
    AtollPairs copies = view->spec->files.copies;
    for (size_t i = 0; i < copies.count; i++) {
        if (!strcmp(copies.items[i].key, key))
            return copies.items[i].value;
    }
    return NULL;
}

static char *read_file(const CodeView *view, const char *name, size_t max_bytes, size_t *size)
{
    Path real = real_path(view, name);
    const char *copy = find_copy(view, real.text);
    int fd = copy || location_may_open(real.text, view->spec->files.host_dir)
                 ? open(copy ? copy : real.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return NULL;
    struct stat status;
    *size = fstat(fd, &status) == 0 ? MIN((size_t)status.st_size, max_bytes) : 0;
    char *data = calloc(1, *size + 1);
    bool is_read = data && read(fd, data, *size) == (ssize_t)*size;
    close(fd);
    if (is_read)
        return data;
    free(data);
    return NULL;
}

char *view_read(const CodeView *view, const char *name, size_t max_bytes)
{
    size_t size;
    return read_file(view, name, max_bytes, &size);
}

/* ---- Places ---- */

bool place_open(CodePlace *place, CodeView *view, const char *name)
{
    *place = (CodePlace){view, .path = real_path(view, name)};
    const char *path = place->path.text;
    const char *copy = find_copy(view, path);
    if (copy || location_may_open(path, view->spec->files.host_dir))
        return (place->jar = jar_open(copy ? copy : path, view->spec->files.host_dir,
                                      &view->allowance)) != NULL;
    struct stat status;
    place->copy = find_copy(view, location_join(path, "/", "").text);
    return place->copy || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

void place_close(CodePlace *place)
{
    jar_close(place->jar);
    free(place->manifest);
}

/* The copy of a folder has only its class files. */
static char *read_entry(const CodePlace *place, const char *name, size_t max_bytes, size_t *size)
{
    if (place->jar)
        return jar_read(place->jar, name, max_bytes, size);
    const char *folder = place->copy && ends_with(name, ".class") ? place->copy : place->path.text;
    return read_file(place->view, location_join(folder, "/", name).text, max_bytes, size);
}

char *place_attribute(CodePlace *place, const char *name)
{
    size_t size;
    if (!place->manifest &&
        !(place->manifest = read_entry(place, MANIFEST_NAME, MAX_MANIFEST_BYTES, &size)))
        place->manifest = strdup("");
    return place->manifest ? manifest_attribute(place->manifest, name) : NULL;
}

/* ---- Classes ---- */

static ReleaseSet read_version(const CodePlace *place, const char *entry)
{
    size_t size = 0;
    uint8_t *head = (uint8_t *)read_entry(place, entry, CLASS_HEAD_BYTES, &size);
    ReleaseSet able = head ? EVERY_RELEASE : 0;
    if (head && size == CLASS_HEAD_BYTES && !memcmp(head, "\xCA\xFE\xBA\xBE", 4)) {
        int release = (head[6] << 8 | head[7]) - MAJOR_OVER_RELEASE;
        bool is_preview = (head[4] << 8 | head[5]) == PREVIEW_MINOR && release >= FIRST_PREVIEW;
        able = is_preview ? release_alone(release) : releases_from(release);
    }
    free(head);
    return able;
}

typedef struct {
    const char *entry;
    ReleaseSet found;
} VersionSearch;

static void note_version(void *context, const char *name)
{
    VersionSearch *search = context;
    char *end;
    long release = strtol(name + strlen(VERSIONS), &end, 10);
    if (*end == '/' && release > 0 && release < LAST_RELEASE && !strcmp(end + 1, search->entry))
        search->found |= release_alone((int)release);
}

static bool is_multi_release(CodePlace *place)
{
    char *value = place->jar ? place_attribute(place, "Multi-Release") : NULL;
    bool is_so = value && !strcasecmp(value, "true");
    free(value);
    return is_so;
}

ReleaseSet place_class(CodePlace *place, const char *prefix, const char *name)
{
    Path entry = location_join(prefix, name, ".class");
    for (char *dot = entry.text; (dot = strchr(dot, '.')) && strchr(dot + 1, '.');)
        *dot = '/';
    ReleaseSet able = read_version(place, entry.text);
    VersionSearch search = {entry.text, 0};
    if (is_multi_release(place))
        jar_list(place->jar, VERSIONS, entry.text, note_version, &search);
    /* Each release sees the latest version that is not later than itself. */
    for (; search.found; search.found &= search.found - 1) {
        int release = releases_oldest(search.found);
        char folder[sizeof VERSIONS "63/"];
        snprintf(folder, sizeof folder, VERSIONS "%d/", release);
        ReleaseSet seeing = releases_from(release);
        able = (able & ~seeing) |
               (read_version(place, location_join(folder, "", entry.text).text) & seeing);
    }
    return able;
}

static void note_class(void *context, const char *name)
{
    Path *entry = context;
    if (!*entry->text && !starts_with(name, VERSIONS))
        *entry = location_join(name, "", "");
}

ReleaseSet place_any_class(CodePlace *place, const char *prefix)
{
    Path entry = {""};
    if (place->jar)
        jar_list(place->jar, prefix, ".class", note_class, &entry);
    return *entry.text ? read_version(place, entry.text) : 0;
}
