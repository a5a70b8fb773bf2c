#include "os/pure_library.h"

#include "os/elf_file.h"
#include "os/pages.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_MASK = PAGE_BYTES - 1 };

static int protection_of(const Elf64_Phdr *segment)
{
    return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

/* Maps the segments over zeroed memory, which supplies the pages that the file does not. */
static char *map_segments(const char *file, int fd)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
    const Elf64_Phdr *end = segments + header->e_phnum;
    size_t size = 0;
    for (const Elf64_Phdr *s = segments; s < end; s++)
        if (s->p_type == PT_LOAD)
            size = s->p_vaddr + s->p_memsz;
    char *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return NULL;
    for (const Elf64_Phdr *s = segments; s < end; s++) {
        if (s->p_type != PT_LOAD)
            continue;
        size_t lead = s->p_vaddr & PAGE_MASK;
        if (mmap(base + s->p_vaddr - lead, lead + s->p_filesz, protection_of(s),
                 MAP_PRIVATE | MAP_FIXED, fd, (off_t)(s->p_offset - lead)) == MAP_FAILED) {
            munmap(base, size);
            return NULL;
        }
        memset(base + s->p_vaddr + s->p_filesz, 0, s->p_memsz - s->p_filesz);
    }
    return base;
}

static void relocate(const PureLibrary *library, const Elf64_Shdr *section)
{
    const Elf64_Rela *entries = (const Elf64_Rela *)(library->base + section->sh_addr);
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *symbol = &library->symbols[ELF64_R_SYM(entries[i].r_info)];
        bool is_import = symbol != library->symbols && symbol->st_shndx == SHN_UNDEF;
        char *target = is_import ? dlsym(RTLD_DEFAULT, library->names + symbol->st_name)
                                 : library->base + symbol->st_value;
        *(char **)(library->base + entries[i].r_offset) =
            target ? target + entries[i].r_addend : NULL;
    }
}

bool pure_library_map(PureLibrary *library, const char *path)
{
    ElfFile file;
    if (!elf_file_open(&file, path))
        return false;
    char *base = map_segments(file.bytes, file.fd);
    if (base) {
        *library = (PureLibrary){
            .base = base,
            .symbols = (const Elf64_Sym *)(base + file.symbol_table->sh_addr),
            .symbol_count = file.symbol_count,
            .names = base + file.sections[file.symbol_table->sh_link].sh_addr,
        };
        for (size_t i = 0; i < file.section_count; i++)
            if (file.sections[i].sh_type == SHT_RELA)
                relocate(library, &file.sections[i]);
    }
    elf_file_close(&file);
    return base != NULL;
}

void *pure_library_find(const PureLibrary *library, const char *name)
{
    for (size_t i = 0; i < library->symbol_count; i++) {
        const Elf64_Sym *symbol = &library->symbols[i];
        if (symbol->st_shndx != SHN_UNDEF && strcmp(library->names + symbol->st_name, name) == 0)
            return library->base + symbol->st_value;
    }
    return NULL;
}
