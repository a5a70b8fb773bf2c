/* The config file, variables and flags. */
#include "config/settings.h"
#include "tests/api/support/client.h"

#include <stdlib.h>
#include <sys/stat.h>

static json_t *reading_of(const char *content)
{
    write_file("설정 폴더/atoll.conf", content);
    server_start("--config", "설정 폴더/atoll.conf");
    json_t *reading = keep(json_pack("{sO sO sO}", "max", at(get("/v1/server"), "isolates.max"),
                                     "memory", at(get("/v1/server"), "memory.max_bytes"), "spec",
                                     at(get("/v1/isolates/%s/wait", encode("내 가게")), "spec")));
    expect_like(get("/v1/isolates/%s", encode("내 가게")), "{'exit_code': 0}");
    server_finish();
    return reading;
}

SERVER_TEST(config, a_file_reads_the_same_however_it_was_saved)
{
    cr_assert(mkdir("설정 폴더", 0700) == 0 && symlink(APPS ".jar", "설정 폴더/내 앱.jar") == 0);
    const json_t *clean = reading_of("[server]\n"
                                     "max_isolates = 50\n"
                                     "max_memory_bytes = 8589934592\n"
                                     "[program 내 가게]\n"
                                     "jar = 내 앱.jar\n"
                                     "args = one \"둘 셋\" a#b\n"
                                     "property.Mode = a=b;c\n"
                                     "heap_bytes = 268435456\n"
                                     "wall_seconds = 600\n"
                                     "idle_seconds = 120\n"
                                     "snapshot = true\n"
                                     "ready_log = 다 됐다\n"
                                     "ready_timeout_seconds = 60\n"
                                     "allow_exec = true\n"
                                     "restart = on-failure\n");
    expect_like(clean,
                text("{'max': 50, 'memory': 8589934592, 'spec': {'jar': '%s',"
                     " 'args': ['one', '둘 셋', 'a#b'], 'properties': {'Mode': 'a=b;c'},"
                     " 'limits': {'wall_seconds': 600}, 'idle_seconds': 120, 'snapshot': true,"
                     " 'ready': {'log': '다 됐다', 'timeout_seconds': 60},"
                     " 'allow': {'exec': true}}}",
                     scratch_path("설정 폴더/내 앱.jar")));

    const json_t *typed = reading_of("\xEF\xBB\xBF; From another machine\r\n"
                                     "[ Server ]  # all of it\r\n"
                                     "  MAX-ISOLATES=50 ; enough\r\n"
                                     "\tMax_Memory_Bytes : 8 GiB\r\n"
                                     "\r\n"
                                     "[Program \"내 가게\"]\r\n"
                                     "JAR = \"내 앱.jar\"  \r\n"
                                     "Args = one\r\n"
                                     "Args = '둘 셋' a#b\r\n"
                                     "Property.Mode = a=b;c\r\n"
                                     "heap_bytes = 256M\r\n"
                                     "wall_seconds = 10 minutes\r\n"
                                     "Idle-Seconds = 2 min\r\n"
                                     "Snapshot = On\r\n"
                                     "Ready-Log = '다 됐다'\r\n"
                                     "Ready-Timeout-Seconds = 1 min\r\n"
                                     "Allow_Exec = Yes\r\n"
                                     "Restart = On-Failure");
    cr_assert(json_equal(typed, clean), "%s", show(typed));
}

SERVER_TEST(config, a_mistake_has_its_file_line_and_key)
{
    static const char *const cases[][2] = {
        {"\nmax_isolate = 1", "2: max_isolate: unknown setting"},
        {"log_bytes = 1,5m", "1: log_bytes: expected a size"},
        {"max_isolates = 1.000", "1: max_isolates: expected a whole number"},
        {"max_isolates = 0", "1: max_isolates: '0' is below the minimum"},
        {"log_bytes = 1m\r\nLog-Bytes = 2m", "2: Log-Bytes: already set on line 1"},
        {"data_dir = ~/atoll", "1: data_dir: ~ is not expanded"},
        {"words alone", "1: expected KEY = VALUE"},
        {"; a\r\r\xEF\xBB\xBF# b\nwords ; alone", "4: expected KEY = VALUE"},
        {"= 1", "1: unknown setting"},
        {"max_isolates: a = 1", "1: max_isolates: expected a whole number"},
        {"[server", "1: [server: a section heading ends with ]"},
        {"[servers]", "1: servers: unknown section"},
        {"# \xB0\xA1\xB0\xD4", "1: not UTF-8"},
        {"[program a]\nargs = x", "1: a: give exactly one of"},
        {"[program a]\njar = a\n[program a]", "3: a: already set on line 1"},
        {"[program a]\njar = a\nheap = 1m", "3: heap: unknown key"},
        {"[program a]\njar = a\nargs = \"open", "3: args: the quote"},
        {"[program a]\njar = a\nthreads = 0", "3: limits.threads: must be"},
        {"[program a]\njar = a\nready_path = /up", "3: ready.path: needs a port too"},
        {"[program a]\njar = a\nidle_seconds = -1", "3: idle_seconds: expected a duration"},
        {"[program a]\njar = a\nvm_options = -Xbogus", "3: vm_options: "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("bad.conf", cases[i][0]);
        expect_part(server_refusal("--config", "bad.conf"), text("bad.conf:%s", cases[i][1]));
    }
    expect_part(server_refusal("--config", "none.conf"), "none.conf: No such file");
    expect_part(server_refusal("--max-isolate", "1"), "unknown option --max-isolate");
    setenv("ATOLL_STOP_GRACE", "soon", true);
    expect_part(server_refusal(), "ATOLL_STOP_GRACE: expected a duration");
}

SERVER_TEST(config, a_flag_overrides_a_variable_and_that_the_file)
{
    setenv("ATOLL_DATA_DIR", scratch_path("자료 폴더/깊이"), true);
    write_file("atoll.conf",
               text("max_isolates = 1\n[program long]\nmain_class = Hello\nclasspath = %s" APPS,
                    repeat("/a/folder/that/is/not/there:", 2000)));
    setenv("ATOLL_CONFIG", "atoll.conf", true);
    setenv("ATOLL_MAX_ISOLATES", "2", true);
    server_start();
    expect_like(get("/v1/server"), "{'isolates': {'max': 2}}");
    const json_t *isolate = get("/v1/isolates/long/wait");
    expect_like(isolate, "{'exit_code': 0}");
    cr_assert_eq(size_at(isolate, "spec.classpath"), 2001);
    server_end(SIGTERM);

    server_start("--max-isolates=3");
    expect_like(get("/v1/server"), "{'isolates': {'max': 3}}");
}

SERVER_TEST(config, each_setting_is_documented_with_its_default)
{
    const char *sample = read_file(SOURCE_DIR "/config/atoll.conf", NULL);
    const char *page = read_file(SOURCE_DIR "/docs/configuration.md", NULL);
    for (const Setting *setting = setting_table; setting < setting_table + setting_count;
         setting++) {
        const char *initial = setting->initial;
        expect_part(sample, text("# %s = %s", setting->key, initial ? text("%s\n", initial) : ""));
        expect_part(page, text("| `%s` | %s", setting->key, initial ? text("`%s`", initial) : ""));
    }
}

SERVER_TEST(config, an_agents_path_starts_at_the_files_folder)
{
    size_t size;
    const char *jar = read_file(APPS ".jar", &size);
    write_bytes("agent.jar", jar, size);
    write_file("atoll.conf", "[program traced]\nmain_class = Hello\n"
                             "vm_options = -Da=b -javaagent:agent.jar=x/y\n");
    server_start("--config", "atoll.conf");
    expect_like(get("/v1/isolates/traced"),
                text("{'spec': {'vm_options': ['-Da=b', '-javaagent:%s=x/y']}}",
                     scratch_path("agent.jar")));
    server_end(SIGTERM);
}
