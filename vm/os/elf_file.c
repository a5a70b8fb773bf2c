#include "os/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/processor.h"

static bool find_tables(ElfFile *file)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->bytes;
    errno = ENOEXEC;
    if (file->size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_machine != PROCESSOR_ELF_MACHINE ||
        header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > file->size)
        return false;
    file->sections = (const Elf64_Shdr *)(file->bytes + header->e_shoff);
    file->section_count = header->e_shnum;
    for (const Elf64_Shdr *s = file->sections; s < file->sections + file->section_count; s++) {
        if (s->sh_type == SHT_DYNAMIC)
            file->dynamic = (const Elf64_Dyn *)(file->bytes + s->sh_offset);
        if (s->sh_type != SHT_DYNSYM)
            continue;
        file->symbol_table = s;
        file->symbols = (const Elf64_Sym *)(file->bytes + s->sh_offset);
        file->symbol_count = s->sh_size / sizeof(Elf64_Sym);
        file->names = file->bytes + file->sections[s->sh_link].sh_offset;
    }
    return file->symbols && file->dynamic;
}

bool elf_file_open(ElfFile *file, const char *path)
{
    *file = (ElfFile){.fd = open(path, O_RDONLY | O_CLOEXEC), .bytes = MAP_FAILED};
    if (file->fd < 0)
        return false;
    struct stat status;
    if (fstat(file->fd, &status) == 0) {
        file->size = (size_t)status.st_size;
        file->bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->fd, 0);
    }
    if (file->bytes != MAP_FAILED && find_tables(file))
        return true;
    elf_file_close(file);
    return false;
}

void elf_file_close(ElfFile *file)
{
    int error = errno;
    if (file->bytes != MAP_FAILED)
        munmap((void *)file->bytes, file->size);
    close(file->fd);
    errno = error;
}
