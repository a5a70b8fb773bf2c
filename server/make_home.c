#include "server/make_home.h"

#include "admin/support/location.h"
#include "server/arguments/jdk_wish.h"
#include "server/java/home.h"
#include "server/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAUNCHER "bin/java"

static const char usage[] =
    "Usage: atoll home [--jdk JDK] DIR\n\n"
    "Makes a new folder that works as JAVA_HOME. Its bin/java is 'atoll java', and all else is a\n"
    "link to the JDK. Make it again after an upgrade of Atoll.\n\n"
    "Options:\n"
    "  --jdk JDK                A JDK's folder, or a release such as 21 (that of 'atoll run')\n\n"
    "Example:\n"
    "  atoll home --jdk 21 ~/atoll-21 && JAVA_HOME=~/atoll-21 mvn package\n";

/* These three set errno when they fail. */

static bool link_entries(const char *from, const char *to, const char *except)
{
    DIR *folder = opendir(from);
    bool ok = folder != NULL;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (*name != '.' && strcmp(name, except) != 0)
            ok = symlink(location_join(from, "/", name).text, location_join(to, "/", name).text) ==
                 0;
    }
    if (folder)
        closedir(folder);
    return ok;
}

/* The launcher finds its folder by the path of its executable, so a link would not do. */
static bool copy_launcher(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    ssize_t count = -1;
    while (out >= 0 && (count = sendfile(out, in, NULL, INT_MAX)) > 0)
        continue;
    if (in >= 0)
        close(in);
    return out >= 0 && close(out) == 0 && count == 0;
}

static bool fill_home(const char *dir, const AtollJdk *jdk, const JavaHome *own)
{
    Path bin = location_join(dir, "/", "bin");
    Path executable;
    return mkdir(dir, 0777) == 0 && mkdir(bin.text, 0777) == 0 &&
           link_entries(jdk->dir, dir, "bin") &&
           link_entries(location_join(jdk->dir, "/", "bin").text, bin.text, "java") &&
           realpath("/proc/self/exe", executable.text) &&
           symlink(executable.text, location_join(dir, "/", ATOLL_HOME_MARK).text) == 0 &&
           copy_launcher(location_join(own->path, "/", LAUNCHER).text,
                         location_join(dir, "/", LAUNCHER).text);
}

static int make_home(const JavaCommand *command)
{
    AtollJdks jdks;
    AtollError error;
    JavaHome own;
    home_of_atoll(&own);
    if (!*own.path)
        fputs("atoll home: this atoll was installed without its " LAUNCHER "\n", stderr);
    else if (!run_find_jdks(jdk_wish(command, NULL), &jdks, &error))
        fprintf(stderr, "atoll home: %s\n", error.message);
    else if (!fill_home(command->target, jdks.items, &own))
        fprintf(stderr, "atoll home: cannot make %s: %m\n", command->target);
    else
        return EXIT_SUCCESS;
    return EXIT_FAILURE;
}

/* The folder stands where java's arguments have the main class. */
int command_home(int argc, char **argv)
{
    JavaCommand command;
    AtollError unused;
    bool is_parsed = java_command_parse(&command, NULL, argc - 1, argv + 1, &unused);
    int status = EXIT_SUCCESS;
    if (command.help) {
        fputs(usage, stdout);
    } else if (is_parsed && command.target && command.mode == LAUNCH_CLASS && !command.args.count &&
               !command.vm_options.count) {
        status = make_home(&command);
    } else {
        fputs(usage, stderr);
        status = EXIT_USAGE;
    }
    java_command_free(&command);
    return status;
}
