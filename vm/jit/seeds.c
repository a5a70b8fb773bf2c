#include "jit/seeds.h"

#include "interp/code.h"
#include "jit/code/domain.h"
#include "os/lock.h"
#include "runtime/isolate.h"

#include <stdlib.h>

/* Its cells follow, with numbers for the ids of their receivers. */
typedef struct {
    uint32_t holder;
    uint32_t index;
    uint32_t calls;
    uint32_t loops;
    uint32_t cell_count;
} SavedProfile;

typedef struct {
    const Method *method;
    const char *saved;
} Seed;

struct ProfileSeeds {
    NumberedClasses numbered;
    size_t count;
    Seed seeds[]; /* By method. */
};

static bool has_receivers(const Method *method, uint32_t position)
{
    const Instruction *at = &method->code->instructions[position];
    return instruction_info(at)->family == FAMILY_INVOKE || at->operation == DO_check_cast ||
           at->operation == DO_instance_of || at->operation == DO_store_ref;
}

/* Other isolates of the domain go on counting meanwhile. */
RACES static void save(const MethodData *data, const Manifest *manifest, OutBytes *out)
{
    const Method *method = data->method;
    SavedProfile saved = {manifest_peek(manifest, method->holder_id), method->index, data->calls,
                          data->loops, method->code->instruction_count};
    out_bytes_add(out, &saved, sizeof saved);
    for (uint32_t i = 0; i < saved.cell_count; i++) {
        Cell cell = data->cells[i];
        for (size_t k = 0; has_receivers(method, i) && k < COUNT_OF(cell.receivers); k++) {
            uint32_t number = manifest_peek(manifest, cell.receivers[k].class_id);
            cell.receivers[k] =
                number ? (Receiver){number, cell.receivers[k].count} : (Receiver){0};
        }
        out_bytes_add(out, &cell, sizeof cell);
    }
}

RACES void compiled_save_profiles(const Isolate *isolate, const Manifest *manifest, OutBytes *out)
{
    Domain *domain = isolate->tiering.domain;
    if (!domain)
        return;
    lock_acquire(&domain->lock);
    for (const ClassData *data = domain->classes; data; data = data->next) {
        for (uint32_t i = 0; manifest_peek(manifest, data->cls->id) && i < data->cls->method_count;
             i++) {
            const MethodData *method = data->methods[i];
            if (method && method->cells && profile_heat(method))
                save(method, manifest, out);
        }
    }
    lock_release(&domain->lock);
}

static int by_method(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const Seed *)a)->method;
    uintptr_t right = (uintptr_t)((const Seed *)b)->method;
    return (left > right) - (left < right);
}

static SavedProfile skip_profile(InBytes *in)
{
    SavedProfile saved;
    in_bytes_copy(in, &saved, sizeof saved);
    in_bytes_take(in, saved.cell_count * sizeof(Cell));
    return saved;
}

ProfileSeeds *compiled_read_profiles(InBytes in, NumberedClasses numbered)
{
    size_t count = 0;
    for (InBytes ahead = in; in_bytes_remain(&ahead); count++)
        skip_profile(&ahead);
    ProfileSeeds *all = malloc(sizeof *all + count * sizeof(Seed));
    if (!all)
        return NULL;
    *all = (ProfileSeeds){numbered, count};
    for (size_t i = 0; i < count; i++) {
        const char *start = in.at;
        SavedProfile saved = skip_profile(&in);
        all->seeds[i] = (Seed){&numbered.classes[saved.holder]->methods[saved.index], start};
    }
    qsort(all->seeds, count, sizeof(Seed), by_method);
    return all;
}

RACES void seeds_plant(const ProfileSeeds *seeds, MethodData *data)
{
    const Method *method = data->method;
    const Seed *seed = seeds ? bsearch(&(Seed){.method = method}, seeds->seeds, seeds->count,
                                       sizeof(Seed), by_method)
                             : NULL;
    if (!seed)
        return;
    SavedProfile saved;
    memcpy(&saved, seed->saved, sizeof saved);
    for (uint32_t i = 0; i < saved.cell_count; i++) {
        Cell cell;
        memcpy(&cell, seed->saved + sizeof saved + i * sizeof cell, sizeof cell);
        for (size_t k = 0; has_receivers(method, i) && k < COUNT_OF(cell.receivers); k++)
            if (cell.receivers[k].class_id)
                cell.receivers[k].class_id =
                    seeds->numbered.classes[cell.receivers[k].class_id]->id;
        data->cells[i] = cell;
    }
    data->calls = saved.calls;
    data->loops = saved.loops;
}
