/* What a suite is, and the means to write one. */
#ifndef BENCH_COMPOSE_H
#define BENCH_COMPOSE_H

#include "routine.h"
#include "suites.h"

typedef struct {
    const char *name;
    void (*add)(shape_list *list);
    const char *about;
} suite;

/* Each ends with one that has no name. */
extern const suite host_suites[], device_suites[];

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
/* Runs the statement that follows for each of the values. */
#define FOR_EACH(name, ...)                                                                        \
    for (int64_t name##s[] = {__VA_ARGS__, 0}, *next = name##s, name; (name = *next); next++)

#define FOR_EACH_ROUTINE(name, ...)                                                                \
    for (routine name##s[] = {__VA_ARGS__, ROUTINE_COUNT}, *next = name##s, name;                  \
         (name = *next) != ROUTINE_COUNT; next++)
#define FOR_EACH_TYPE(name) for (triblas_type name = 0; (name) <= TRIBLAS_COMPLEX_DOUBLE; (name)++)

void restart_draws(void);
int64_t below(int64_t limit);
int64_t log_uniform(int64_t least, int64_t most);
shape *append(shape_list *list, shape s);
/* NULL flags are drawn at random, so that a suite covers all 24 sets. */
shape *add(shape_list *list, const char *group, routine r, triblas_type type, const char *flags,
           int64_t order, int64_t count);
void add_types(shape_list *list, const char *group, routine r, int64_t order, int64_t count,
               int draws);
/* A square in each triangle that the routine takes. A system gets one right-hand side. */
void add_triangles(shape_list *list, shape s);
void add_squares(shape_list *list, const char *group, routine r, int64_t order);
void add_doubles(shape_list *list, const char *group, routine r, int64_t order);

#endif
