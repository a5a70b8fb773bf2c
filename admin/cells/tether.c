#include "admin/cells/tether.h"

#include "admin/support/clock.h"

#include <signal.h>
#include <sys/socket.h>

void tether_pause(CellHandle *cell, bool is_paused)
{
    if (cell->is_paused == is_paused || cell->is_buried || (is_paused && cell->is_leaving))
        return;
    cell->is_paused = is_paused;
    cell->silent_since_ns = clock_now_ns();
    kill(cell->process.pid, is_paused ? SIGSTOP : SIGCONT);
}

void tether_dismiss(CellHandle *cell)
{
    cell->is_leaving = true;
    shutdown(cell->link.fd, SHUT_WR);
}
