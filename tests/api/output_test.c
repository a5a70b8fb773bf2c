/* Output under pressure: fast writers, a failing database, and clients that read slowly. */
#include "tests/api/support/client.h"

#include <glob.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 1024, BLOCKS_IN_MIB = 1024 };

static const json_t *load_talker(const char *manner, int count)
{
    return load_ready("Talker",
                      text("'args': ['%s', '%s', '%d']", scratch_path("go"), manner, count));
}

static void await_end(const json_t *isolate)
{
    expect_like(view(isolate, "/wait"), "{'exit_code': 0}");
}

/* What a talker of blocks writes at a position. */
static char expected_byte(size_t position)
{
    if (position < strlen("up\n"))
        return "up\n"[position];
    size_t number = (position - strlen("up\n")) / BLOCK_BYTES;
    size_t column = (position - strlen("up\n")) % BLOCK_BYTES;
    if (column >= 8)
        return column == BLOCK_BYTES - 1 ? '\n' : 'x';
    for (; column < 7; column++)
        number /= 10;
    return (char)('0' + number % 10);
}

/* Checks that each of the talker's bytes is either there or counted by a mark. Returns how many
 * marks there are. */
static int count_gaps(const char *log, size_t blocks)
{
    static const char mark[] = "[atoll: ";
    size_t position = 0;
    int gaps = 0;
    for (; *log; log++) {
        bool ends_line_early = *log == '\n' && log[1] == *mark && position > 0 &&
                               expected_byte(position - 1) != '\n' &&
                               expected_byte(position) != '\n';
        if (*log == *mark) {
            position += strtoull(log + strlen(mark), NULL, 10);
            log = strchr(log, '\n');
            gaps++;
        } else if (!ends_line_early && *log != expected_byte(position++)) {
            cr_assert_fail("wrong at byte %zu: %.80s", position - 1, log);
        }
    }
    cr_assert_eq(position, strlen("up\n") + blocks * BLOCK_BYTES);
    return gaps;
}

/* Returns once the answer has begun. */
static int request_logs(const json_t *isolate, const char *query)
{
    int fd = raw_open(raw_head("GET", path_of(isolate, text("/logs?%s", query)), ""));
    expect_part(raw_read(fd, "\r\n\r\n"), " 200 ");
    return fd;
}

/* Reads a chunked body, which must be whole, and closes the connection. */
static const char *read_chunks(int fd)
{
    FILE *in = fdopen(fd, "r");
    char *body = NULL;
    size_t size = 0;
    for (size_t length = 1; length > 0; size += length) {
        char line[32];
        cr_assert(fgets(line, sizeof line, in), "cut off after %zu bytes", size);
        length = strtoull(line, NULL, 16);
        body = realloc(body, size + length + strlen("\r\n"));
        cr_assert(body && fread(body + size, length + strlen("\r\n"), 1, in) == 1);
    }
    fclose(in);
    const char *kept = keep_bytes(body, size);
    free(body);
    return kept;
}

SERVER_TEST(output, fast_writers_wait_for_the_database)
{
    enum { COUNT = 4, BLOCKS = 12 * BLOCKS_IN_MIB };
    server_start("--log-bytes", "64m", "--max-pending-bytes", "1k");
    const json_t *talkers[COUNT];
    for (int i = 0; i < COUNT; i++)
        talkers[i] = load_talker("blocks", BLOCKS);
    write_file("go", "");
    for (int i = 0; i < COUNT; i++)
        await_end(talkers[i]);
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq(count_gaps(logs_of(talkers[i]), BLOCKS), 0);
    expect_like(get("/v1/server"), "{'store': {'dropped_log_chunks': 0}}");
}

SERVER_TEST(output, chatty_neighbours_cost_a_quiet_program_nothing)
{
    server_start("--max-pending-bytes", "1k");
    for (int i = 0; i < 24; i++)
        load_talker("blocks", INT32_MAX);
    const json_t *ticker = load_talker("ticks", 100);
    write_file("go", "");
    await_end(ticker);
    expect_text(logs_of(ticker), text("up\n%s", repeat("tick\n", 100)));
    expect_like(get("/v1/server"), "{'store': {'dropped_log_chunks': 0}}");
}

SERVER_TEST(output, class_records_give_way)
{
    enum { COUNT = 12 };
    server_start("--max-pending-bytes", "1k");
    const json_t *services[COUNT];
    for (int i = 0; i < COUNT; i++)
        services[i] = load("ManyClasses", "'args': ['10000']");
    for (int i = 0; i < COUNT; i++)
        await_end(services[i]);
    const char *alone = logs_of(run("ManyClasses", "'args': ['10000']"));
    cr_assert(*alone);
    for (int i = 0; i < COUNT; i++)
        expect_text(logs_of(services[i]), alone);
}

SERVER_TEST(output, streams_may_change_at_every_byte)
{
    server_start();
    const json_t *talker = load_talker("turns", 60000);
    write_file("go", "");
    await_end(talker);
    cr_assert(!strcmp(logs_of(talker), text("up\n%s", repeat("oe", 60000))));
}

SERVER_TEST(output, a_failing_database_stops_no_program_and_the_gap_is_marked)
{
    enum { BLOCKS = 16 * BLOCKS_IN_MIB };
    server_start("--log-bytes", "64m", "--max-pending-bytes", "256k");
    const json_t *talker = load_talker("blocks", BLOCKS);
    eventually(*database_value("SELECT 1 FROM logs"));
    sqlite3 *db;
    sqlite3_open("data/atoll.db", &db);
    eventually(sqlite3_exec(db, "BEGIN EXCLUSIVE", NULL, NULL, NULL) == SQLITE_OK);
    write_file("go", "");
    await_end(talker);
    const char *log = logs_of(talker);
    cr_assert_eq(count_gaps(log, BLOCKS), 1);
    expect_part(log, "dropped here: they could not be stored]\n");
    expect_part(log, text("\n%08dx", BLOCKS - 1));
    cr_assert(number_at(get("/v1/server"), "store.dropped_log_chunks") > 0);
    expect_part(text_at(get("/healthz"), "detail"), "output has been dropped");
    expect_part(server_log(), "dropping output past max_pending_bytes");

    sqlite3_close(db);
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    cr_assert(!strcmp(logs_of(talker), log));
}

SERVER_TEST(output, a_follower_that_reads_gets_more_than_is_kept)
{
    enum { BLOCKS = 6 * BLOCKS_IN_MIB };
    server_start("--log-bytes", "2k");
    const json_t *talker = load_talker("blocks", BLOCKS);
    int follower = request_logs(talker, "follow=true");
    write_file("go", "");
    await_end(talker);
    cr_assert_eq(count_gaps(read_chunks(follower), BLOCKS), 0);
}

static int64_t peak_resident_bytes(void)
{
    const char *status = read_file(text("/proc/%d/status", server.pid), NULL);
    return strtoll(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10) << 10;
}

SERVER_TEST(output, followers_that_stall_share_one_log_and_are_told_what_they_missed)
{
    enum { COUNT = 200, BLOCKS = 32 * BLOCKS_IN_MIB };
    server_start("--idle-timeout", "1h");
    const json_t *talker = load_talker("blocks", BLOCKS);
    int followers[COUNT];
    for (int i = 0; i < COUNT; i++)
        followers[i] = request_logs(talker, "follow=true");
    int64_t before = peak_resident_bytes();
    write_file("go", "");
    await_end(talker);
    /* AddressSanitizer holds on to what is freed. */
    cr_assert(peak_resident_bytes() - before < 512 << 20);

    const char *log = read_chunks(followers[0]);
    cr_assert_eq(count_gaps(log, BLOCKS), 1);
    expect_part(log, "dropped here: this reader fell behind]\n");
    for (int i = 1; i < COUNT; i++)
        close(followers[i]);
}

static size_t count_server_descriptors(void)
{
    glob_t found;
    cr_assert(glob(text("/proc/%d/fd/*", server.pid), GLOB_NOSORT, NULL, &found) == 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

SERVER_TEST(output, clients_that_stall_on_large_answers_are_dropped_when_they_hold_too_much)
{
    enum { COUNT = 16, BLOCKS = 12 * BLOCKS_IN_MIB };
    server_start("--idle-timeout", "1h", "--log-bytes", "16m");
    const json_t *talker = load_talker("blocks", BLOCKS);
    write_file("go", "");
    await_end(talker);
    size_t before = count_server_descriptors();
    int readers[COUNT];
    for (int i = 0; i < COUNT; i++)
        readers[i] = request_logs(talker, "tail=all");
    eventually(count_server_descriptors() < before + COUNT / 2);
    cr_assert_eq(count_gaps(logs_of(talker), BLOCKS), 0);
    for (int i = 0; i < COUNT; i++)
        close(readers[i]);
}

SERVER_TEST(output, subscribers_that_stall_are_dropped_when_they_hold_too_much)
{
    enum { COUNT = 100 };
    if (!is_full_run())
        cr_skip_test("it takes hundreds of runs; use --full");
    server_start("--idle-timeout", "1h");
    size_t before = count_server_descriptors();
    int subscribers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        subscribers[i] = raw_open(raw_head("GET", "/v1/events", ""));
        raw_read(subscribers[i], "listening");
    }
    for (int runs = 0; count_server_descriptors() >= before + COUNT * 3 / 4; runs++) {
        cr_assert(runs < 3000);
        run(repeat("Absent", 30), "");
    }
    for (int i = 0; i < COUNT; i++)
        close(subscribers[i]);
}
