#include "atoll.h"

void atoll_isolate_direct_ports(AtollIsolate *isolate, PortOrder order)
{
    (void)isolate;
    (void)order;
}
