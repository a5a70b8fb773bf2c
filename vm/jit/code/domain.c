#include "jit/code/domain.h"

#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "interp/translate.h"
#include "jit/code/code_cache.h"
#include "jit/code/helpers.h"
#include "os/lock.h"
#include "runtime/class_state.h"

#define DOMAIN_BYTES ((size_t)96 << 20)

bool domain_is_full(const Domain *domain)
{
    return domain->bytes > DOMAIN_BYTES || domain->fact_count >= MAX_FACTS - 1 ||
           domain->is_damaged || shelf_is_lost(domain->shelf);
}

uint32_t domain_new_fact(Domain *domain)
{
    uint32_t number = ++domain->fact_count;
    return number < MAX_FACTS ? number : 0;
}

static size_t class_data_size(const Class *cls)
{
    return sizeof(ClassData) + ((size_t)cls->vtable_length + cls->method_count) * sizeof(void *);
}

static size_t cells_size(const Method *method)
{
    return method->code->instruction_count * sizeof(Cell);
}

/* With the lock held. */
static void *allocate_for(Domain *domain, ClassData *owner, size_t size)
{
    void *memory = shelf_alloc(domain->shelf, SIDE_WARM, size);
    if (memory) {
        owner->bytes += (uint32_t)size;
        domain->bytes += size;
    }
    return memory;
}

ClassData *domain_class(Domain *domain, const Class *cls)
{
    ClassData *data = domain->class_data[cls->id];
    if (data)
        return data;
    size_t size = class_data_size(cls);
    lock_acquire(&domain->lock);
    if (!(data = domain->class_data[cls->id]) &&
        sparse_commit(&domain->class_data_range, (void *)domain->class_data,
                      (cls->id + 1) * sizeof *domain->class_data) &&
        (data = shelf_alloc(domain->shelf, SIDE_WARM, size))) {
        data->methods = data->vtable + cls->vtable_length;
        data->cls = cls;
        data->next = domain->classes;
        data->bytes = (uint32_t)size;
        class_pin(cls);
        domain->bytes += size;
        domain->classes = data;
        domain->class_data[cls->id] = data;
    }
    lock_release(&domain->lock);
    return data;
}

static void describe(MethodData *data, const Method *method)
{
    data->entry = (const void *)helper_stubs[HELPER_interpret];
    data->method = method;
    if (!(method->flags & ACC_STATIC))
        data->arguments[data->argument_count++] = 'L';
    const char *next = method_descriptor(method) + 1;
    for (; *next != ')'; next = descriptor_next(next))
        data->arguments[data->argument_count++] = descriptor_kind(next);
    data->result = descriptor_kind(next + 1);
}

MethodData *domain_method(Domain *domain, const Method *method)
{
    ClassData *holder = domain_class(domain, method->holder);
    MethodData *data = holder ? holder->methods[method->index] : NULL;
    if (data || !holder)
        return data;
    uint8_t slots = (uint8_t)method_info(method).arg_slots;
    lock_acquire(&domain->lock);
    if (!(data = holder->methods[method->index]) &&
        (data = allocate_for(domain, holder, sizeof *data + slots))) {
        data->argument_slots = slots;
        describe(data, method);
        holder->methods[method->index] = data;
    }
    lock_release(&domain->lock);
    return data;
}

bool domain_start_profile(Thread *t, Domain *domain, MethodData *data)
{
    const Method *method = data->method;
    if (data->cells)
        return true;
    if (domain_is_full(domain) || (method->flags & ACC_ABSTRACT))
        return false;
    if (!method->code)
        translate_method(t, method);
    if (!method->code)
        return false;
    lock_acquire(&domain->lock);
    if (!data->cells) {
        Cell *cells =
            allocate_for(domain, domain->class_data[method->holder_id], cells_size(method));
        data->cell_distance = (uintptr_t)cells - (uintptr_t)method->code->instructions;
        data->cells = cells;
    }
    lock_release(&domain->lock);
    return data->cells != NULL;
}

void domain_add_selection(Domain *domain, const Class *cls, uint64_t link, MethodData *target)
{
    ClassData *data = domain_class(domain, cls);
    if (!data)
        return;
    if (link & LINK_VTABLE) {
        data->vtable[link >> LINK_TAG_BITS] = target;
        return;
    }
    /* Even a full domain caches some, since an interface call is very slow without. */
    if (domain->bytes > 2 * DOMAIN_BYTES)
        return;
    const CachedSelection *_Atomic *bucket = &data->selections[selection_bucket(link)];
    lock_acquire(&domain->lock);
    CachedSelection *selection = allocate_for(domain, data, sizeof *selection);
    if (selection) {
        *selection = (CachedSelection){*bucket, link, target};
        *bucket = selection;
    }
    lock_release(&domain->lock);
}

static uint64_t offset_bit(uint32_t offset)
{
    return UINT64_C(1) << offset / sizeof(Ref) % 64;
}

bool domain_is_unstable(const Domain *domain, const Class *cls, uint32_t offset)
{
    const ClassData *data = domain->class_data[cls->id];
    return data && (data->unstable & offset_bit(offset));
}

RACES void domain_mark_unstable(Domain *domain, const Class *cls, uint32_t offset)
{
    ClassData *data = domain_class(domain, cls);
    if (data)
        data->unstable |= offset_bit(offset);
}

const Compiled *domain_find_code(const MethodData *data, int32_t position)
{
    if (position == METHOD_ENTRY)
        return data->code;
    const Compiled *code = data->loop_code;
    while (code && code->position != position)
        code = code->next_loop;
    return code;
}

void domain_withdraw(Compiled *code)
{
    MethodData *data = code->data;
    if (code->is_replaced)
        return;
    code->is_replaced = true;
    if (code->position == METHOD_ENTRY) {
        data->shelved = NULL;
        data->code = NULL;
        data->entry = (const void *)helper_stubs[HELPER_interpret];
        return;
    }
    Compiled *_Atomic *place = &data->loop_code;
    while (*place != code)
        place = &(*place)->next_loop;
    *place = code->next_loop;
}

static void put_in_service(Compiled *code)
{
    MethodData *data = code->data;
    Compiled *old = code->position == METHOD_ENTRY && data->shelved
                        ? data->shelved
                        : (Compiled *)domain_find_code(data, code->position);
    if (old)
        domain_withdraw(old);
    if (code->position == METHOD_ENTRY) {
        data->code = code;
        data->entry = code->entry;
    } else {
        code->next_loop = data->loop_code;
        data->loop_code = code;
    }
}

void domain_install(Domain *domain, Compiled *code, uint32_t replacements)
{
    lock_acquire(&domain->lock);
    code->next = domain->codes;
    domain->codes = code;
    domain->bytes += code->total_bytes;
    domain->code_bytes += code->code_bytes;
    if (replacements == domain->replacements)
        put_in_service(code);
    else
        code->is_replaced = true;
    lock_release(&domain->lock);
}

void domain_free_code(Domain *domain, Compiled *code)
{
    domain->bytes -= code->total_bytes;
    shelf_free(domain->shelf, code->copy, code->code_bytes);
    if (code->entry) {
        domain->code_bytes -= code->code_bytes;
        code_cache_remove(code);
    }
    for (uint32_t i = 0; i < code->class_count; i++)
        class_unpin(code->classes[i]);
    shelf_free(domain->shelf, code, code->total_bytes - code->code_bytes);
}

void domain_empty_bucket(Domain *domain, ClassData *data, size_t bucket)
{
    for (const CachedSelection *each = data->selections[bucket], *next = NULL; each; each = next) {
        next = each->next;
        shelf_free(domain->shelf, (void *)each, sizeof *each);
        data->bytes -= sizeof *each;
        domain->bytes -= sizeof *each;
    }
    data->selections[bucket] = NULL;
}

void domain_free_class(Domain *domain, ClassData *data)
{
    const Class *cls = data->cls;
    for (size_t i = 0; i < SELECTION_BUCKETS; i++)
        domain_empty_bucket(domain, data, i);
    domain->class_data[cls->id] = NULL;
    domain->bytes -= data->bytes;
    for (uint32_t i = 0; i < cls->method_count; i++) {
        MethodData *method = data->methods[i];
        if (method && method->cells)
            shelf_free(domain->shelf, method->cells, cells_size(method->method));
        if (method)
            shelf_free(domain->shelf, method, sizeof *method + method->argument_slots);
    }
    shelf_free(domain->shelf, data, class_data_size(cls));
    class_unpin(cls);
}
