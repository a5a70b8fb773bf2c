/* The JDKs that a host is given, or finds installed. */
#include "atoll.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "os/processor.h"
#include "runtime/library.h"
#include "runtime/refusal.h"

#define INSTALLED "/usr/lib/jvm"

static const int releases[] = {ATOLL_RELEASES};

const AtollJdk *atoll_jdk_of_release(const AtollJdks *jdks, int release)
{
    for (size_t i = 0; i < jdks->count; i++)
        if (jdks->items[i].release == release)
            return &jdks->items[i];
    return NULL;
}

static bool identify_as(const char *dir, int release, AtollJdk *jdk)
{
    AtollError unused;
    return library_identify(dir, jdk, &unused) && jdk->release == release;
}

/* Debian's own comes first, and otherwise the latest update. */
static bool find_installed(int release, AtollJdk *jdk)
{
    char debians[sizeof INSTALLED "/java-2147483647-openjdk-" PROCESSOR_DEBIAN_NAME];
    snprintf(debians, sizeof debians, INSTALLED "/java-%d-openjdk-" PROCESSOR_DEBIAN_NAME, release);
    if (identify_as(debians, release, jdk))
        return true;
    glob_t folders = {0};
    bool is_found = false;
    glob(INSTALLED "/*", GLOB_ONLYDIR, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        AtollJdk other;
        if (identify_as(folders.gl_pathv[i], release, &other) &&
            (!is_found || strverscmp(other.version, jdk->version) > 0)) {
            *jdk = other;
            is_found = true;
        }
    }
    globfree(&folders);
    return is_found;
}

static bool has_room(const AtollJdks *jdks, size_t most)
{
    return jdks->count < most && jdks->count < COUNT_OF(jdks->items);
}

static void add_installed(AtollJdks *jdks, size_t most)
{
    for (size_t i = 0; i < COUNT_OF(releases) && has_room(jdks, most); i++)
        jdks->count += !atoll_jdk_of_release(jdks, releases[i]) &&
                       find_installed(releases[i], &jdks->items[jdks->count]);
}

static bool identify_item(const char *item, AtollJdk *jdk, AtollError *error)
{
    int release = atoll_release_named(item);
    if (!release || access(item, F_OK) == 0)
        return library_identify(item, jdk, error);
    if (!atoll_supports_release(release))
        return REFUSE(error, "unsupported JDK: Atoll needs " ATOLL_RELEASES_TEXT ", not %d",
                      release);
    return find_installed(release, jdk) ||
           REFUSE(error, "there is no JDK %d in " INSTALLED "; install one, or give its folder",
                  release);
}

/* The first `fixed` JDKs were not listed, and take the place of any that is listed for their
 * release. */
static bool add_item(AtollJdks *jdks, size_t fixed, const char *item, AtollError *error)
{
    AtollJdk jdk;
    if (!identify_item(item, &jdk, error))
        return false;
    if (jdks->count && !jdk.release)
        return REFUSE(error, "the JDK at %.300s has no release file, so it can only be the first",
                      jdk.dir);
    const AtollJdk *same = atoll_jdk_of_release(jdks, jdk.release);
    if (same)
        return same < jdks->items + fixed ||
               REFUSE(error, "%.200s and %.200s are both Java %d; give one JDK of each release",
                      same->dir, jdk.dir, jdk.release);
    if (!has_room(jdks, SIZE_MAX))
        return REFUSE(error, "there are too many JDKs; give one of each release");
    jdks->items[jdks->count++] = jdk;
    return true;
}

static bool add_listed(AtollJdks *jdks, const char *list, size_t most, AtollError *error)
{
    char *copy = strdup(list);
    char *rest = copy;
    size_t fixed = jdks->count;
    bool ok = copy || REFUSE(error, "out of memory");
    for (const char *item; ok && jdks->count < most && (item = list_next(&rest));)
        ok = add_item(jdks, fixed, item, error);
    free(copy);
    return ok && (jdks->count || REFUSE(error, "'%.300s' names no JDK", list));
}

bool atoll_find_jdks(AtollJdkSearch search, AtollJdks *jdks, AtollError *error)
{
    size_t most = search.is_for_default ? 1 : SIZE_MAX;
    jdks->count = search.first && *search.first;
    if (jdks->count && !library_identify(search.first, jdks->items, error))
        return false;
    if (search.list && *search.list)
        return add_listed(jdks, search.list, most, error);
    add_installed(jdks, most);
    return jdks->count ||
           REFUSE(error, "there is no JDK " ATOLL_RELEASES_TEXT " in " INSTALLED
                         "; install one, such as openjdk-17-jre-headless, or name it with --jdk");
}
