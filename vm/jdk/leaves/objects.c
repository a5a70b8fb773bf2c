/* Leaves for the small natives of java.lang that programs call most. */
#include "jdk/leaves/leaves.h"
#include "os/clock.h"

static int64_t identity_hash(Thread *t, Ref object)
{
    return object ? object_identity_hash(t, leaf_object(t, object)) : 0;
}

static int64_t nano_time(void)
{
    return clock_now();
}

static int64_t current_time_millis(void)
{
    return clock_read(CLOCK_REALTIME) / NS_PER_MS;
}

static const LeafMethod object_methods[] = {
    LEAF("hashCode()I", identity_hash, LEAF_TOTAL),
};

static const LeafMethod system_methods[] = {
    LEAF("identityHashCode(Ljava/lang/Object;)I", identity_hash, LEAF_TOTAL),
};

/* That a clock "writes" keeps the compiler from merging or moving its readings. */
static const LeafMethod clock_methods[] = {
    LEAF("nanoTime()J", nano_time, LEAF_WRITES),
    LEAF("currentTimeMillis()J", current_time_millis, LEAF_WRITES),
};

const LeafClass object_leaves[] = {
    LEAF_CLASS(JDK_OBJECT, object_methods, NULL),
    LEAF_CLASS("java/lang/System", system_methods, NULL),
    LEAF_CLASS("java/lang/System", clock_methods, NULL),
    {0},
};
