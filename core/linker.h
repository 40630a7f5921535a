/* What the dynamic linker has loaded, and what it is doing. */
#ifndef TB_LINKER_H
#define TB_LINKER_H

#include <stdbool.h>

typedef void (*tb_function)(void);

/* The function of this name that the caller would have reached without triblas, or NULL. */
tb_function tb_find_foreign(const char *name, const void *caller);

/* Whether this is a forked child whose parent had loaded an OpenCL driver. */
bool tb_has_inherited_opencl(void);

/* Whether this thread holds the dynamic linker's lock, as in a library's constructor. */
bool tb_is_inside_dlopen(void);

#endif
