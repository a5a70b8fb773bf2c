/* http_answer.h: tells from what a program writes where an answer in plain HTTP/1 ends.
 *
 * The *rest* of an answer is the number of bytes that are still to come, or one of the values
 * below. In doubt, an answer is not over. */
#ifndef VM_RUNTIME_RESOURCES_HTTP_ANSWER_H
#define VM_RUNTIME_RESOURCES_HTTP_ANSWER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

enum {
    ANSWER_COMPLETE = 0,
    ANSWER_UNKNOWN = -1, /* It is in another protocol, or its head has come in pieces. */
    ANSWER_CHUNKED = -2,
    ANSWER_OPEN = -3, /* It is an interim one, or ends only with the connection. */
};

/* The rest after a write that has taken so many bytes of the parts, which may be NULL. may_begin
 * says that there has been input since the last write. */
int32_t http_answer_advance(int32_t rest, bool may_begin, const struct iovec *parts,
                            size_t written);

/* With its line end; 0 unless head begins a final answer in HTTP/1.1. */
size_t http_answer_status_line(const char *head, size_t size);

#endif
