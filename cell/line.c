#include "cell/line.h"

#include "base/parcel.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

void line_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdprintf(CELL_REPORT_FD, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void line_lament(void)
{
    dprintf(STDERR_FILENO, "atoll: native code has closed a descriptor that its cell needs\n");
    raise(SIGKILL);
    _exit(EXIT_FAILURE);
}

static _Noreturn void leave(ssize_t result)
{
    if (result < 0 && (errno == EBADF || errno == ENOTSOCK))
        line_lament();
    _exit(EXIT_SUCCESS);
}

static void receive(char *data, size_t size, int *fds)
{
    while (size > 0) {
        ssize_t count =
            parcel_receive(CELL_LINE_FD, &(Parcel){data, size, fds, MESSAGE_MOST_FDS, NULL}, 0);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            leave(count);
        data += count;
        size -= (size_t)count;
    }
}

Order line_receive(void)
{
    Order order = {.fds = {-1, -1, -1}};
    receive((char *)&order.head, sizeof order.head, order.fds);
    order.body = malloc(order.head.size + 1);
    if (!order.body)
        line_give_up("out of memory");
    receive(order.body, order.head.size, order.fds);
    order.wire = wire_reading(order.body, order.head.size);
    return order;
}

void order_free(Order *order)
{
    for (size_t i = 0; i < MESSAGE_MOST_FDS; i++) {
        if (order->fds[i] >= 0)
            close(order->fds[i]);
    }
    wire_free(&order->wire);
    free(order->body);
}

static void send_whole(struct iovec *parts, size_t count)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    while (message.msg_iovlen > 0) {
        ssize_t result = sendmsg(CELL_LINE_FD, &message, MSG_NOSIGNAL);
        if (result < 0 && errno != EINTR)
            leave(result);
        size_t sent = result < 0 ? 0 : (size_t)result;
        for (; message.msg_iovlen > 0 && sent >= message.msg_iov->iov_len; message.msg_iovlen--)
            sent -= message.msg_iov++->iov_len;
        if (sent) {
            message.msg_iov->iov_base = (char *)message.msg_iov->iov_base + sent;
            message.msg_iov->iov_len -= sent;
        }
    }
}

bool line_send(MessageHead head, Wire *wire)
{
    bool is_whole = !wire_has_failed(wire) && wire->out.size <= MESSAGE_MOST_BYTES;
    head.size = (uint32_t)wire->out.size;
    if (is_whole)
        send_whole((struct iovec[]){{&head, sizeof head}, {wire->out.data, head.size}}, 2);
    wire_free(wire);
    return is_whole;
}
