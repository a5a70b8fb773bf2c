/* Identifies a JDK, and checks that it is a release that the VM supports. */
#include "jdk/release.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "classes/image.h"
#include "classfile/names.h"
#include "jdk/manners.h"
#include "jdk/requirements.h"
#include "os/processor.h"
#include "runtime/library.h"
#include "runtime/refusal.h"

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

static bool refuse_version(const char *dir, const char *version, AtollError *error)
{
    return REFUSE(error,
                  "unsupported JDK: %.300s is version \"%s\", and Atoll needs " ATOLL_RELEASES_TEXT,
                  dir, version);
}

static bool check_version(AtollError *error)
{
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (supported[i].number == library_release())
            return (release.bit = supported[i].bit);
    return refuse_version(release_dir, release.version, error);
}

static bool is_this_processor(const char *name)
{
    struct utsname machine;
    return strcmp(name, PROCESSOR_JAVA_NAME) == 0 || uname(&machine) != 0 ||
           strcmp(name, machine.machine) == 0;
}

/* The JDK's `release` file identifies even a JDK that is too old to have an image. Some builds lack
 * the file. */
static bool read_release_file(AtollJdk *jdk, AtollError *error)
{
    char path[sizeof jdk->dir + sizeof "/release"];
    snprintf(path, sizeof path, "%s/release", jdk->dir);
    char processor[32] = PROCESSOR_JAVA_NAME;
    *jdk->version = '\0';
    FILE *file = fopen(path, "re");
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        if (sscanf(line, "JAVA_VERSION=\"%63[^\"]", jdk->version) != 1)
            (void)sscanf(line, "OS_ARCH=\"%31[^\"]", processor);
    }
    if (file)
        fclose(file);
    jdk->release = (int)strtol(jdk->version, NULL, 10);
    if (*jdk->version && !atoll_supports_release(jdk->release))
        return refuse_version(jdk->dir, jdk->version, error);
    return is_this_processor(processor) ||
           REFUSE(error, "the JDK at %.300s is for another processor, %s", jdk->dir, processor);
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
    if (!check_version(error))
        return false;

    Space *space = space_new_private();
    const ClassFile *file =
        space ? classfile_parse(space, bytes, (ParseOptions){.trusted = true}, &(ClassFileError){0})
              : NULL;
    for (unsigned i = 0; file && i < file->field_count; i++) {
        FieldInfo field = classfile_field(file, i);
        if (constant_tag(file, field.constant_value) != CONSTANT_STRING)
            continue;
        const char *text = constant_text(file, field.constant_value);
        if (strcasecmp(field.name, "java_version") == 0)
            snprintf(release.version, sizeof release.version, "%s", text);
        else if (strcasecmp(field.name, "java_runtime_version") == 0)
            snprintf(release.full_version, sizeof release.full_version, "%s", text);
    }
    space_free(space);
    return check_version(error);
}

/* In Atoll's own JAVA_HOME, lib is a link to that of the real JDK. */
static void follow_links(char dir[static PATH_MAX])
{
    char path[PATH_MAX + sizeof "/" ATOLL_HOME_MARK];
    char real[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/" ATOLL_HOME_MARK, dir);
    if (lstat(path, &status) != 0)
        return;
    snprintf(path, sizeof path, "%s/lib/..", dir);
    if (realpath(path, real))
        memcpy(dir, real, sizeof real);
}

bool library_identify(const char *dir, AtollJdk *jdk, AtollError *error)
{
    if (!realpath(dir, jdk->dir))
        return REFUSE(error, "cannot find the JDK at %.300s: %m", dir);
    follow_links(jdk->dir);
    char image[sizeof jdk->dir + sizeof "/lib/modules"];
    snprintf(image, sizeof image, "%s/lib/modules", jdk->dir);
    return read_release_file(jdk, error) &&
           (access(image, R_OK) == 0 ||
            REFUSE(error, "%.300s is not a JDK: cannot open its lib/modules: %m", jdk->dir));
}

bool library_open(const AtollJdk *jdk, AtollError *error)
{
    snprintf(release_dir, sizeof release_dir, "%s", jdk->dir);
    snprintf(release.version, sizeof release.version, "%s", jdk->version);
    return (!jdk->release || check_version(error)) && image_open(release_dir, error);
}

bool library_check(AtollError *error)
{
    if (!check_library_version(error))
        return false;
    manners_adopt();
    return requirements_check(error);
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
