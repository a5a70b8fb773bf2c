/* Where an answer in HTTP ends, as seen from its writes. */
#include "runtime/resources/http_answer.h"

#include <criterion/criterion.h>
#include <string.h>

static int32_t after(int32_t rest, bool may_begin, const char *text)
{
    return http_answer_advance(rest, may_begin, &(struct iovec){(char *)text, strlen(text)},
                               strlen(text));
}

Test(http_answer, a_head_says_how_much_is_to_come)
{
    static const struct {
        const char *text;
        int32_t rest;
    } cases[] = {
        {"HTTP/1.1 200 OK\r\ncontent-LENGTH: 5\r\n\r\nab", 3},
        {"HTTP/1.0 404 \r\nContent-Length: 0\r\n\r\n", ANSWER_COMPLETE},
        {"HTTP/1.1 204 No Content\r\n\r\n", ANSWER_COMPLETE},
        {"HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", ANSWER_COMPLETE},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", ANSWER_CHUNKED},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nX: 0\r\n\r\n", ANSWER_CHUNKED},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", ANSWER_COMPLETE},
        {"HTTP/1.1 200 OK\r\n\r\nuntil the close", ANSWER_OPEN},
        {"HTTP/1.1 200 OK\r\nContent-Length: 99999999999999999999\r\n\r\n", ANSWER_OPEN},
        {"HTTP/1.1 100 Continue\r\n\r\n", ANSWER_OPEN},
        {"HTTP/1.1 101 Switching Protocols\r\n\r\n", ANSWER_UNKNOWN},
        {"HTTP/1.1 200 OK\r\nContent-Len", ANSWER_UNKNOWN},
        {"+PONG\r\n", ANSWER_UNKNOWN},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(after(ANSWER_UNKNOWN, true, cases[i].text) == cases[i].rest, "%s", cases[i].text);
}

Test(http_answer, further_writes_count_down)
{
    cr_expect(after(30, false, "HTTP/1.1 204 in a body\r\n\r\n") == 4);
    cr_expect(http_answer_advance(4, false, NULL, 4) == ANSWER_COMPLETE);
    cr_expect(after(ANSWER_COMPLETE, true, "\x81\x01x") == ANSWER_UNKNOWN);
    cr_expect(after(ANSWER_CHUNKED, false, "0\r\n\r\n") == ANSWER_COMPLETE);
    cr_expect(after(ANSWER_CHUNKED, false, "a\r\ndata: 10\r\n\r\n") == ANSWER_CHUNKED);
    struct iovec parts[] = {{"1\r\na\r\n0\r", 8}, {"\n\r\n", 3}};
    cr_expect(http_answer_advance(ANSWER_CHUNKED, false, parts, 11) == ANSWER_COMPLETE);
    cr_expect(http_answer_advance(ANSWER_CHUNKED, false, parts, 10) == ANSWER_CHUNKED);
}
