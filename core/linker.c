#include "linker.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* A fork in the middle of a walk would leave the child's list of libraries locked for ever. */
static pthread_mutex_t walk_lock = PTHREAD_MUTEX_INITIALIZER;
static int inherited_libraries;

static void hold_walks(void) {
    pthread_mutex_lock(&walk_lock);
}

static void allow_walks(void) {
    pthread_mutex_unlock(&walk_lock);
}

static void start_child(void) {
    inherited_libraries = 0;
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        inherited_libraries++;
    allow_walks();
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(hold_walks, allow_walks, start_child);
}

static bool walk_libraries(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
    hold_walks();
    bool has_stopped = dl_iterate_phdr(visit, data);
    allow_walks();
    return has_stopped;
}

typedef struct {
    int skip;
    char path[PATH_MAX];
} library_search;

static int copy_nth_path(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    library_search *search = data;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", library->dlpi_name);
    return 1;
}

/* One path per walk, because dlopen inside a walk can deadlock with another thread's dlopen. */
static bool find_nth_library(int n, library_search *search) {
    search->skip = n;
    return walk_libraries(copy_nth_path, search);
}

/* The definition, unless it is in a copy of triblas. The library that has it stays loaded from here
 * on, since its address is cached. */
static void *foreign(void *definition) {
    Dl_info owner;
    if (!definition || !dladdr(definition, &owner))
        return NULL;
    void *library = dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void *marker = library ? dlsym(library, "triblas_version") : NULL;
    Dl_info markers_owner;
    if (marker && dladdr(marker, &markers_owner) && markers_owner.dli_fbase == owner.dli_fbase)
        return NULL;
    return definition;
}

static void *find_from_library(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *definition = foreign(dlsym(library, name));
    dlclose(library);
    return definition;
}

/* In the dynamic linker's order: the global scope, then the caller's private one (as in Python).
 * A tail call hides the caller, so every other library comes last. */
tb_function tb_find_foreign(const char *name, const void *caller) {
    Dl_info origin;
    void *definition = foreign(dlsym(RTLD_NEXT, name));
    if (!definition && dladdr(caller, &origin))
        definition = find_from_library(origin.dli_fname, name);
    library_search search;
    for (int n = 1; !definition && find_nth_library(n, &search); n++)
        definition = find_from_library(search.path, name);
    dlerror(); /* leaves no failed look-up for the program's next dlerror */
    return (tb_function)definition;
}

/* Every driver exports this function. So does their loader, which opens them on its first call. */
bool tb_has_inherited_opencl(void) {
    bool found = false;
    library_search search;
    for (int n = 1; !found && n < inherited_libraries && find_nth_library(n, &search); n++) {
        Dl_info owner;
        void *definition = find_from_library(search.path, "clGetExtensionFunctionAddress");
        found = definition && dladdr(definition, &owner) && !strstr(owner.dli_fname, "/libOpenCL");
    }
    dlerror();
    return found;
}

static int read_load_count(struct dl_phdr_info *library, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = library->dlpi_adds;
    return 1;
}

/* At a program's start the linker runs constructors too, but nobody has called it, and it holds no
 * lock. */
static bool has_called_linker(void) {
    enum { DEEPEST = 256 };
    void *frames[DEEPEST];
    bool has_passed_linker = false;
    for (int i = 0, count = backtrace(frames, DEEPEST); i < count; i++) {
        Dl_info owner;
        if (!dladdr(frames[i], &owner))
            continue;
        if ((ElfW(Addr))owner.dli_fbase == _r_debug.r_ldbase)
            has_passed_linker = true;
        else if (has_passed_linker)
            return true;
    }
    return false;
}

/* A backtrace is slow, and can show nothing new until another library has been loaded. */
bool tb_is_inside_dlopen(void) {
    static _Thread_local unsigned long long loads_when_outside;
    unsigned long long loads = 0;
    walk_libraries(read_load_count, &loads);
    if (loads != loads_when_outside && has_called_linker())
        return true;
    loads_when_outside = loads;
    return false;
}
