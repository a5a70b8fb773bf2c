#include "admin/jdks/needs.h"

#include "admin/jdks/place.h"
#include "admin/jdks/source.h"
#include "admin/support/location.h"
#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

/* The program waits, so the work must stay short. The limits also end a circle of manifests. */
enum { MAX_PLACES = 10000, MAX_DEPTH = 8, MAX_READ_BYTES = 128 << 20, MAX_SOURCE_BYTES = 4 << 20 };

/* Launchers whose own class is older than the program that the manifest names for them. */
static const struct {
    const char *attribute;
    const char *folder;
} launched[] = {
    {"Start-Class", "BOOT-INF/classes/"}, /* Spring Boot */
    {"Start-Class", "WEB-INF/classes/"},
    {"Start-Class", ""},
    {"Rsrc-Main-Class", ""},   /* Eclipse's runnable jars */
    {"Application-Class", ""}, /* Capsule */
};

#define QUARKUS_LAUNCHER "io.quarkus.bootstrap.runner.QuarkusEntryPoint"

typedef struct {
    CodeView view;
    ProgramNeeds needs;
    const char *main_class; /* NULL if it is not known, or has been found. */
    int places;
    int depth;
} CodeSurvey;

/* ---- Noting. An empty set is that of a class that is not there. ---- */

static void suspect(CodeSurvey *survey, ReleaseSet likely)
{
    if (likely)
        survey->needs.likely &= likely;
}

/* Needs that contradict each other are left for the VM to report. */
static void require(CodeSurvey *survey, ReleaseSet able, const char *kind, const char *name)
{
    ProgramNeeds *needs = &survey->needs;
    ReleaseSet left = needs->able & able;
    if (!left || left == needs->able)
        return;
    needs->able = left;
    needs->likely &= left;
    snprintf(needs->subject, sizeof needs->subject, "%s %.200s", kind, name);
}

/* ---- Going through places ---- */

typedef void PlaceStep(CodeSurvey *survey, CodePlace *place);

static void visit(CodeSurvey *survey, const char *name, PlaceStep *step)
{
    CodePlace place;
    if (survey->places++ >= MAX_PLACES || !place_open(&place, &survey->view, name))
        return;
    step(survey, &place);
    place_close(&place);
}

static int is_jar(const struct dirent *file)
{
    return ends_with(file->d_name, ".jar") || ends_with(file->d_name, ".JAR");
}

static int is_visible(const struct dirent *file)
{
    return *file->d_name != '.';
}

typedef void NameStep(CodeSurvey *survey, const char *name);

static void each_in_folder(CodeSurvey *survey, const char *folder,
                           int (*filter)(const struct dirent *), NameStep *step)
{
    struct dirent **files = NULL;
    Path path = view_locate(&survey->view, folder);
    int count = scandir(path.text, &files, filter, alphasort);
    for (int i = 0; i < count; i++) {
        step(survey, location_join(path.text, "/", files[i]->d_name).text);
        free(files[i]);
    }
    free(files);
}

static void each_in_list(CodeSurvey *survey, const char *list, NameStep *step)
{
    char *copy = strdup(list);
    char *rest = copy;
    for (const char *entry; (entry = strsep(&rest, ":"));)
        step(survey, entry);
    free(copy);
}

/* ---- The class path ---- */

/* Java trims the value. */
static char *named_class(CodePlace *place, const char *attribute)
{
    char *name = place_attribute(place, attribute);
    if (name) {
        size_t blanks = strspn(name, " \t");
        size_t length = strcspn(name + blanks, " \t");
        memmove(name, name + blanks, length);
        name[length] = '\0';
    }
    return name;
}

static void look_behind_launcher(CodeSurvey *survey, CodePlace *place)
{
    ReleaseSet able = 0;
    for (size_t i = 0; !able && i < sizeof launched / sizeof *launched; i++) {
        char *name = named_class(place, launched[i].attribute);
        able = name ? place_class(place, launched[i].folder, name) : 0;
        require(survey, able, "class", name);
        free(name);
    }
    if (!able)
        suspect(survey, place_any_class(place, "WEB-INF/classes/"));
}

static bool find_main_class(CodeSurvey *survey, CodePlace *place)
{
    const char *name = survey->main_class;
    ReleaseSet able = name ? place_class(place, "", name) : 0;
    require(survey, able, "class", name);
    if (able)
        survey->main_class = NULL;
    return able;
}

static void search_entry(CodeSurvey *survey, const char *name);

static void search_references(CodeSurvey *survey, CodePlace *place)
{
    char *references =
        place->jar && survey->depth < MAX_DEPTH ? place_attribute(place, "Class-Path") : NULL;
    char *rest = references;
    survey->depth++;
    for (const char *reference; (reference = strsep(&rest, " \t\f"));) {
        Path name;
        if (*reference && location_resolve(reference, place->path.text, &name))
            search_entry(survey, name.text);
    }
    survey->depth--;
    free(references);
}

static void search_place(CodeSurvey *survey, CodePlace *place)
{
    const char *name = survey->main_class;
    if (!find_main_class(survey, place))
        search_references(survey, place);
    else if (survey->view.spec->jar || starts_with(name, BOOT_LAUNCHERS))
        look_behind_launcher(survey, place);
}

static void search_entry(CodeSurvey *survey, const char *name)
{
    if (survey->main_class)
        visit(survey, name, search_place);
}

static void search_or_expand(CodeSurvey *survey, const char *name)
{
    if (survey->main_class && (!strcmp(name, "*") || ends_with(name, "/*"))) {
        Path folder = location_join(name, "", "");
        *strrchr(folder.text, '*') = '\0';
        each_in_folder(survey, folder.text, is_jar, search_entry);
    } else {
        search_entry(survey, name);
    }
}

static void search_class_path(CodeSurvey *survey, const char *property)
{
    AtollStrings entries = survey->view.spec->classpath;
    if (property)
        each_in_list(survey, property, search_entry);
    for (size_t i = 0; !property && i < entries.count; i++)
        each_in_list(survey, entries.items[i], search_or_expand);
}

/* ---- A jar ---- */

static void sample_place(CodeSurvey *survey, CodePlace *place)
{
    suspect(survey, place_any_class(place, ""));
}

static void sample_entry(CodeSurvey *survey, const char *name)
{
    visit(survey, name, sample_place);
}

static void search_jar(CodeSurvey *survey, CodePlace *place)
{
    char *name = named_class(place, "Main-Class");
    survey->main_class = name;
    if (name)
        search_place(survey, place);
    survey->main_class = NULL;
    if (name && !strcmp(name, QUARKUS_LAUNCHER)) {
        Path folder = location_join(place->path.text, "/", "../app");
        location_tidy(&folder);
        each_in_folder(survey, folder.text, is_jar, sample_entry);
    }
    free(name);
}

/* ---- The module path ---- */

/* Java reads the descriptor of every module there. If no class is named, the main module's is among
 * those that the manifests name. */
static void survey_module(CodeSurvey *survey, CodePlace *place)
{
    const char *module = survey->view.spec->module;
    ReleaseSet able = place_class(place, "", "module-info");
    require(survey, able, "the module in", place->path.text);
    if (able || place->jar)
        find_main_class(survey, place);
    char *name = module && !strchr(module, '/') ? named_class(place, "Main-Class") : NULL;
    if (name)
        suspect(survey, place_class(place, "", name));
    free(name);
}

static void survey_module_at(CodeSurvey *survey, const char *name)
{
    visit(survey, name, survey_module);
}

static void survey_modules(CodeSurvey *survey, const char *name)
{
    Path descriptor =
        view_locate(&survey->view, location_join(name, "/", "module-info.class").text);
    if (ends_with(name, ".jar") || access(descriptor.text, F_OK) == 0)
        survey_module_at(survey, name);
    else
        each_in_folder(survey, name, is_visible, survey_module_at);
}

/* ---- The whole ---- */

/* Until then, a source file's --enable-preview needs --source. */
enum { PREVIEW_WITHOUT_SOURCE = 22 };

static void survey_source(CodeSurvey *survey, const AtollCodePaths *paths)
{
    const char *file = survey->view.spec->source_file;
    int release = paths->source_release;
    if (release) {
        require(survey, paths->enables_preview ? release_alone(release) : releases_from(release),
                "--source of", file);
        return;
    }
    char *text = view_read(&survey->view, file, MAX_SOURCE_BYTES);
    SourceNeeds found = source_needs(text ? text : "");
    require(survey, releases_from(found.by_syntax), "the syntax of", file);
    suspect(survey,
            releases_from(paths->enables_preview ? PREVIEW_WITHOUT_SOURCE : found.by_names));
    free(text);
}

ProgramNeeds needs_find(const AtollSpec *spec)
{
    const char *slash = spec->module ? strchr(spec->module, '/') : NULL;
    CodeSurvey survey = {.view = {spec, MAX_READ_BYTES},
                         .needs = {EVERY_RELEASE, EVERY_RELEASE, ""},
                         .main_class = slash ? slash + 1 : spec->main_class};
    AtollSpec any = *spec;
    any.release = ATOLL_ANY_RELEASE;
    AtollCodePaths paths;
    atoll_spec_code_paths(&any, &paths);
    if (spec->main_class)
        search_class_path(&survey, paths.class_path);
    if (spec->jar)
        visit(&survey, spec->jar, search_jar);
    if (spec->source_file)
        survey_source(&survey, &paths);
    if (paths.module_path)
        each_in_list(&survey, paths.module_path, survey_modules);
    if (paths.may_rewrite)
        survey.needs.able = EVERY_RELEASE;
    free(paths.class_path);
    free(paths.module_path);
    return survey.needs;
}
