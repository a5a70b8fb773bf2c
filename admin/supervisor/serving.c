#include "admin/supervisor/serving.h"

json_t *serving_ports(const Run *run)
{
    return run->is_ready && !run->unloading ? json_incref(run->ports) : NULL;
}
