/* The TRIBLAS_* environment variables, read once at the first call. */
#ifndef TB_SETTINGS_H
#define TB_SETTINGS_H

#include "ranks.h"
#include "tb_backends.h"
#include "tb_module.h"

#include <limits.h>

#define TB_BACKEND_ID(NAME, ...) TB_##NAME,
typedef enum { TB_AUTO, TB_BACKENDS(TB_BACKEND_ID) TB_HOST, TB_BACKEND_COUNT } tb_backend;
typedef enum { TB_LOG_OFF, TB_LOG_SUMMARY, TB_LOG_CALLS } tb_log_level;

/* Each ends with NULL. */
extern const char *const tb_backend_names[];
extern const char *const tb_method_names[];
extern const char *const tb_kernels_names[];

typedef struct {
    tb_backend backend;
    tb_method method;
    tb_log_level log;
    bool strict;
    bool check_numerics;
    /* Each is 0 if it is not set: our own count, another BLAS's, and OpenMP's two. */
    int threads, blas_threads, openmp_threads, thread_limit;
    tb_ranks ranks;
    tb_config config;
    char log_file[PATH_MAX]; /* empty for stderr */
    char log_tally[64];      /* the one that `triblas run --summary` shares, or empty */
} tb_settings;

/* The index of text among names, in any letter case and with blanks around it, or −1. */
int tb_find_name(const char *text, const char *const *names);

/* Reads the environment anew. Each unknown or malformed setting gets a line on stderr. */
tb_settings tb_parse_settings(void);

const tb_settings *tb_get_settings(void);

#endif
