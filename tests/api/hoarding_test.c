/* What a program makes the VM hold outside its heap counts against that program. */
#include "tests/api/support/client.h"

#include <stdlib.h>

#define MIB (INT64_C(1) << 20)
#define NO_METASPACE " java.lang.OutOfMemoryError: Metaspace"
#define NO_NATIVE_MEMORY " java.lang.OutOfMemoryError: C heap space"

static json_t *hoard(const char *way, const char *limits)
{
    return run("Hoarder", text("'args': ['%s'], 'limits': {%s}", way, limits));
}

static json_t *hoard_and_stay(const char *way, const char *limits)
{
    return load_ready("Hoarder", text("'args': ['%s', 'stay'], 'limits': {%s}", way, limits));
}

static void expect_stopped(const json_t *isolate, const char *error, const char *setting)
{
    eventually(strstr(logs_of(isolate), error));
    expect_part(show(at(view(isolate, ""), "limits_met")), setting);
}

static int64_t method_area_bytes(void)
{
    return number_at(get("/v1/server"), "method_area.used_bytes");
}

static int64_t peak_resident_bytes(void)
{
    const char *status = read_file(text("/proc/%d/status", server.pid), NULL);
    return strtoll(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10) * 1024;
}

SERVER_TEST(hoarding, arrays_of_the_jdks_classes_go_with_their_program)
{
    server_start();
    expect_part(logs_of(hoard("jdkArrays", "")), " done");
    cr_assert(method_area_bytes() < 32 * MIB, "%lld", (long long)method_area_bytes());
    expect_stopped(hoard("jdkArrays", "'metaspace_bytes': 8388608"), NO_METASPACE,
                   "limits.metaspace_bytes");
}

/* The first run keeps the compiled code, while array classes come and go with the rest. */
SERVER_TEST(hoarding, compiled_code_outlives_the_array_classes_that_it_names)
{
    server_start();
    hoard_and_stay("mistakes", "");
    for (int i = 0; i < 4; i++)
        expect_text(logs_of(hoard("hotArrays", "")), "900000 done\n");
}

SERVER_TEST(hoarding, arrays_tables_and_code_are_metaspace)
{
    server_start();
    const char *limit = "'metaspace_bytes': 8388608";
    const char *const ways[] = {"ownArrays", "tables", "code"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        expect_stopped(hoard(ways[i], limit), NO_METASPACE, "limits.metaspace_bytes");
    expect_text(logs_of(hoard("droppedArrays", limit)), "51000 done\n");
}

SERVER_TEST(hoarding, monitors_interned_strings_and_copies_are_native_memory)
{
    server_start();
    const char *limit = "'native_bytes': 1048576";
    expect_stopped(hoard("path", limit), NO_NATIVE_MEMORY, "limits.native_bytes");
    expect_stopped(hoard("strings", limit), NO_NATIVE_MEMORY, "limits.native_bytes");
    /* The error is replaced, since it leaves a frame that holds monitors. */
    expect_stopped(hoard("monitors", limit), "IllegalMonitorStateException", "limits.native_bytes");
    expect_text(logs_of(hoard("mistakes", limit)), "2 done\n");
}

SERVER_TEST(hoarding, views_of_a_program_stay_in_proportion)
{
    server_start();
    const json_t *threads = at(view(hoard_and_stay("locks", ""), "/threads"), "items");
    cr_assert(size_at(find_like(threads, "{'name': 'locker'}"), "monitors") == 1024);

    const json_t *chain = hoard_and_stay("loaderChain", "");
    int64_t before = peak_resident_bytes();
    expect_like(view(chain, "/loaders"), "{'total': 10003}");
    cr_assert(peak_resident_bytes() - before < 400 * MIB);
}

/* It takes about 1 GiB of memory. */
SERVER_TEST(hoarding, greedy_programs_leave_class_ids_for_the_modest)
{
    if (!is_full_run())
        cr_skip_test("only with --full");
    server_start();
    for (int i = 0; i < 4; i++)
        expect_stopped(hoard_and_stay("ids", "'metaspace_bytes': null, 'heap_bytes': 1073741824"),
                       NO_METASPACE, "limits.metaspace_bytes");
    expect_text(logs_of(hoard("loaderChain", "")), "10000 done\n");
}
