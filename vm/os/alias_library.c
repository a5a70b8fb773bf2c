/* The library has no code and no relocations: its symbols are absolute. The System V ABI describes
 * the tables under "Dynamic Linking", and the Linux Standard Base under "Symbol Versioning". */
#include "os/alias_library.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/pages.h"
#include "os/processor.h"

enum { BUCKETS = 251, DYNAMIC_ENTRIES = 10, VERSION_INDEX = VER_NDX_GLOBAL + 1 };

/* The file starts with these, and goes on with the tables that Image names. */
typedef struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[DYNAMIC_ENTRIES];
    Elf64_Verdef version;
    Elf64_Verdaux version_name;
} Headers;

typedef struct {
    Elf64_Word bucket_count;
    Elf64_Word chain_count;
    Elf64_Word buckets[BUCKETS];
    Elf64_Word chains[];
} SymbolHash;

typedef struct {
    Headers *headers;
    Elf64_Sym *symbols;
    SymbolHash *hash;
    Elf64_Versym *versions;
    char *names;
    char *end;
} Image;

static Elf64_Word hash_of(const char *name)
{
    Elf64_Word hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static Elf64_Off offset_of(const Image *image, const void *part)
{
    return (Elf64_Off)((const char *)part - (const char *)image->headers);
}

static Elf64_Word add_name(Image *image, const char *name)
{
    char *start = image->end;
    image->end = stpcpy(start, name) + 1;
    return (Elf64_Word)(start - image->names);
}

/* Symbol 0 is reserved, and so is the name at offset 0. */
static void add_symbol(Image *image, Alias alias)
{
    Elf64_Word index = image->hash->chain_count++;
    Elf64_Word *bucket = &image->hash->buckets[hash_of(alias.name) % BUCKETS];
    image->hash->chains[index] = *bucket;
    *bucket = index;
    image->versions[index] = VERSION_INDEX;
    image->symbols[index] = (Elf64_Sym){.st_name = add_name(image, alias.name),
                                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                        .st_shndx = SHN_ABS,
                                        .st_value = (uintptr_t)alias.function};
}

static void add_headers(Image *image, const char *name, const char *version)
{
    Elf64_Word name_at = add_name(image, name);
    Elf64_Word version_at = add_name(image, version);
    Elf64_Off size = offset_of(image, image->end);
    Elf64_Off dynamic = offsetof(Headers, dynamic);
    size_t dynamic_size = sizeof image->headers->dynamic;
    *image->headers = (Headers){
        .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                             EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = PROCESSOR_ELF_MACHINE,
                 .e_version = EV_CURRENT,
                 .e_phoff = offsetof(Headers, segments),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = sizeof image->headers->segments / sizeof(Elf64_Phdr)},
        .segments = {{PT_LOAD, PF_R | PF_W, 0, 0, 0, size, size, PAGE_BYTES},
                     {PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic, 0, dynamic_size, dynamic_size, 0},
                     /* Without this, the dynamic linker would make stacks executable. */
                     {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}},
        .dynamic = {{DT_SONAME, {name_at}},
                    {DT_STRTAB, {offset_of(image, image->names)}},
                    {DT_STRSZ, {(size_t)(image->end - image->names)}},
                    {DT_SYMTAB, {offset_of(image, image->symbols)}},
                    {DT_SYMENT, {sizeof(Elf64_Sym)}},
                    {DT_HASH, {offset_of(image, image->hash)}},
                    {DT_VERSYM, {offset_of(image, image->versions)}},
                    {DT_VERDEF, {offsetof(Headers, version)}},
                    {DT_VERDEFNUM, {1}},
                    {DT_NULL, {0}}},
        .version = {.vd_version = VER_DEF_CURRENT,
                    .vd_ndx = VERSION_INDEX,
                    .vd_cnt = 1,
                    .vd_hash = hash_of(version),
                    .vd_aux = sizeof(Elf64_Verdef)},
        .version_name = {.vda_name = version_at},
    };
}

/* Makes empty tables. headers is NULL if out of memory. */
static Image lay_out(size_t symbol_count, size_t name_bytes)
{
    size_t symbol_bytes = sizeof(Elf64_Sym) + sizeof(Elf64_Word) + sizeof(Elf64_Versym);
    Image image = {.headers = calloc(1, sizeof(Headers) + sizeof(SymbolHash) +
                                            symbol_count * symbol_bytes + name_bytes)};
    if (!image.headers)
        return image;
    image.symbols = (Elf64_Sym *)(image.headers + 1);
    image.hash = (SymbolHash *)(image.symbols + symbol_count);
    image.hash->bucket_count = BUCKETS;
    image.hash->chain_count = 1;
    image.versions = (Elf64_Versym *)(image.hash->chains + symbol_count);
    image.names = (char *)(image.versions + symbol_count);
    image.end = image.names + 1;
    return image;
}

static const char *load(const Image *image, const char *name)
{
    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd < 0)
        return strerror(errno);
    /* The dynamic linker answers a path that it has seen with the library that it loaded then. The
     * dot keeps this one apart from those of programs that load libraries by descriptor. */
    char path[sizeof "/proc/thread-self/fd/./2147483647"];
    snprintf(path, sizeof path, "/proc/thread-self/fd/./%d", fd);
    size_t size = offset_of(image, image->end);
    const char *error = write(fd, image->headers, size) < 0                     ? strerror(errno)
                        : dlopen(path, RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE) ? NULL
                                                                                : dlerror();
    close(fd);
    return error;
}

const char *alias_library_load(const char *name, const char *version, const Alias *aliases,
                               size_t count)
{
    size_t name_bytes = 1 + strlen(name) + 1 + strlen(version) + 1;
    for (size_t i = 0; i < count; i++)
        name_bytes += strlen(aliases[i].name) + 1;
    Image image = lay_out(count + 1, name_bytes);
    if (!image.headers)
        return strerror(ENOMEM);
    for (size_t i = 0; i < count; i++)
        add_symbol(&image, aliases[i]);
    add_headers(&image, name, version);
    const char *error = load(&image, name);
    free(image.headers);
    return error;
}
