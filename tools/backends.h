/* Tries a backend in a process of its own, since settings are read once and a driver may crash. */
#ifndef TOOLS_BACKENDS_H
#define TOOLS_BACKENDS_H

#include "process/settings.h"

#include <stdbool.h>

typedef struct {
    tb_backend id;
    const char *name;
    const char *to_build, *to_run; /* what to install */
} backend;

#define BACKEND_PLACE(NAME, ...) NAME##_PLACE,
enum { TB_BACKENDS(BACKEND_PLACE) BACKEND_COUNT };
extern const backend backends[BACKEND_COUNT];

typedef enum { PASSED, FAILED, MISSING } outcome;

/* Gets the loaded library and the name of its device. */
typedef bool backend_job(void *library, const backend *b, int index, const char *device);

/* Runs job on one device of a backend, or on the default device if index is negative. If the
 * backend is missing, says why, unless it is just past its last device. */
outcome try_backend(const char *path, const backend *b, int index, backend_job *job);

#endif
