#include "os/executable.h"

#include <assert.h>
#include <link.h>
#include <string.h>
#include <sys/param.h>

static MemorySpan find_build_id(const char *notes, size_t size, size_t alignment)
{
    for (size_t at = 0; at < size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t body = at + roundup(sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && strcmp((const char *)(note + 1), ELF_NOTE_GNU) == 0)
            return (MemorySpan){notes + body, note->n_descsz};
        at = body + roundup(note->n_descsz, alignment);
    }
    return (MemorySpan){0};
}

/* Notes lie in the segment that starts with the file's header. */
MemorySpan executable_build_id(void)
{
    const ElfW(Ehdr) *header = (const void *)__ehdr_start;
    const ElfW(Phdr) *segments = (const void *)(__ehdr_start + header->e_phoff);
    MemorySpan id = {0};
    for (const ElfW(Phdr) *each = segments; !id.size && each < segments + header->e_phnum; each++)
        if (each->p_type == PT_NOTE)
            id = find_build_id(__ehdr_start + each->p_offset, each->p_filesz, each->p_align);
    return id;
}

Routine routine_of(void (*function)(void))
{
    extern const char etext[]; /* See end(3). */
    uintptr_t offset = (uintptr_t)function - (uintptr_t)__ehdr_start;
    assert(offset < (uintptr_t)etext - (uintptr_t)__ehdr_start);
    return (Routine)offset;
}
