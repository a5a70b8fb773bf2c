/* Class libraries that jlink has made. */
#include "tests/api/support/client.h"

#include <spawn.h>
#include <sys/wait.h>

#define GREETING "LATIN SMALL LETTER E WITH ACUTE 3.0\n"

static void link_image(const char *modules, const char *option, const char *other_option)
{
    server_start();
    const char *jlink = text("%s/bin/jlink", text_at(get("/v1/server"), "jdk_dir"));
    server_end(SIGTERM);
    const char *words[] = {jlink,
                           "-J-XX:TieredStopAtLevel=1",
                           "--output",
                           "image",
                           "--add-modules",
                           modules,
                           option,
                           other_option,
                           NULL};
    pid_t pid = 0;
    int status = -1;
    cr_assert_eq(posix_spawn(&pid, jlink, NULL, NULL, (char *const *)words, environ), 0);
    cr_assert(waitpid(pid, &status, 0) == pid && status == 0);
}

static void expect_to_run(const char *output)
{
    expect_text(
        atoll_output((const char *[]){"run", "--jdk", "image", "-cp", PROGRAMS, "Modules", NULL}),
        output);
    server_start("--jdk", "image");
    expect_text(logs_of(run("Modules", "")), output);
}

SERVER_TEST(images, with_shared_strings_and_only_the_base_module)
{
    link_image("java.base", "--compress=1", "--strip-java-debug-attributes");
    expect_to_run("java.base\n" GREETING);
}

SERVER_TEST(images, zipped)
{
    link_image("jdk.security.auth", "--compress=2", NULL);
    expect_to_run(text("java.base java.logging java.naming java.security.jgss java.security.sasl "
                       "jdk.security.auth\n" GREETING "%u\n",
                       getuid()));
}
