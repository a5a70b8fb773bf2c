/* An isolate makes of its spec's environment what java makes of a process's. */
#include "tests/api/support/client.h"

SERVER_TEST(environment, the_locale)
{
    server_start();
    expect_text(logs_of(run("Inherited", "")), "en_US UTF-8\n");
    expect_text(logs_of(run("Inherited", "'env': {'LANG': 'C'}")),
                default_release() == 17 ? "en_US US-ASCII\n" : "en_US UTF-8\n");
    expect_text(logs_of(run("Inherited", "'env': {'LANG': 'C.UTF-8'}")), "en UTF-8\n");
}

SERVER_TEST(environment, the_launchers_options_come_between_the_others)
{
    server_start();
    json_t *isolate =
        run("Inherited", "'args': ['a', 'b', 'c'], 'vm_options': ['-Dc=spec'], 'env': {"
                         "'JAVA_TOOL_OPTIONS': '-Da=tool -Db=tool', "
                         "'JDK_JAVA_OPTIONS': '-Db=launcher -Dc=launcher'}");
    expect_text(logs_of(isolate), "NOTE: Picked up JDK_JAVA_OPTIONS: -Db=launcher -Dc=launcher\n"
                                  "Picked up JAVA_TOOL_OPTIONS: -Da=tool -Db=tool\n"
                                  "en_US UTF-8 tool launcher spec\n");
}
