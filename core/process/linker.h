/* What the dynamic linker has loaded, and what it is doing. */
#ifndef TB_LINKER_H
#define TB_LINKER_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef void (*tb_function)(void);

/* A loaded object, and the addresses that it takes up. The program's own path is empty. */
typedef struct {
    const char *path;
    uintptr_t start, span;
    uintptr_t bias;
    const ElfW(Dyn) * dynamic;
} tb_library;

/* For an address outside every object, as in generated code, the span is 0. */
tb_library tb_library_at(const void *address);

/* Whether it came with the program, and so can never be unloaded. */
bool tb_is_permanent(const tb_library *library);

/* Whether its dynamic section has this name, of a symbol or of a library. */
bool tb_mentions(const tb_library *library, const char *name);
/* Whether it leaves this function to the linker to find, even if it has one of its own. */
bool tb_imports(const tb_library *library, const char *name);

/* Each gives a function that is not triblas's, or NULL, and keeps its library loaded for good. They
 * look in the global scope; in a library and those that it needs; and in a library alone. */
tb_function tb_find_global(const char *name);
tb_function tb_find_from(const tb_library *library, const char *name);
tb_function tb_find_in(const tb_library *library, const char *name);

/* A walk over the loaded libraries, in their order. Start it at zero. */
typedef struct {
    int index;
    char path[PATH_MAX];
} tb_walk;

bool tb_next_library(tb_walk *walk);
/* Walks on to the next library from which this name can be found. NULL at the end. */
tb_function tb_find_next(tb_walk *walk, const char *name);
/* The same, among the libraries that import it. */
tb_function tb_find_next_imported(tb_walk *walk, const char *name);

/* Changes whenever a library is loaded. */
uint64_t tb_load_count(void);

/* How many of the first libraries this process may have from a parent that forked it. */
int tb_inherited_libraries(void);

/* Whether this thread holds the dynamic linker's lock, as in a library's constructor. */
bool tb_is_inside_dlopen(void);

#endif
