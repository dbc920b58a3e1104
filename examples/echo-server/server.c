#include "server.h"

#include "connection.h"

int server_start(struct server *server, const struct options *options, struct tacho *stats)
{
    int code = 0;

    server->options = options;
    server->stats = stats;
    server->buffers =
        (struct pool){BUFFER_SIZE, options->buffers, stats, BUFFERS_TOTAL, BUFFERS_IN_USE};
    server->sockets = (struct pool){sizeof(struct connection), options->sockets, stats,
                                    SOCKETS_TOTAL, SOCKETS_IN_USE};
    server->logic = (struct logic){options->logic_threads, stats};

    if (!pool_open(&server->buffers) || !pool_open(&server->sockets))
        return UV_ENOMEM;
    if (options->logic_threads > 0)
        code = logic_open(&server->logic);
    for (size_t i = 0; code == 0 && i < options->io_threads; i++) {
        server->io[i] = (struct io_thread){stats, connection_close};
        code = io_start(&server->io[i]);
    }
    return code;
}

void server_stop(struct server *server)
{
    bool has_logic = server->options->logic_threads > 0;

    /* Its tasks point into the connections, so it stops first. */
    if (has_logic)
        logic_stop(&server->logic);
    for (size_t i = 0; i < server->options->io_threads; i++)
        io_stop(&server->io[i]);
    if (has_logic)
        logic_close(&server->logic);
    pool_close(&server->sockets);
    pool_close(&server->buffers);
}

void server_adopt(struct server *server, uv_os_sock_t socket)
{
    connection_open(server, &server->io[server->next_io], socket);
    server->next_io = (server->next_io + 1) % server->options->io_threads;
}
