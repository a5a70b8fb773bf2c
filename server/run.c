#include "server/run.h"

#include "admin/java/protocol.h"
#include "admin/jdks/choice.h"
#include "admin/support/jar.h"
#include "server/arguments/surroundings.h"
#include "server/minimums.h"
#include "server/quit_dump.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_VM "Could not create the Java Virtual Machine."

static const char usage[] =
    "Usage: atoll run [OPTIONS] CLASS [ARGUMENTS]\n"
    "       atoll run [OPTIONS] -jar FILE [ARGUMENTS]\n"
    "       atoll run [OPTIONS] -m MODULE[/CLASS] [ARGUMENTS]\n"
    "       atoll run [OPTIONS] FILE.java [ARGUMENTS]\n\n"
    "Runs one program in the foreground, with java's options, streams and exit status.\n\n"
    "Options:\n"
    "  -cp, --class-path PATH   Folders and jars, separated by colons; dir/* is a folder's jars\n"
    "  -p, --module-path PATH   Folders of modules, separated by colons\n"
    "  -DNAME=VALUE             Set a system property\n"
    "  -XmxSIZE, -XssSIZE       Limit the heap, or each thread's stack\n"
    "  -ea                      Enable assertions\n"
    "  -javaagent:JAR[=OPTIONS] Start an agent before the program\n"
    "  -verbose:class           Print each class as it is loaded\n"
    "  --add-opens, --add-exports, --add-reads, --add-modules\n"
    "                           Change the module graph, as in java\n"
    "  @FILE                    Read more arguments from a file\n"
    "  --jdk JDK                A JDK's folder or release, or several with colons (ATOLL_JDK)\n"
    "  -version, --version      Check the options, print the version and exit\n"
    "  --full-version           Print the class library's version with its build, and exit\n\n"
    "The first JDK runs the program if it can, or else the oldest that can. Unless they are\n"
    "given, JAVA_HOME is used, or else those in /usr/lib/jvm.\n"
    "CLASSPATH, JDK_JAVA_OPTIONS and JAVA_TOOL_OPTIONS apply as in java.\n"
    "-XX: flags that only tune HotSpot are accepted; the others work, warn or are refused.\n\n"
    "Example:\n"
    "  atoll run -Xmx64m -cp 'classes:lib/*' shop.Main 8081\n";

static int report(const char *message)
{
    fprintf(stderr, "Error: %s\n", message);
    return EXIT_FAILURE;
}

/* Build tools parse the first line, so it has the form that OpenJDK uses on the same stream. */
static void print_version(FILE *out)
{
    AtollInfo info = atoll_info();
    fprintf(out, out == stdout ? "openjdk %s\n" : "openjdk version \"%s\"\n", info.java_version);
    fprintf(out, "OpenJDK class library (%s)\n", info.jdk_dir);
    fputs("Atoll 64-Bit VM (build " ATOLL_VERSION ")\n", out);
    fflush(out);
}

static void print_full_version(FILE *out)
{
    fprintf(out, out == stdout ? "openjdk %s\n" : "openjdk full version \"%s\"\n",
            atoll_info().java_full_version);
}

/* Where the XDG Base Directory Specification puts it. For free; NULL if the user has no home. */
static char *find_cache_dir(void)
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *rest = "atoll";
    if (!base || *base != '/') {
        base = getenv("HOME");
        rest = ".cache/atoll";
    }
    if (!base || *base != '/') {
        const struct passwd *user = getpwuid(geteuid());
        base = user ? user->pw_dir : "";
    }
    char *path = NULL;
    return *base == '/' && asprintf(&path, "%s/%s", base, rest) >= 0 ? path : NULL;
}

bool run_find_jdks(JdkWish wish, AtollJdks *jdks, AtollError *error)
{
    if (!wish.release)
        return atoll_find_jdks(wish.search, jdks, error);
    wish.search.is_for_default = false;
    AtollError unused;
    const AtollJdk *jdk = atoll_find_jdks(wish.search, jdks, &unused)
                              ? atoll_jdk_of_release(jdks, wish.release)
                              : NULL;
    if (jdk) {
        memmove(jdks->items, jdk, sizeof *jdk);
        jdks->count = 1;
        return true;
    }
    char release[sizeof "-2147483648"];
    snprintf(release, sizeof release, "%d", wish.release);
    return atoll_find_jdks((AtollJdkSearch){.list = release}, jdks, error);
}

typedef struct {
    AtollJdks jdks;
    const AtollJdk *jdk;
    AtollError misfit; /* Why no JDK can run the program; empty if one can. */
} JdkChoice;

/* As with that JDK's own java, no other is used. */
static bool is_plain_java_home(JdkWish wish)
{
    return !wish.release && wish.search.first &&
           !file_identity(wish.search.first, ATOLL_HOME_MARK).inode;
}

/* The others are looked for only if the default will not do. If none will, the default gets to fail
 * in java's words. */
static bool choose_jdk(JdkChoice *choice, JdkWish wish, const AtollSpec *spec, AtollError *error)
{
    *choice->misfit.message = '\0';
    choice->jdk = choice->jdks.items;
    wish.search.is_for_default = true;
    if (!run_find_jdks(wish, &choice->jdks, error))
        return false;
    if (!choice->jdk->release || !spec->cwd || is_plain_java_home(wish))
        return true;
    ProgramNeeds needs = needs_find(spec);
    if (needs.likely & release_alone(choice->jdk->release))
        return true;
    wish.search.is_for_default = false;
    if (!run_find_jdks(wish, &choice->jdks, error))
        return false;
    JdkMenu menu = menu_of(&choice->jdks);
    const char *holder =
        wish.search.list || wish.release ? "Atoll was given only" : "Atoll has found only";
    int release = choose_release(&menu, &needs, holder, &choice->misfit);
    if (release)
        choice->jdk = atoll_jdk_of_release(&choice->jdks, release);
    return true;
}

/* Atoll's own JAVA_HOME, if the JDK is named through that. For free. */
static char *find_java_home(JdkWish wish, const AtollJdk *jdk)
{
    const char *home = wish.search.first ? wish.search.first : wish.search.list;
    return home && file_identity(home, ATOLL_HOME_MARK).inode &&
                   is_same_file(jdk_identity(home), jdk_identity(jdk->dir))
               ? realpath(home, NULL)
               : NULL;
}

static bool start_vm(const JavaCommand *command, const AtollJdk *jdk, const AtollSpec *spec,
                     AtollError *error)
{
    char *cache_dir = command->full_version ? NULL : find_cache_dir();
    AtollOptions options = {.jdk_dir = jdk->dir, .cache_dir = cache_dir, .first_spec = spec};
    bool is_started = atoll_init(&options, error);
    free(cache_dir);
    return is_started;
}

static int run_spec(const JavaCommand *command, const AtollJdk *jdk, const AtollSpec *spec)
{
    AtollError error;
    if (!start_vm(command, jdk, spec, &error))
        return report(error.message);
    if (command->full_version) {
        print_full_version(command->version_stream);
        return EXIT_SUCCESS;
    }
    if (command->version_stream && !command->stop_at_version)
        print_version(command->version_stream);

    AtollIsolate *isolate = atoll_isolate_start(spec, NULL, &error);
    if (!isolate) {
        report(error.message);
        return report(NO_VM);
    }
    quit_dump_join(isolate);
    AtollStatus status;
    atoll_isolate_status(isolate, &status);
    atoll_isolate_release(isolate);
    /* Scripts test their options with -version. So, as with java, the version is printed only after
     * the VM has booted with those options. */
    if (command->stop_at_version && status.has_exit_code && !status.exit_code)
        print_version(command->version_stream);
    return status.has_exit_code ? status.exit_code : report(status.reason);
}

static int run_on_jdk(const JavaCommand *command, AtollSpec *spec)
{
    JdkWish wish = jdk_wish(command, command->launcher_home);
    JdkChoice choice;
    AtollError error;
    if (!choose_jdk(&choice, wish, spec, &error))
        return report(error.message);
    char *java_home = find_java_home(wish, choice.jdk);
    spec->java_home = java_home;
    int status = run_spec(command, choice.jdk, spec);
    free(java_home);
    if (status != EXIT_SUCCESS && *choice.misfit.message)
        report(choice.misfit.message);
    return status;
}

static int run_command(const JavaCommand *command)
{
    LaunchSurroundings surroundings;
    bool is_read = surroundings_read(&surroundings, NULL);
    AtollSpec spec = surroundings_spec(&surroundings, command);
    spec.allow_exec = spec.allow_jni = spec.foreground = true;
    int status = 0;
    if (is_read || command->full_version) {
        status = run_on_jdk(command, &spec);
    } else {
        fprintf(stderr, "Error: cannot read the working directory and environment: %m\n");
        status = report(NO_VM);
    }
    surroundings_free(&surroundings);
    return status;
}

static bool check_jar(const char *path)
{
    int cause = jar_check_file(path);
    if (cause)
        fprintf(stderr, "Error: %s jarfile %s\n",
                cause == ENOEXEC || cause == EISDIR ? "Invalid or corrupt" : "Unable to access",
                path);
    return !cause;
}

static int launch(const JavaCommand *command)
{
    if (command->help) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (!command->target && !command->stop_at_version && !command->inquires) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }

    AtollError error;
    if (!minimums_check(TO_RUN, &error))
        return report(error.message);
    if (command->mode == LAUNCH_JAR && !command->stop_at_version && !check_jar(command->target))
        return EXIT_FAILURE;
    return run_command(command);
}

int command_run(int argc, char **argv)
{
    quit_dump_prepare();
    const char *env_options = getenv(JAVA_OPTIONS_VARIABLE);
    if (env_options)
        fprintf(stderr, JAVA_OPTIONS_NOTE, env_options);

    JavaCommand command;
    AtollError error;
    bool parsed = java_command_parse(&command, env_options, argc - 1, argv + 1, &error);
    int status = parsed ? launch(&command) : report(error.message);
    java_command_free(&command);
    return status;
}
