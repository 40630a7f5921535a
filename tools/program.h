/* Starts the user's program: in this process's place, or as a child that gets its signals. */
#ifndef TOOLS_PROGRAM_H
#define TOOLS_PROGRAM_H

#include <stdbool.h>

/* Exit statuses, as for env and timeout. */
enum { OWN_FAILURE = 125, CANNOT_RUN = 126, NOT_FOUND = 127 };

typedef struct {
    int wait_status;
    double seconds;
    bool has_started;
    bool was_told_to_stop;
} ending;

/* Returns an exit status, and only if the program cannot be run. */
int become(char **command);

/* The child alone calls prepare, which may be NULL. Signals stay blocked here afterwards. */
ending supervise(char **command, void (*prepare)(void));

/* Returns the program's exit status, or dies of the same signal. */
int end_like(const ending *e);

#endif
