/* The setting log_output. */
#include "tests/api/log_lines.h"

#include <fcntl.h>
#include <sys/stat.h>

static const char *texts_in(const char *path)
{
    return access(path, F_OK) == 0 ? each_of(parse_lines(read_file(path, NULL)), "text") : "";
}

static int64_t dropped_bytes(void)
{
    static const char sample[] = "\natoll_log_output_dropped_bytes_total ";
    return (int64_t)strtod(strstr(get_text("/metrics"), sample) + strlen(sample), NULL);
}

SERVER_TEST(log_output, a_file_gets_every_line_but_no_secret)
{
    write_file("out.log", "");
    write_file("atoll.conf", "[server]\nlog_output = out.log\n");
    server_start("--config", "atoll.conf");
    run("Hello", "'labels': {'team': 'a'}, 'env': {'JAVA_TOOL_OPTIONS': '-Dkey=hunter2'}");
    load_ready("Script", "'args': ['hook:out:bye,part:unfinished', 'out:up', 'sleep']");
    server_end(SIGTERM);
    const char *first = "Picked up JAVA_TOOL_OPTIONS: [redacted]|Hello, world|up|bye|unfinished|";
    expect_text(texts_in("out.log"), first);
    expect_like(at(parse_lines(read_file("out.log", NULL)), "1"), "{'labels': {'team': 'a'}}");

    server_start("--config", "atoll.conf");
    run("Hello", "");
    eventually(!strcmp(texts_in("out.log"), text("%sHello, world|", first)));
}

SERVER_TEST(log_output, a_rotated_file_is_opened_anew)
{
    server_start("--log-output", "out.log");
    run("Script", "'args': ['out:one']");
    eventually(*texts_in("out.log"));
    cr_assert(rename("out.log", "out.log.1") == 0);
    kill(server.pid, SIGHUP);
    eventually(access("out.log", F_OK) == 0);
    run("Script", "'args': ['out:two']");
    eventually(*texts_in("out.log"));
    cr_assert(rename("out.log", "out.log.2") == 0); /* It needs no signal. */
    run("Script", "'args': ['out:three']");
    eventually(*texts_in("out.log"));
    expect_text(text("%s%s%s", texts_in("out.log.1"), texts_in("out.log.2"), texts_in("out.log")),
                "one|two|three|");
}

SERVER_TEST(log_output, lines_wait_for_a_full_disk)
{
    cr_assert(symlink("/dev/full", "out.log") == 0);
    server_start("--log-output", "out.log");
    run("Script", "'args': ['out:one', 'out:two']");
    eventually(strstr(server_log(), "cannot write to log_output: No space left on device"));
    cr_assert(unlink("out.log") == 0);
    eventually(!strcmp(texts_in("out.log"), "one|two|"));
    eventually(strstr(server_log(), "can write to log_output again"));
}

static int open_pipe(const char *path)
{
    cr_assert(mkfifo(path, 0600) == 0);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    cr_assert(fd >= 0);
    return fd;
}

SERVER_TEST(log_output, a_stalled_pipe_holds_nothing_up_and_its_losses_show)
{
    int pipe = open_pipe("pipe");
    server_start("--log-output", "./pipe");
    const json_t *flood = run("Script", "'args': ['flood:40']");
    run("Hello", "");
    int64_t dropped = dropped_bytes();
    cr_assert(dropped > 20 << 20);
    const json_t *lines = parse_lines(read_through(pipe, "Hello, world\"}\n"));
    const json_t *gap = find_like(lines, "{'stream': 'gap'}");
    expect_part(text_at(gap, "text"), "log_output fell behind");
    cr_assert(number_at(gap, "dropped_bytes") == dropped);
    cr_assert(bytes_accounted(lines, flood) == 40 << 20);

    run("Script", "'args': ['flood:1']");
    server_end(SIGTERM);
    expect_part(server_log(), "log_output has not taken the last of the output");
}

SERVER_TEST(log_output, a_bad_one_is_refused)
{
    expect_part(server_refusal("--log-output", "no/such.log"),
                "log_output: cannot open no/such.log: No such file");
    expect_part(server_refusal("--log-output", "stderr"), "expected stdout or a file");
}
