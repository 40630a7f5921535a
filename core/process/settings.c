#include "settings.h"

#include "environment.h"
#include "message.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#define BACKEND_NAME(NAME, name, ...) #name,
const char *const tb_backend_names[] = {"auto", TB_BACKENDS(BACKEND_NAME) "host", NULL};
const char *const tb_method_names[] = {"auto", "inverse", "substitution", NULL};
const char *const tb_kernels_names[] = {TB_KERNELS_NAMES, NULL};
static const char *const log_names[] = {"off", "summary", "calls", NULL};
static const char *const isa_names[] = {"auto", "baseline", "avx2", "avx512", NULL};
static const char *const switch_names[] = {"0",   "1",     "off",  "on", "no",
                                           "yes", "false", "true", NULL};

enum {
    BACKEND,
    STRICT,
    DEVICE,
    NUM_THREADS,
    METHOD,
    DEVICE_MEMORY,
    CHECK_NUMERICS,
    LOG,
    LOG_FILE,
    LOG_TALLY,
    ISA,
    GPU_KERNELS
};
static const char *const variables[] = {"TRIBLAS_BACKEND",
                                        "TRIBLAS_STRICT",
                                        "TRIBLAS_DEVICE",
                                        "TRIBLAS_NUM_THREADS",
                                        "TRIBLAS_METHOD",
                                        "TRIBLAS_DEVICE_MEMORY",
                                        "TRIBLAS_CHECK_NUMERICS",
                                        "TRIBLAS_LOG",
                                        "TRIBLAS_LOG_FILE",
                                        "TRIBLAS_LOG_TALLY",
                                        "TRIBLAS_ISA",
                                        "TRIBLAS_GPU_KERNELS",
                                        NULL};

enum { MIN_DEVICE_MEMORY = 4 << 20 };

int tb_find_name(const char *text, const char *const *names) {
    text = tb_skip_blanks(text);
    for (int i = 0; names[i]; i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(text, names[i], length) == 0 && !*tb_skip_blanks(text + length))
            return i;
    }
    return -1;
}

/* Control characters become '?', so that the complaint stays one line. */
static void complain(const char *variable, const char *value, const char *valid) {
    char setting[80];
    snprintf(setting, sizeof setting, "%s=%s", variable, value);
    for (char *c = setting; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    tb_say("ignoring %s: use %s", setting, valid);
}

static void complain_with_list(const char *variable, const char *value, const char *const *names) {
    char list[320];
    size_t used = 0;
    for (int i = 0; names[i]; i++) {
        const char *separator = names[i + 1] ? ", " : " or ";
        used +=
            (size_t)snprintf(list + used, sizeof list - used, "%s%s", i ? separator : "", names[i]);
    }
    complain(variable, value, list);
}

static int read_choice(int variable, const char *const *names) {
    const char *value = tb_value_of(variables[variable]);
    int choice = value ? tb_find_name(value, names) : 0;
    if (choice < 0)
        complain_with_list(variables[variable], value, names);
    return choice < 0 ? 0 : choice;
}

static int read_count(int variable, int least, const char *valid) {
    const char *value = tb_value_of(variables[variable]);
    if (!value)
        return -1;
    const char *rest;
    int count = tb_leading_count(value, &rest);
    if (count >= least && !*tb_skip_blanks(rest))
        return count;
    complain(variables[variable], value, valid);
    return -1;
}

static int64_t read_bytes(int variable) {
    static const char *const units[] = {"",    "b", "b",  "k",   "kb", "kib", "m",   "mb",
                                        "mib", "g", "gb", "gib", "t",  "tb",  "tib", NULL};
    const char *value = tb_value_of(variables[variable]);
    if (!value)
        return 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *rest;
    double bytes = strtod_l(value, &rest, plain);
    freelocale(plain);
    int unit = tb_find_name(rest, units);
    if (unit >= 0)
        bytes *= (double)(INT64_C(1) << (unit / 3 * 10));
    if (unit >= 0 && bytes >= MIN_DEVICE_MEMORY && bytes < 0x1p62)
        return (int64_t)bytes;
    complain(variables[variable], value, "a size of 4M or more, such as 512M or 1.5G");
    return 0;
}

static void read_threads(tb_settings *s) {
    static const char *const of_a_blas[] = {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS",
                                            "MKL_NUM_THREADS", "BLIS_NUM_THREADS", NULL};
    int threads = read_count(NUM_THREADS, 1, "a whole number from 1");
    s->threads = (int)tb_min(tb_max(threads, 0), TB_MOST_THREADS);
    for (const char *const *name = of_a_blas; *name && !s->blas_threads; name++)
        s->blas_threads = (int)tb_max(tb_count_in(*name), 0);
    s->openmp_threads = (int)tb_max(tb_count_in("OMP_NUM_THREADS"), 0);
    s->thread_limit = (int)tb_max(tb_count_in("OMP_THREAD_LIMIT"), 0);
}

static void complain_of_unknown_variables(void) {
    for (char **next = getauxval(AT_SECURE) ? NULL : environ; next && *next; next++) {
        const char *entry = *next;
        const char *equals = strchr(entry, '=');
        if (!equals || strncasecmp(entry, "TRIBLAS_", strlen("TRIBLAS_")) != 0)
            continue;
        char name[48];
        snprintf(name, sizeof name, "%.*s", (int)tb_min(equals - entry, sizeof name), entry);
        int known = tb_find_name(name, variables);
        if (known < 0 || strcmp(name, variables[known]) != 0)
            complain_with_list(name, equals + 1, variables);
    }
}

tb_settings tb_parse_settings(void) {
    complain_of_unknown_variables();
    tb_settings s = {0};
    s.backend = read_choice(BACKEND, tb_backend_names);
    s.method = read_choice(METHOD, tb_method_names);
    s.log = read_choice(LOG, log_names);
    const char *log_file = tb_value_of(variables[LOG_FILE]);
    snprintf(s.log_file, sizeof s.log_file, "%s", log_file ? log_file : "");
    const char *log_tally = tb_value_of(variables[LOG_TALLY]);
    snprintf(s.log_tally, sizeof s.log_tally, "%s", log_tally ? log_tally : "");
    s.strict = read_choice(STRICT, switch_names) % 2;
    s.check_numerics = read_choice(CHECK_NUMERICS, switch_names) % 2;
    read_threads(&s);
    s.ranks = tb_read_ranks();
    s.config.isa = read_choice(ISA, isa_names);
    s.config.gpu_kernels = read_choice(GPU_KERNELS, tb_kernels_names);
    s.config.device = read_count(DEVICE, 0, "a device index, from 0");
    s.config.local_rank = s.ranks.index;
    s.config.device_memory = read_bytes(DEVICE_MEMORY);
    return s;
}

static tb_settings settings;

static void read_settings(void) {
    int callers_errno = errno;
    settings = tb_parse_settings();
    errno = callers_errno;
}

const tb_settings *tb_get_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
