/* Finds the JDK, and checks that it is a release that the VM supports. */
#include "jdk/release.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "classes/image.h"
#include "classfile/names.h"
#include "jdk/requirements.h"
#include "os/processor.h"
#include "runtime/library.h"
#include "runtime/refusal.h"

#define DEFAULT_JDK "/usr/lib/jvm/java-17-openjdk-" PROCESSOR_DEBIAN_NAME

enum { MAJOR_OFFSET = 6, CLASS_HEADER_BYTES = 8 };

static const struct {
    int number;
    Releases bit;
} supported[] = {{17, IN_17}, {21, IN_21}, {25, IN_25}};

static char release_dir[PATH_MAX];
KEPT static struct {
    char version[64];
    char full_version[128];
    Releases bit;
} release;

static bool check_version(AtollError *error)
{
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (supported[i].number == library_release())
            return (release.bit = supported[i].bit);
    return REFUSE(error, "unsupported JDK: %.300s is version \"%s\", and Atoll needs 17, 21 or 25",
                  release_dir, release.version);
}

/* Checks the version in the JDK's `release` file, which identifies even a JDK that is too old to
 * have an image. Some builds lack the file. */
static bool check_release_file(AtollError *error)
{
    char path[sizeof release_dir + sizeof "/release"];
    snprintf(path, sizeof path, "%s/release", release_dir);
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    char line[256];
    while (fgets(line, sizeof line, file) &&
           sscanf(line, "JAVA_VERSION=\"%63[^\"]", release.version) != 1)
        continue;
    fclose(file);
    return !*release.version || check_version(error);
}

/* The class file version tells the release, even of a library whose classes cannot be parsed. */
static bool check_library_version(AtollError *error)
{
    Bytes bytes = image_find_class(JDK_BASE_MODULE, "java/lang/VersionProps").bytes;
    if (bytes.length < CLASS_HEADER_BYTES)
        return REFUSE(error, "the class library of the JDK at %.300s is damaged", release_dir);
    classfile_newest_major = read_u16(bytes.data + MAJOR_OFFSET);
    snprintf(release.version, sizeof release.version, "%d",
             classfile_newest_major - CLASSFILE_MAJOR_OVER_RELEASE);

    Space *space = space_new_private();
    const ClassFile *file =
        space ? classfile_parse(space, bytes, (ParseOptions){.trusted = true}, &(ClassFileError){0})
              : NULL;
    for (unsigned i = 0; file && i < file->field_count; i++) {
        FieldInfo field = classfile_field(file, i);
        if (constant_tag(file, field.constant_value) != CONSTANT_STRING)
            continue;
        const char *text = constant_text(file, field.constant_value);
        if (strcmp(field.name, "VERSION_NUMBER") == 0)
            snprintf(release.version, sizeof release.version, "%s", text);
        else if (strcasecmp(field.name, "java_runtime_version") == 0)
            snprintf(release.full_version, sizeof release.full_version, "%s", text);
    }
    space_free(space);
    return check_version(error);
}

/* In Atoll's own JAVA_HOME, lib is a link to that of the real JDK. */
static void follow_links(void)
{
    char path[sizeof release_dir + sizeof "/" ATOLL_HOME_MARK];
    char real[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/" ATOLL_HOME_MARK, release_dir);
    if (lstat(path, &status) != 0)
        return;
    snprintf(path, sizeof path, "%s/lib/..", release_dir);
    if (realpath(path, real))
        memcpy(release_dir, real, sizeof release_dir);
}

bool library_open(const char *jdk_dir, AtollError *error)
{
    const char *home = getenv("JAVA_HOME");
    if (!jdk_dir)
        jdk_dir = home && *home ? home : DEFAULT_JDK;
    if (!realpath(jdk_dir, release_dir))
        return REFUSE(error, "cannot find the JDK at %.300s: %m", jdk_dir);
    follow_links();
    return check_release_file(error) && image_open(release_dir, error);
}

bool library_check(AtollError *error)
{
    return check_library_version(error) && requirements_check(error);
}

int library_release(void)
{
    return (int)strtol(release.version, NULL, 10);
}

bool release_is(Releases releases)
{
    return releases & release.bit;
}

const char *library_version(void)
{
    return release.version;
}

const char *library_full_version(void)
{
    return release.full_version;
}
