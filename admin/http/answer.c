#include "admin/http/answer.h"

#include <string.h>
#include <time.h>

#define STATUS_LINE_START "HTTP/1.1 "

static struct evbuffer *output_of(const Connection *connection)
{
    return bufferevent_get_output(connection->socket);
}

static void send_text(Connection *connection, const char *text)
{
    if (evbuffer_add(output_of(connection), text, strlen(text)) != 0)
        connection_fail(connection);
}

static void send_data(Connection *connection, struct evbuffer *data)
{
    if (evbuffer_add_buffer(output_of(connection), data) != 0)
        connection_fail(connection);
}

bool connection_wants_body(const Connection *connection)
{
    const char *method = connection->turn.request.head.method;
    return !method || strcmp(method, "HEAD") != 0;
}

static bool takes_chunks(const HttpTurn *turn)
{
    return !turn->request.head.is_version_1_0;
}

void connection_add_header(Connection *connection, const char *name, const char *value)
{
    if (evbuffer_add_printf(connection->headers, "%s: %s\r\n", name, value) < 0)
        connection_fail(connection);
}

static void send_head(Connection *connection, int status)
{
    const HttpTurn *turn = &connection->turn;
    char text[64];
    evutil_date_rfc1123(text, sizeof text, gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    connection_add_header(connection, "Date", text);
    if (turn->is_last || turn->request.head.is_version_1_0)
        connection_add_header(connection, "Connection", turn->is_last ? "close" : "keep-alive");

    snprintf(text, sizeof text, STATUS_LINE_START "%d %s\r\n", status, status_title(status));
    send_text(connection, text + turn->sent_ahead);
    send_data(connection, connection->headers);
    send_text(connection, "\r\n");
}

/* The write callback finishes the turn. It is triggered here in case there is nothing left to
 * write. */
static void complete(Connection *connection)
{
    HttpTurn *turn = &connection->turn;
    turn->stage = TURN_FLUSH;
    turn->gone = turn->drained = (Callback){0};
    bufferevent_trigger(connection->socket, EV_WRITE, BEV_TRIG_DEFER_CALLBACKS);
}

void connection_answer(Connection *connection, int status, struct evbuffer *data)
{
    char length[32];
    snprintf(length, sizeof length, "%zu", evbuffer_get_length(data));
    if (status != 204 && status != 304)
        connection_add_header(connection, "Content-Length", length);
    send_head(connection, status);
    if (connection_wants_body(connection))
        send_data(connection, data);
    complete(connection);
}

bool connection_begin_stream(Connection *connection, int status)
{
    HttpTurn *turn = &connection->turn;
    if (takes_chunks(turn))
        connection_add_header(connection, "Transfer-Encoding", "chunked");
    else
        turn->is_last = true;
    send_head(connection, status);
    if (!connection_wants_body(connection)) {
        complete(connection);
        return false;
    }
    turn->is_streaming = true;
    connection_notice_hangup(connection);
    return true;
}

void connection_send(Connection *connection, struct evbuffer *data)
{
    size_t size = evbuffer_get_length(data);
    if (size == 0 || !takes_chunks(&connection->turn)) {
        send_data(connection, data);
        return;
    }
    char line[32];
    snprintf(line, sizeof line, "%zx\r\n", size);
    send_text(connection, line);
    send_data(connection, data);
    send_text(connection, "\r\n");
}

void connection_end_stream(Connection *connection)
{
    if (takes_chunks(&connection->turn))
        send_text(connection, "0\r\n\r\n");
    complete(connection);
}

void answer_continue(Connection *connection)
{
    send_text(connection, STATUS_LINE_START "100 Continue\r\n\r\n");
}

/* Sends bytes that are valid whatever follows, to see whether the client resets the connection:
 * every answer starts with "HTTP/1.1 ", and a chunk's size may have a leading zero. */
static void probe(Connection *connection)
{
    HttpTurn *turn = &connection->turn;
    if (!turn->is_streaming) {
        send_text(connection, &STATUS_LINE_START[turn->sent_ahead]);
        turn->sent_ahead = strlen(STATUS_LINE_START);
    } else if (takes_chunks(turn)) {
        send_text(connection, "0");
    }
}

/* The end of input means either that the client has gone, or that it has shut down only its sending
 * side and still listens. Only a client that has gone resets the connection when it is sent
 * something. A stream without chunks has nothing that can be sent ahead, so there both cases count
 * as a hang-up. */
void answer_suspect_hangup(Connection *connection)
{
    const HttpTurn *turn = &connection->turn;
    if (turn->stage != TURN_ANSWER || !turn->notices_hangup || !connection->input_has_ended)
        return;
    probe(connection);
    connection_await_reset(connection);
}

void connection_notice_hangup(Connection *connection)
{
    connection->turn.notices_hangup = true;
    answer_suspect_hangup(connection);
}
