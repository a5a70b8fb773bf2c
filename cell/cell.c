#include "cell/cell.h"

#include "base/commons.h"
#include "cell/courier.h"
#include "cell/line.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static pid_t own_id;

/* The kernel kills the cell when its server goes, even if the cell is stopped or hung. */
static bool tie_to_server(void)
{
    struct ucred peer;
    return getsockopt(CELL_LINE_FD, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) ==
               0 &&
           prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && peer.pid == getppid();
}

static void on_crash(uint64_t fingerprint)
{
    (void)!pwrite(CELL_REPORT_FD, &fingerprint, sizeof fingerprint, CELL_CULPRIT_OFFSET);
    courier_hurry();
}

/* Native code has called exit, here or in a copy that it has forked. */
static void on_native_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    if (getpid() == own_id)
        courier_hurry();
}

void cell_serve(void (*trim_malloc)(void))
{
    if (!tie_to_server())
        return;
    own_id = getpid();
    prctl(PR_SET_NAME, "atoll-cell");
    Order order = line_receive(); /* Never freed: the VM may keep pointers into it. */
    CellSetup setup;
    form_setup(&order.wire, &setup);
    for (int fd = CELL_LINE_FD; fd < CELL_FD_COUNT; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    if (!commons_join(CELL_COMMONS_FD, setup.seat) || !courier_prepare(&setup, trim_malloc))
        line_give_up("%m");
    close(CELL_COMMONS_FD);

    AtollError error;
    AtollOptions options = {
        .jdk_dir = setup.jdk_dir,
        .secret_file = setup.secret_file,
        .paging_dir = setup.paging_dir,
        .cache_dir = setup.cache_dir,
        .reads_cache_only = true,
        .class_cache_bytes = setup.limits.class_cache_bytes,
        .notify = courier_notify,
        .trim_malloc = trim_malloc,
        .crash_fd = CELL_REPORT_FD,
        .blame = on_crash,
    };
    if (!atoll_init(&options, &error))
        line_give_up("%s", error.message);
    on_exit(on_native_exit, NULL);
    courier_serve();
}
