/* Where an isolate's limits come from, and how the operator hears that one was met. */
#include "tests/api/support/client.h"

#include <stdlib.h>

#define MIB (INT64_C(1) << 20)

static const char *output_of(const json_t *isolate, const char *stream)
{
    return get_text("%s", path_of(isolate, text("/logs?stream=%s", stream)));
}

static void expect_all(const char *what, int count, const char *fields)
{
    json_t *isolate = run("Greed", text("'args': ['%s', '%d'], %s", what, count, fields));
    expect_like(isolate, "{'exit_code': 0}");
    cr_assert_eq(size_at(isolate, "limits_met"), 0, "%s", show(isolate));
    expect_text(logs_of(isolate), text("%d\n", count));
}

/* Returns how many it got. */
static long expect_met(const char *args, const char *fields, const char *setting)
{
    json_t *isolate = run("Greed", text("'args': [%s], %s", args, fields));
    expect_like(isolate, text("{'exit_code': 0, 'limits_met': ['%s']}", setting));
    const char *errors = output_of(isolate, "stderr");
    expect_part(errors, text("atoll: the program has met %s", setting));
    cr_assert_eq(strchr(errors, '\n')[1], '\0', "more than one line: %s", errors);
    expect_part(server_log(),
                text("isolate %s (unnamed) has met %s", text_at(isolate, "id"), setting));
    return strtol(output_of(isolate, "stdout"), NULL, 10);
}

static void expect_heap(const char *fields, int64_t bytes)
{
    json_t *isolate = run("Hello", fields);
    cr_assert_eq(number_at(isolate, "heap_max_bytes"), bytes, "%s", show(isolate));
}

SERVER_TEST(sizing, the_options_of_java_set_the_heap)
{
    server_start();
    expect_heap("'env': {'JAVA_TOOL_OPTIONS': '-Xmx400m'}", 400 * MIB);
    expect_heap("'env': {'_JAVA_OPTIONS': '-Xmx40m'}, 'vm_options': ['-Xmx1g']", 40 * MIB);
    expect_heap("'vm_options': ['-XX:MaxRAM=2g']", 512 * MIB);
    expect_heap("'vm_options': ['-XX:MaxRAM=200m']", 100 * MIB);
    expect_heap("'vm_options': ['-XX:MaxRAM=1g', '-XX:MaxRAMPercentage=75']", 768 * MIB);
    if (default_release() < 25)
        expect_heap("'vm_options': ['-XX:MaxRAM=1g', '-XX:MaxRAMFraction=2']", 512 * MIB);
    expect_heap("'vm_options': ['-Xms300m']", 300 * MIB);
    expect_heap("'vm_options': ['-Xms30m']", 256 * MIB);
    expect_heap("'vm_options': ['-XX:MaxRAM=8g'], 'limits': {'heap_bytes': 16777216}", 16 * MIB);
    expect_like(
        run("Hello", "'vm_options': ['-XX:MaxRAMPercentage=10']"),
        "{'spec': {'limits': {'heap_bytes': null, 'native_bytes': null, 'threads': 4096}}}");
}

SERVER_TEST(sizing, direct_memory_follows_its_option_or_the_heap)
{
    server_start();
    expect_all("direct", 100, "'vm_options': []");
    expect_all("direct", 100, "'vm_options': ['-Xmx16m', '-XX:MaxDirectMemorySize=128m']");
    expect_all("direct", 100, "'limits': {'heap_bytes': 16777216, 'native_bytes': 200000000}");
    cr_assert_eq(expect_met("'direct', '100'", "'vm_options': ['-Xmx80m']", "limits.native_bytes"),
                 80);
    cr_assert_eq(expect_met("'direct', '100'", "'vm_options': ['-XX:MaxDirectMemorySize=8m']",
                            "-XX:MaxDirectMemorySize"),
                 8);
}

SERVER_TEST(sizing, the_defaults_leave_room_for_a_real_service)
{
    server_start();
    expect_all("threads", 400, "'limits': {}");
    expect_all("files", 1500, "'limits': {}");
}

SERVER_TEST(sizing, a_swallowed_refusal_names_its_setting)
{
    server_start();
    expect_met("'heap', '99'", "'vm_options': ['-Xmx16m']", "limits.heap_bytes");
    expect_met("'zlib', '99'", "'limits': {'native_bytes': 1000000}", "limits.native_bytes");
    expect_met("'classes', '99999'", "'vm_options': ['-XX:MaxMetaspaceSize=2m']",
               "limits.metaspace_bytes");
    expect_met("'threads', '99'", "'limits': {'threads': 8}", "limits.threads");
    expect_met("'files', '99'", "'limits': {'open_files': 16}", "limits.open_files");
    expect_met("'cpu', '400'", "'limits': {'cpu_percent': 5}", "limits.cpu_percent");
    expect_met("'exec', '1'", "'allow': {}", "allow.exec");
    if (!runs_in_own_cells())
        expect_met("'jni', '1', '" FAULTY_DISK "'",
                   "'vm_options': ['--enable-native-access=ALL-UNNAMED']", "allow.jni");
    write_file("outside", "");
    const char *outside = scratch_path("outside");
    expect_met(text("'read', '1', '%s'", outside), "'allow': {'read': []}", "allow.read");
    expect_met(text("'write', '1', '%s'", outside), "'allow': {'read': []}", "allow.write");

    json_t *late = run("Sleeper", "'limits': {'wall_seconds': 1}");
    expect_like(late, "{'state': 'failed', 'limits_met': ['limits.wall_seconds']}");
    server_end(SIGTERM);
    server_start();
    expect_like(view(late, ""), "{'limits_met': ['limits.wall_seconds']}");
}
