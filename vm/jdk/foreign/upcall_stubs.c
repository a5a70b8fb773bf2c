#include "jdk/foreign/upcall_stubs.h"

#include <sys/mman.h>

#include "jdk/jni/env.h"
#include "os/lock.h"
#include "os/twin.h"

enum { POOL_BYTES = 64 << 20 };

static struct {
    pthread_mutex_t lock;
    Twin views;
    bool is_open;
    size_t used_bytes;
    UpcallStub *free_list; /* In the writable view, and linked through their contexts. */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void enter_freed_stub(void)
{
    jni_fail("an upcall stub was called after its arena was closed");
}

static void release(void *address, UNUSED size_t size)
{
    UpcallStub *stub = (UpcallStub *)(pool.views.writable + ((char *)address - pool.views.view));
    lock_acquire(&pool.lock);
    stub->entry = enter_freed_stub;
    stub->context = pool.free_list;
    pool.free_list = stub;
    lock_release(&pool.lock);
}

static UpcallStub *take(void)
{
    UpcallStub *stub = pool.free_list;
    if (stub) {
        pool.free_list = stub->context;
        return stub;
    }
    pool.is_open = pool.is_open || twin_open(&pool.views, POOL_BYTES, PROT_READ | PROT_EXEC, NULL);
    if (!pool.is_open || !twin_reach(&pool.views, pool.used_bytes + sizeof *stub))
        return NULL;
    stub = (UpcallStub *)(pool.views.writable + pool.used_bytes);
    pool.used_bytes += sizeof *stub;
    call_block_write_stub(stub);
    return stub;
}

const UpcallStub *upcall_stub_new(Ledger *ledger, void *context)
{
    lock_acquire(&pool.lock);
    UpcallStub *stub = take();
    lock_release(&pool.lock);
    if (!stub)
        return NULL;
    stub->context = context;
    stub->entry = call_block_receive;
    void *address = (void *)(pool.views.view + ((char *)stub - pool.views.writable));
    if (ledger_add(ledger, address, 0, release))
        return address;
    release(address, 0);
    return NULL;
}

void *upcall_stub_free(Ledger *ledger, const UpcallStub *stub)
{
    if (!stub || !ledger_remove(ledger, (void *)stub, release))
        return NULL;
    void *context = stub->context;
    release((void *)stub, 0);
    return context;
}
