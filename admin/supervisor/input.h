/* input.h: a pipe to an isolate's standard input, which clients fill. Event loop only. */
#ifndef ADMIN_SUPERVISOR_INPUT_H
#define ADMIN_SUPERVISOR_INPUT_H

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdbool.h>

typedef void InputDone(void *argument, bool is_whole);

typedef struct {
    int source;     /* The end for the VM. It stays open until the input is freed. */
    int sink;       /* -1 once the input has ended. */
    bool is_wanted; /* The program has begun to use it. */
    struct event *room;
    struct evbuffer *data; /* What is being sent; or NULL. */
    InputDone *done;
    void *argument;
} Input;

/* NULL, with errno set, if the system refuses. */
Input *input_new(struct event_base *base);

/* Calls input_end first. input may be NULL. */
void input_free(Input *input);

/* Moves data into the pipe as fast as the program takes it, and calls done, possibly at once. The
 * input must not have ended, and no other send may be under way. */
void input_send(Input *input, struct evbuffer *data, InputDone *done, void *argument);

/* Gives up on what is being sent, without calling done. */
void input_cancel(Input *input);

/* The program reads what is in the pipe, and then gets end-of-file. A send that is under way
 * fails. */
void input_end(Input *input);

#endif
