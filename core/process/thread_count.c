#include "thread_count.h"

#include "affinity.h"
#include "procfs.h"
#include "settings.h"

#include <pthread.h>
#include <unistd.h>

typedef int query(void);

/* cores tells how many the library found as it started. */
static const struct {
    const char *threads, *cores;
} known_queries[] = {
    {"openblas_get_num_threads", "openblas_get_num_procs"},
    {"openblas_get_num_threads64_", "openblas_get_num_procs64_"},
    {"scipy_openblas_get_num_threads", "scipy_openblas_get_num_procs"},
    {"scipy_openblas_get_num_threads64_", "scipy_openblas_get_num_procs64_"},
    {"MKL_Get_Max_Threads", NULL},
    {"mkl_get_max_threads", NULL},
    {"flexiblas_get_num_threads", NULL},
    {"bli_thread_get_num_threads", NULL},
};

static query *find(const tb_library *blas, const char *name) {
    return (query *)(blas->span ? tb_find_from(blas, name) : tb_find_next(&(tb_walk){0}, name));
}

/* An OpenBLAS that started after OpenMP had bound the main thread has seen only that thread's
 * cores. Its count is then an accident, and not the program's wish. */
static bool was_misled_by_binding(query *count_cores) {
    if (!count_cores || !tb_openmp_binds_threads())
        return false;
    cpu_set_t cores = tb_allowed_cores();
    return count_cores() < CPU_COUNT(&cores);
}

static tb_lender find_lender(const tb_library *blas) {
    tb_lender found = {.process = getpid()};
    found.on_openblas = (__typeof__(found.on_openblas))tb_find_from(blas, "gotoblas_pthread");
    if (!found.on_openblas && !tb_inherited_libraries())
        found.on_openmp = (__typeof__(found.on_openmp))tb_find_from(blas, "GOMP_parallel");
    return found;
}

tb_thread_queries tb_find_thread_queries(tb_function host, const tb_library *caller) {
    tb_library blas = tb_library_at(host);
    tb_thread_queries found = {0};
    bool is_openblas = false;
    for (size_t i = 0; !found.blas_threads && i < sizeof known_queries / sizeof *known_queries;
         i++) {
        found.blas_threads = find(&blas, known_queries[i].threads);
        is_openblas = found.blas_threads && known_queries[i].cores;
        if (is_openblas && was_misled_by_binding(find(&blas, known_queries[i].cores)))
            found.blas_threads = NULL;
    }
    if (found.blas_threads && blas.span)
        found.lender = find_lender(&blas);
    /* An OpenBLAS on OpenMP follows that runtime, and tells its new count only after a call. */
    const char *name = "omp_get_max_threads";
    tb_function openmp = is_openblas || !found.blas_threads ? tb_find_from(&blas, name) : NULL;
    if (!openmp && !found.blas_threads && !tb_get_settings()->blas_threads) {
        openmp = tb_find_global(name);
        openmp = openmp || !caller ? openmp : tb_find_from(caller, name);
    }
    if (openmp) {
        tb_library runtime = tb_library_at(openmp);
        found.openmp_threads = (query *)openmp;
        found.openmp_in_parallel = (query *)tb_find_in(&runtime, "omp_in_parallel");
    }
    return found;
}

/* Threads that race here find the same count. */
static int usable_cores(void) {
    static _Atomic int cores;
    if (cores)
        return cores;
    const tb_ranks *ranks = &tb_get_settings()->ranks;
    cpu_set_t allowed = tb_allowed_cores();
    int64_t in_mask = CPU_COUNT(&allowed) ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    int64_t share =
        tb_min(in_mask / tb_ranks_sharing(ranks, &allowed), tb_quota_cores() / ranks->count);
    cores = (int)tb_max(1, tb_min(share, TB_MOST_THREADS));
    return cores;
}

static int wanted_threads(const tb_thread_queries *q, const tb_settings *settings) {
    int threads = settings->blas_threads ? settings->blas_threads : INT_MAX;
    if (q->blas_threads)
        threads = q->blas_threads();
    else if (!q->openmp_threads && !settings->blas_threads && settings->openmp_threads)
        threads = settings->openmp_threads;
    if (q->openmp_in_parallel && q->openmp_in_parallel())
        return 1;
    return q->openmp_threads ? (int)tb_min(threads, q->openmp_threads()) : threads;
}

/* Each thread has its own copy, since finding it under a lock could deadlock with a dlopen. */
static const tb_thread_queries *queries_of_any_blas(void) {
    static _Thread_local tb_thread_queries queries;
    static _Thread_local bool is_found;
    if (!is_found)
        queries = tb_find_thread_queries(NULL, NULL);
    is_found = true;
    return &queries;
}

static int unlimited_count(const tb_thread_queries *queries) {
    const tb_settings *settings = tb_get_settings();
    if (settings->threads)
        return settings->threads;
    int64_t threads = wanted_threads(queries ? queries : queries_of_any_blas(), settings);
    if (threads > 1)
        tb_borrow_threads(queries ? queries->lender : (tb_lender){0}, (int)threads);
    if (settings->thread_limit)
        threads = tb_min(threads, settings->thread_limit);
    return threads <= 1 ? 1 : (int)tb_min(threads, usable_cores());
}

static _Atomic int cap = INT_MAX;

void tb_limit_threads(int limit) {
    cap = limit < 1 ? INT_MAX : limit;
}

int tb_thread_count(const tb_thread_queries *queries) {
    return (int)tb_min(unlimited_count(queries), cap);
}
