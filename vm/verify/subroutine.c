#include "verify/subroutine.h"

#include <string.h>

static size_t stride(const Verifier *v)
{
    return 1 + (v->locals_in_use + 31) / 32;
}

static uint32_t *level_at(const Verifier *v, const Subroutines *active, unsigned level)
{
    return active->words + level * stride(v);
}

static bool reserve(Verifier *v, Subroutines *active, unsigned depth)
{
    if (depth <= active->capacity)
        return true;
    unsigned capacity = depth > 2 * active->capacity ? depth : 2 * active->capacity;
    uint32_t *words = verifier_alloc(v, &v->method_memory, capacity * stride(v), sizeof *words);
    if (!words)
        return false;
    if (active->depth)
        memcpy(words, active->words, active->depth * stride(v) * sizeof *words);
    active->words = words;
    active->capacity = capacity;
    return true;
}

bool subroutines_copy(Verifier *v, const Subroutines *from, unsigned depth, Subroutines *to)
{
    if (!reserve(v, to, depth))
        return false;
    if (depth)
        memcpy(to->words, from->words, depth * stride(v) * sizeof *to->words);
    to->depth = depth;
    return verifier_spend(v, depth * stride(v));
}

bool subroutines_enter(Verifier *v, Subroutines *active, unsigned entry)
{
    if (!reserve(v, active, active->depth + 1))
        return false;
    uint32_t *level = level_at(v, active, active->depth++);
    memset(level, 0, stride(v) * sizeof *level);
    level[0] = entry;
    return true;
}

static unsigned find_from(Verifier *v, const Subroutines *active, unsigned first, unsigned entry)
{
    unsigned level = first;
    while (level < active->depth && level_at(v, active, level)[0] != entry)
        level++;
    verifier_spend(v, level - first);
    return level;
}

unsigned subroutines_find(Verifier *v, const Subroutines *active, unsigned entry)
{
    return find_from(v, active, 0, entry);
}

bool subroutines_used(const Verifier *v, const Subroutines *active, unsigned level, unsigned slot)
{
    return level_at(v, active, level)[1 + slot / 32] >> slot % 32 & 1;
}

bool subroutines_use(Verifier *v, Subroutines *active, unsigned slot)
{
    bool changed = false;
    for (unsigned level = 0; level < active->depth; level++) {
        changed |= !subroutines_used(v, active, level, slot);
        level_at(v, active, level)[1 + slot / 32] |= 1U << slot % 32;
    }
    verifier_spend(v, active->depth);
    return changed;
}

bool subroutines_merge(Verifier *v, const Subroutines *from, Subroutines *to)
{
    bool changed = false;
    unsigned kept = 0;
    unsigned next = 0;
    for (unsigned level = 0; level < to->depth && verifier_spend(v, stride(v)); level++) {
        const uint32_t *old = level_at(v, to, level);
        unsigned match = find_from(v, from, next, old[0]);
        if (match == from->depth)
            continue;
        next = match + 1;
        const uint32_t *other = level_at(v, from, match);
        uint32_t *merged = level_at(v, to, kept++);
        for (size_t i = 0; i < stride(v); i++) {
            changed |= (other[i] & ~old[i]) != 0;
            merged[i] = old[i] | other[i];
        }
    }
    changed |= kept < to->depth;
    to->depth = kept;
    return changed;
}
