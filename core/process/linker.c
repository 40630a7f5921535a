#include "linker.h"

#include "procfs.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A fork in the middle of a walk would leave the child's list of libraries locked for ever. */
static pthread_mutex_t walk_lock = PTHREAD_MUTEX_INITIALIZER;
static int libraries_at_start, permanent_libraries, libraries_at_fork;

static void hold_walks(void) {
    pthread_mutex_lock(&walk_lock);
}

static void allow_walks(void) {
    pthread_mutex_unlock(&walk_lock);
}

/* The place in the linker's list of the library with this bias, or the length of the list. */
static int place_of(uintptr_t bias) {
    int place = 0;
    for (const struct link_map *map = _r_debug.r_map; map && map->l_addr != bias; map = map->l_next)
        place++;
    return place;
}

static void start_child(void) {
    libraries_at_fork = place_of(UINTPTR_MAX);
    allow_walks();
}

/* The libraries before the linker itself came with the program. If triblas is one of them, then so
 * did all that are loaded now. */
static void take_stock(void) {
    int before_linker = place_of(_r_debug.r_ldbase);
    bool came_with_program = place_of(tb_library_at(&walk_lock).bias) < before_linker;
    libraries_at_start = place_of(UINTPTR_MAX);
    permanent_libraries = came_with_program ? libraries_at_start : before_linker;
    pthread_atfork(hold_walks, allow_walks, start_child);
}

/* Another library's constructor may call us before ours has run. */
__attribute__((constructor)) static void take_stock_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_stock);
}

static int walk_libraries(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
    hold_walks();
    int result = dl_iterate_phdr(visit, data);
    allow_walks();
    return result;
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE
/* From glibc 2.35. It takes no lock, so threads that make small calls do not queue up here. */
tb_library tb_library_at(const void *address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return (tb_library){.path = ""};
    const struct link_map *map = found.dlfo_link_map;
    uintptr_t start = (uintptr_t)found.dlfo_map_start;
    return (tb_library){map->l_name, start, (uintptr_t)found.dlfo_map_end - start, map->l_addr,
                        map->l_ld};
}
#else
/* The address to look for comes in start. */
static int describe_if_it_holds(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    tb_library library = {info->dlpi_name, .bias = info->dlpi_addr};
    for (const ElfW(Phdr) *part = info->dlpi_phdr + info->dlpi_phnum; part-- > info->dlpi_phdr;) {
        uintptr_t address = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC)
            library.dynamic = (const ElfW(Dyn) *)address;
        if (part->p_type == PT_LOAD) {
            library.span += library.span ? library.start - address : part->p_memsz;
            library.start = address;
        }
    }
    tb_library *sought = data;
    if (sought->start - library.start >= library.span)
        return 0;
    *sought = library;
    return 1;
}

tb_library tb_library_at(const void *address) {
    tb_library library = {.path = "", .start = (uintptr_t)address};
    return walk_libraries(describe_if_it_holds, &library) ? library : (tb_library){.path = ""};
}
#endif

/* Stops before any library that another thread could be unloading. */
bool tb_is_permanent(const tb_library *library) {
    take_stock_once();
    const struct link_map *map = _r_debug.r_map;
    for (int i = 1; i < permanent_libraries && map->l_ld != library->dynamic; i++)
        map = map->l_next;
    return map->l_ld == library->dynamic;
}

static uintptr_t dynamic_entry(const tb_library *library, int tag) {
    for (const ElfW(Dyn) *entry = library->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The linker has added the bias, unless the dynamic section is read-only. */
static const void *dynamic_table(const tb_library *library, int tag) {
    uintptr_t table = dynamic_entry(library, tag);
    return (const void *)(table < library->bias ? table + library->bias : table);
}

static const char *string_table(const tb_library *library) {
    return dynamic_table(library, DT_STRTAB);
}

bool tb_mentions(const tb_library *library, const char *name) {
    size_t bytes = dynamic_entry(library, DT_STRSZ);
    return bytes && memmem(string_table(library), bytes, name, strlen(name) + 1);
}

static bool relocates(const tb_library *library, int table, int size, const char *name) {
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *strings = string_table(library);
    const ElfW(Rela) *entry = dynamic_table(library, table);
    for (size_t left = dynamic_entry(library, size) / sizeof *entry; left > 0; left--, entry++)
        if (strcmp(strings + symbols[ELF64_R_SYM(entry->r_info)].st_name, name) == 0)
            return true;
    return false;
}

bool tb_imports(const tb_library *library, const char *name) {
    return tb_mentions(library, name) && (relocates(library, DT_JMPREL, DT_PLTRELSZ, name) ||
                                          relocates(library, DT_RELA, DT_RELASZ, name));
}

static void *open_loaded(const char *path) {
    return dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

/* Leaves no failed look-up for the program's next dlerror. */
static void *look_up(void *scope, const char *name) {
    void *definition = dlsym(scope, name);
    dlerror();
    return definition;
}

/* The definition, unless it is in a copy of triblas. Its library's handle is never closed. */
static tb_function foreign(void *definition) {
    if (!definition)
        return NULL;
    tb_library owner = tb_library_at(definition);
    void *marker = look_up(open_loaded(owner.path), "triblas_version");
    return (uintptr_t)marker - owner.start < owner.span ? NULL : (tb_function)definition;
}

static tb_function find_from_path(const char *path, const char *name) {
    void *scope = open_loaded(path);
    tb_function definition = scope ? foreign(look_up(scope, name)) : NULL;
    if (scope)
        dlclose(scope);
    dlerror();
    return definition;
}

tb_function tb_find_global(const char *name) {
    return foreign(look_up(RTLD_NEXT, name));
}

/* Where triblas comes first in the scope, the libraries that are needed are asked one by one. */
tb_function tb_find_from(const tb_library *library, const char *name) {
    tb_function definition = library->span ? find_from_path(library->path, name) : NULL;
    for (const ElfW(Dyn) *entry = library->dynamic; !definition && entry && entry->d_tag; entry++)
        if (entry->d_tag == DT_NEEDED)
            definition = find_from_path(string_table(library) + entry->d_un.d_val, name);
    return definition;
}

tb_function tb_find_in(const tb_library *library, const char *name) {
    tb_function definition = find_from_path(library->path, name);
    return (uintptr_t)definition - library->start < library->span ? definition : NULL;
}

typedef struct {
    int skip;
    char *path;
} path_search;

static int copy_nth_path(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    path_search *search = data;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, PATH_MAX, "%s", library->dlpi_name);
    return 1;
}

/* One path at a time, because dlopen inside dl_iterate_phdr can deadlock with another thread's. */
bool tb_next_library(tb_walk *walk) {
    take_stock_once();
    return walk_libraries(copy_nth_path, &(path_search){++walk->index, walk->path});
}

tb_function tb_find_next(tb_walk *walk, const char *name) {
    tb_function definition = NULL;
    while (!definition && tb_next_library(walk))
        definition = find_from_path(walk->path, name);
    return definition;
}

tb_function tb_find_next_imported(tb_walk *walk, const char *name) {
    tb_function definition = NULL;
    while (!definition && tb_next_library(walk)) {
        void *scope = open_loaded(walk->path);
        const struct link_map *map;
        if (scope && dlinfo(scope, RTLD_DI_LINKMAP, &map) == 0) {
            tb_library library = tb_library_at(map->l_ld);
            definition = tb_imports(&library, name) ? tb_find_from(&library, name) : NULL;
            dlclose(scope);
        }
    }
    dlerror();
    return definition;
}

static int read_load_count(struct dl_phdr_info *library, size_t size, void *count) {
    (void)size;
    *(uint64_t *)count = library->dlpi_adds;
    return 1;
}

uint64_t tb_load_count(void) {
    uint64_t count = 0;
    walk_libraries(read_load_count, &count);
    return count;
}

/* If triblas was loaded only after the fork, any library before it may be the parent's. */
int tb_inherited_libraries(void) {
    take_stock_once();
    if (libraries_at_fork)
        return libraries_at_fork;
    return tb_read_process(getpid()).is_forked ? libraries_at_start : 0;
}

/* At a program's start the linker runs constructors too, but nobody has called it, and it holds no
 * lock. */
static bool has_called_linker(void) {
    enum { DEEPEST = 256 };
    void *frames[DEEPEST];
    bool has_passed_linker = false;
    for (int i = 0, count = backtrace(frames, DEEPEST); i < count; i++) {
        tb_library owner = tb_library_at(frames[i]);
        if (owner.span && owner.bias == _r_debug.r_ldbase)
            has_passed_linker = true;
        else if (owner.span && has_passed_linker)
            return true;
    }
    return false;
}

/* A backtrace is slow, and can show nothing new until another library has been loaded. */
bool tb_is_inside_dlopen(void) {
    static _Thread_local uint64_t loads_when_outside;
    uint64_t loads = tb_load_count();
    if (loads != loads_when_outside && has_called_linker())
        return true;
    loads_when_outside = loads;
    return false;
}
