/* Standard input over the API, and a load that stays attached. */
#include "tests/api/support/client.h"

#include <stdlib.h>

static json_t *load_with_input(const char *main_class, const char *fields)
{
    return expect_status(call("POST", "/v1/isolates?input=true", spec(main_class, fields)), 201);
}

SERVER_TEST(attach, input_comes_in_pieces_until_it_is_ended)
{
    server_start();
    const json_t *echo = load_with_input("Echo", "");
    const char *path = path_of(echo, "/stdin");
    Request piece = {"POST", path, server.viewer_token, NULL, 0};
    expect_status(send_request(piece), 403);
    piece = (Request){"POST", path, server.admin_token, "a\0b", 3};
    expect_like(expect_status(send_request(piece), 200), "{'open': true}");
    expect_problem(call("POST", text("%s?end=maybe", path), "x"), 400, "end");
    expect_like(expect_status(call("POST", text("%s?end=true", path), "c"), 200),
                "{'open': false}");
    expect_problem(call("POST", path, "d"), 409, "has ended");
    expect_like(view(echo, "/wait"), "{'exit_code': 0}");
    expect_part(logs_of(echo), "\nstdin a_bc\n");
    expect_problem(call("POST", path, "d"), 409, "has ended");
}

SERVER_TEST(attach, input_needs_a_load_that_asked_for_it)
{
    server_start();
    expect_problem(call("POST", path_of(load("Sleeper", ""), "/stdin"), "x"), 409, "input=true");
    expect_problem(call("POST", "/v1/isolates?input=true", spec("Echo", "'stdin': 'x'")), 422,
                   "stdin");
}

SERVER_TEST(attach, input_that_is_not_read_waits_until_the_isolate_ends)
{
    server_start();
    const json_t *sleeper = load_with_input("Sleeper", "");
    const char *path = path_of(sleeper, "/stdin");
    int sender = raw_open(raw_head("POST", path, "Content-Length: 2000000\r\n"));
    raw_send(sender, repeat("x", 2000000));
    eventually(call("POST", path, "").status == 409);
    expect_problem(call("POST", path, ""), 409, "another request");
    unload(sleeper);
    expect_part(raw_read(sender, "}"), "ended before it had taken everything");
    close(sender);
}

SERVER_TEST(attach, the_answer_is_in_frames)
{
    server_start();
    const char *body = spec("Script", "'args': ['out:one', 'err:two', 'exit:3']");
    Reply reply = call("POST", "/v1/isolates?attach=true", body);
    expect_status(reply, 200);
    cr_assert(!strncmp(reply.body, "isolate ", strlen("isolate ")));
    expect_part(reply.body, "}stdout 4\none\nstderr 4\ntwo\nisolate ");
    expect_like(parse(strrchr(reply.body, '\n')), "{'state': 'exited', 'exit_code': 3}");

    reply = call("POST", "/v1/isolates?attach=true&output=false", body);
    expect_part(reply.body, "}isolate ");
}

SERVER_TEST(attach, a_client_that_goes_lets_the_program_write_and_ends_its_input)
{
    server_start();
    const char *body = spec("Script", "'name': 'left', 'args': ['flood:16', 'read']");
    int client = raw_open(raw_head("POST", "/v1/isolates?attach=true&input=true",
                                   text("Content-Length: %zu\r\n", strlen(body))));
    raw_send(client, body);
    raw_read(client, "stdout ");
    expect_like(get("/v1/isolates/left/wait?timeout=300ms"), "{'state': 'running'}");
    close(client);
    expect_like(get("/v1/isolates/left/wait"), "{'exit_code': 0}");
}

static int send_put(const char *path, const char *body)
{
    int fd = raw_open(raw_head("PUT", path, text("Content-Length: %zu\r\n", strlen(body))));
    raw_send(fd, body);
    return fd;
}

SERVER_TEST(attach, a_client_may_attach_to_a_launch_that_others_wait_for)
{
    /* Freed memory is overwritten. */
    setenv("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0", true);
    server_start();
    const json_t *old =
        load_ready("Script", "'name': 'shop', 'args': ['hook:sleep', 'out:up', 'sleep']");
    const char *body = spec("Script", "'args': ['out:new', 'sleep']");
    int plain = send_put("/v1/isolates/shop?grace=600", body);
    eventually(!json_equal(at(get("/v1/isolates/shop"), "id"), at(old, "id")));
    expect_status(call("POST", "/v1/server/sync", NULL), 200);
    int attached = send_put("/v1/isolates/shop?attach=true", body);
    expect_status(call("POST", "/v1/server/sync", NULL), 200);

    expect_problem(call("DELETE", path_of(old, "?grace=0"), NULL), 409, "is an earlier run");
    expect_part(raw_read(plain, "}\n"), "HTTP/1.1 200");
    expect_part(raw_read(attached, "\nnew"), "HTTP/1.1 200");
    close(plain);
    close(attached);
    expect_like(get("/v1/isolates/shop"), "{'state': 'running'}");
}
