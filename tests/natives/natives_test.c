#include <criterion/criterion.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "jdk/jni/jdk_libraries.h"
#include "jdk/native.h"
#include "jdk/template_natives.h"
#include "jdk/unsupported.h"
#include "jdk/x86_64/native_call.h"

enum { MAX_PATTERNS = 128, MAX_LINE = 1024, LEAST_NATIVES = 1500 };

typedef struct {
    char text[MAX_LINE];
    bool is_used;
} Pattern;

static Pattern patterns[MAX_PATTERNS];
static size_t pattern_count;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    cr_assert_not_null(value, "%s is not set; tests/natives/check does that", name);
    return value;
}

static void read_patterns(void)
{
    FILE *file = fopen(UNBOUND_FILE, "r");
    cr_assert_not_null(file);
    for (char line[MAX_LINE]; fgets(line, sizeof line, file);) {
        cr_assert_lt(pattern_count, MAX_PATTERNS);
        char releases[MAX_LINE] = "";
        if (line[0] != '#' &&
            sscanf(line, "%1023s %1023[0-9 ]", patterns[pattern_count].text, releases) >= 1 &&
            (!*releases || strstr(releases, setting("RELEASE"))))
            pattern_count++;
    }
    fclose(file);
}

static bool is_explained(const char *class_name, const char *name)
{
    char member[2 * MAX_LINE];
    snprintf(member, sizeof member, "%s.%s", class_name, name);
    for (size_t i = 0; i < pattern_count; i++)
        if (fnmatch(patterns[i].text, member, 0) == 0)
            return patterns[i].is_used = true;
    return false;
}

Test(natives, each_is_bound_or_explained)
{
    read_patterns();
    FILE *file = fopen(setting("NATIVES_FILE"), "r");
    cr_assert_not_null(file);
    char module[MAX_LINE];
    char class_name[MAX_LINE];
    char name[MAX_LINE];
    char descriptor[MAX_LINE];
    size_t count = 0;
    for (; fscanf(file, "%1023s %1023s %1023s %1023s", module, class_name, name, descriptor) == 4;
         count++) {
        if (native_find(class_name, name, descriptor))
            cr_expect(native_call_plan(&(NativeCall){0}, descriptor, true),
                      "%s.%s has too many parameters", class_name, name);
        else if (!unsupported_facility(module) && !jdk_library_facility(module))
            cr_expect(is_explained(class_name, name), "%s.%s%s is not bound", class_name, name,
                      descriptor);
    }
    fclose(file);
    cr_expect_geq(count, LEAST_NATIVES);
    for (size_t i = 0; i < pattern_count; i++)
        cr_expect(patterns[i].is_used, "%s explains nothing", patterns[i].text);
}

Test(natives, a_template_takes_nothing_from_outside)
{
    cr_expect(native_suits_template("java/lang/System", "arraycopy"));
    cr_expect(native_suits_template("jdk/internal/misc/Unsafe", "compareAndSetInt"));
    cr_expect_not(native_suits_template("java/lang/System", "currentTimeMillis"));
    cr_expect_not(native_suits_template("java/lang/ProcessEnvironment", "environ"));
    cr_expect_not(native_suits_template("java/io/FileInputStream", "open0"));
    cr_expect_not(native_suits_template("jdk/internal/misc/Unsafe", "allocateMemory0"));
    cr_expect_not(native_suits_template("java/util/zip/Inflater", "init"));
}
