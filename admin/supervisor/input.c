#include "admin/supervisor/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void input_cancel(Input *input)
{
    event_del(input->room);
    input->data = NULL;
}

static void conclude(Input *input, bool is_whole)
{
    input_cancel(input);
    input->done(input->argument, is_whole);
}

static void fill(evutil_socket_t fd, short what, void *argument)
{
    (void)what;
    Input *input = argument;
    bool has_failed = evbuffer_get_length(input->data) > 0 && evbuffer_write(input->data, fd) < 0 &&
                      errno != EAGAIN;
    bool is_whole = evbuffer_get_length(input->data) == 0;
    if (is_whole || has_failed || event_add(input->room, NULL) != 0)
        conclude(input, is_whole);
}

Input *input_new(struct event_base *base)
{
    int ends[2];
    Input *input = malloc(sizeof *input);
    if (!input || pipe2(ends, O_CLOEXEC) != 0) {
        free(input);
        return NULL;
    }
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    *input = (Input){ends[0], ends[1], .room = event_new(base, ends[1], EV_WRITE, fill, input)};
    if (input->room)
        return input;
    close(ends[0]);
    close(ends[1]);
    free(input);
    errno = ENOMEM;
    return NULL;
}

void input_free(Input *input)
{
    if (!input)
        return;
    input_end(input);
    close(input->source);
    event_free(input->room);
    free(input);
}

void input_send(Input *input, struct evbuffer *data, InputDone *done, void *argument)
{
    input->data = data;
    input->done = done;
    input->argument = argument;
    fill(input->sink, EV_WRITE, input);
}

void input_end(Input *input)
{
    if (input->data)
        conclude(input, false);
    if (input->sink >= 0)
        close(input->sink);
    input->sink = -1;
}
