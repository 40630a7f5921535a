#include "suites.h"

#include "routine.h"
#include "spelling.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
/* Runs the statement that follows for each of the values. */
#define FOR_EACH(name, ...)                                                                        \
    for (int64_t name##s[] = {__VA_ARGS__, 0}, *next = name##s, name; (name = *next); next++)

#define FOR_EACH_ROUTINE(name, ...)                                                                \
    for (routine name##s[] = {__VA_ARGS__, ROUTINE_COUNT}, *next = name##s, name;                  \
         (name = *next) != ROUTINE_COUNT; next++)
#define FOR_EACH_TYPE(name) for (triblas_type name = 0; (name) <= TRIBLAS_COMPLEX_DOUBLE; (name)++)

static uint64_t state = 2027;

static int64_t below(int64_t limit) {
    return (int64_t)(next_uniform(&state) * (double)limit);
}

static int64_t log_uniform(int64_t least, int64_t most) {
    return (int64_t)((double)least * pow((double)(most + 1) / (double)least, next_uniform(&state)));
}

static shape *append(shape_list *list, shape s) {
    list->shapes = reallocarray(list->shapes, (size_t)list->count + 1, sizeof s);
    if (!list->shapes)
        abort();
    list->shapes[list->count] = s;
    return &list->shapes[list->count++];
}

/* NULL flags are drawn at random, so that a suite covers all 24 sets. */
static shape *add(shape_list *list, const char *group, routine r, triblas_type type,
                  const char *flags, int64_t order, int64_t count) {
    shape s = {group, r, type, .order = order, .count = count, .batch = 1};
    if (flags)
        memcpy(s.flags, flags, sizeof s.flags);
    else
        memcpy(s.flags,
               (char[]){"LR"[below(2)], "LU"[below(2)], "NTC"[below(3)], "NU"[below(2)], 0},
               sizeof s.flags);
    s.routine = r == SYR2 && tb_is_complex(type) ? HER2 : r;
    return append(list, normalised(s));
}

static void add_types(shape_list *list, const char *group, routine r, int64_t order, int64_t count,
                      int draws) {
    for (int i = 0; i < 4 * draws; i++)
        add(list, group, r, (triblas_type)(i / draws), NULL, order, count);
}

/* A square in each triangle that the routine takes. A system gets one right-hand side. */
static void add_triangles(shape_list *list, shape s) {
    s.count = s.routine == POSV || s.routine == GESV ? 1 : s.order;
    s.batch = tb_max(s.batch, 1);
    for (int is_upper = 0; is_upper <= row_of(&s)->takes[UPLO]; is_upper++) {
        memcpy(s.flags, is_upper ? "LUNN" : "LLNN", sizeof s.flags);
        append(list, s);
    }
}

static void add_squares(shape_list *list, const char *group, routine r, int64_t order) {
    FOR_EACH_TYPE (type)
        add_triangles(list, (shape){group, r, type, .order = order});
}

static void add_doubles(shape_list *list, const char *group, routine r, int64_t order) {
    add_triangles(list, (shape){group, r, TRIBLAS_DOUBLE, .order = order});
}

static void quick(shape_list *list) {
    FOR_EACH (order, 16, 64, 256, 1024)
        add(list, "dtrsm", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
    for (routine r = TRSV; r <= SYR2; r++)
        FOR_EACH (order, 30, 500)
            add(list, "the others", r, TRIBLAS_DOUBLE, "LLNN", order, order);
    for (routine r = POTRF; r < ROUTINE_COUNT; r++)
        FOR_EACH (order, 30, 500)
            add(list, "factorisations", r, TRIBLAS_DOUBLE, "LLNN", order, order);
}

static void every_solve(shape_list *list) {
    for (routine r = TRSM; r <= SYR2; r++)
        FOR_EACH (order, 4, 30, 200, 2000)
            add_types(list, routine_rows[r]->name, r, order, order, 1);
}

static void small(shape_list *list) {
    FOR_EACH (order, 4, 7, 8, 13, 16, 27, 32, 50, 64, 101, 128, 199, 256)
        add_types(list, "trsm, square, 4 to 256", TRSM, order, order, 3);
    FOR_EACH (order, 4, 7, 16, 27, 64, 101, 256)
        add_types(list, "trsm, 4 to 256, 4096 columns", TRSM, order, 4096, 3);
}

static void medium(shape_list *list) {
    FOR_EACH (order, 257, 384, 512, 701, 1023)
        add_types(list, "trsm, 257 to 1023", TRSM, order, order, 2);
}

static void large(shape_list *list) {
    FOR_EACH (order, 1024, 1501, 2048)
        add_types(list, "trsm, 1024 to 4096", TRSM, order, order, 1);
    add(list, "trsm, 1024 to 4096", TRSM, TRIBLAS_FLOAT, NULL, 4096, 4096);
    add(list, "trsm, 1024 to 4096", TRSM, TRIBLAS_DOUBLE, "LLNN", 4096, 4096);
}

static void narrow(shape_list *list) {
    FOR_EACH_ROUTINE (r, TRSM, TRSV, TRTRS, POTRS, GETRS)
        FOR_EACH (order, 10, 33, 128, 500, 2001)
            for (int k = 0; k < 8; k++)
                add(list, "1 to 16 columns", r, (triblas_type)(k / 2), NULL, order,
                    log_uniform(1, 16));
}

static void inverses(shape_list *list) {
    FOR_EACH (order, 8, 13, 16, 32, 50, 64, 128, 199, 256, 512, 701, 1024)
        add_types(list, "trtri, 8 to 1024", TRTRI, order, order, 2);
}

static void rank2(shape_list *list) {
    FOR_EACH (order, 4, 7, 16, 27, 64, 101, 256, 512, 1001, 3000)
        add_types(list, order <= 256 ? "syr2, her2 to 256" : "syr2, her2 above 256", SYR2, order,
                  order, 2);
}

static int64_t small_batch(int64_t order) {
    return tb_min(1000, 100000 / (order * order));
}

static void batched(shape_list *list) {
    FOR_EACH (order, 2, 3, 4, 7, 8, 13, 16, 27, 32)
        for (int k = 0; k < 8; k++)
            add(list, "batched trsm, 2 to 32", TRSM, (triblas_type)(k / 2), NULL, order, order)
                ->batch = small_batch(order);
}

static void sweep(shape_list *list) {
    for (int i = 0; i < 600; i++) {
        routine r = i % 3 ? (routine)below(SYR2 + 1) : TRSM;
        shape *s = add(list, "random shapes", r, (triblas_type)below(4), NULL, log_uniform(1, 700),
                       log_uniform(1, 700));
        s->by_rows = (r == TRSM || r == TRSV || r == SYR2) && below(2);
        s->pad = below(2) * below(9);
    }
}

/* At the largest order, the precisions take turns with the triangles. */
static void every_factorisation(shape_list *list) {
    const char *group = "orders 4, 30, 200 and 2000";
    for (routine r = POTRF; r < ROUTINE_COUNT; r++) {
        FOR_EACH (order, 4, 30, 200)
            add_squares(list, group, r, order);
        FOR_EACH_TYPE (type)
            add(list, group, r, type, (type + r) % 2 ? "LUNN" : "LLNN", 2000,
                r == GETRF ? 2000 : 1);
    }
}

static void factor_small(shape_list *list) {
    FOR_EACH_ROUTINE (r, POTRF, GETRF, POSV, GESV, POTRI, GETRI)
        FOR_EACH (order, 4, 7, 8, 13, 16, 27, 32, 50, 64, 101, 128, 199, 256)
            add_squares(list, r == POTRI || r == GETRI ? "inverses, 4 to 256" : "factors, 4 to 256",
                        r, order);
}

static void factor_large(shape_list *list) {
    const char *group = "factors, 257 to 4096";
    FOR_EACH_ROUTINE (r, POTRF, GETRF) {
        FOR_EACH (order, 257, 512, 701, 1024, 1501)
            add_squares(list, group, r, order);
        add(list, group, r, TRIBLAS_COMPLEX_FLOAT, "LUNN", 2048, 2048);
        add(list, group, r, TRIBLAS_FLOAT, "LUNN", 3001, 3001);
        add(list, group, r, TRIBLAS_DOUBLE, "LLNN", 4096, 4096);
    }
}

static void near_peak(shape_list *list) {
    FOR_EACH_ROUTINE (r, TRSM, POTRF, GETRF)
        add(list, "order 4096", r, TRIBLAS_DOUBLE, "LLNN", 4096, 4096);
}

static void estimators(shape_list *list) {
    const char *group = "estimators, 4 to 4096";
    FOR_EACH_ROUTINE (r, GECON, POCON, TRCON) {
        FOR_EACH (order, 4, 7, 16, 27, 64, 101, 256, 501, 1024)
            add_types(list, group, r, order, order, 2);
        add(list, group, r, TRIBLAS_COMPLEX_FLOAT, NULL, 2001, 2001);
        add(list, group, r, TRIBLAS_DOUBLE, NULL, 4096, 4096);
    }
}

static void factor_batched(shape_list *list) {
    FOR_EACH_ROUTINE (r, POTRF, GETRF)
        FOR_EACH (order, 2, 3, 4, 7, 8, 13, 16, 27, 32)
            FOR_EACH_TYPE (type)
                add_triangles(list, (shape){"batched factors, 2 to 32", r, type, .order = order,
                                            .batch = small_batch(order)});
}

/* A third each: no padding, a little, and a leading dimension that is a large power of two. */
static void factor_sweep(shape_list *list) {
    for (int i = 0; i < 450; i++) {
        routine r = (routine)(POTRF + i % (ROUTINE_COUNT - POTRF));
        triblas_type type = (triblas_type)below(4);
        int64_t order = log_uniform(1, 700);
        shape *s = add(list, "random shapes", r, type, NULL, order, log_uniform(1, 700));
        int64_t kind = below(3);
        s->pad = kind == 2 ? 1024 - order : kind * (1 + below(8));
    }
}

static void factor_cores(shape_list *list) {
    FOR_EACH_ROUTINE (r, POTRF, GETRF, GESV, POTRI, GETRI) {
        FOR_EACH (order, 256, 501, 1024, 2001, 4096)
            add_squares(list, "factors and inverses, 256 to 8192", r, order);
        add_doubles(list, "factors and inverses, 256 to 8192", r, 8192);
    }
    FOR_EACH_ROUTINE (r, GECON, POCON, TRCON)
        FOR_EACH (order, 4096, 6001)
            add_types(list, "estimators from 4096", r, order, order, 1);
}

static void many_cores(shape_list *list) {
    FOR_EACH (order, 256, 512, 1024, 2048, 4096, 8192) {
        add(list, "dtrsm and dtrtri", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
        add(list, "dtrsm and dtrtri", TRTRI, TRIBLAS_DOUBLE, "LLNN", order, order);
    }
    FOR_EACH_ROUTINE (r, TRSM, TRTRI)
        FOR_EACH (order, 128, 199, 512, 1001, 2048, 3001)
            add_types(list, "any precision and flags", r, order, order, 1);
}

static void offload(shape_list *list) {
    FOR_EACH (order, 2048, 4096, 8192, 16384)
        add(list, "dtrsm", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
}

static void offload_lapack(shape_list *list) {
    FOR_EACH_ROUTINE (r, TRTRI, POTRS, GETRS)
        add(list, "dtrtri, dpotrs, dgetrs", r, TRIBLAS_DOUBLE, "LLNN", 8192, 8192);
    add(list, "prepared", PREPARED, TRIBLAS_DOUBLE, "LLNN", 8192, 16);
}

static void offload_factor(shape_list *list) {
    FOR_EACH_ROUTINE (r, POTRF, GETRF, GESV)
        FOR_EACH (order, 4096, 6001, 8192, 16384)
            add(list, "dpotrf, dgetrf, dgesv", r, TRIBLAS_DOUBLE, "LLNN", order,
                r == GESV ? 1 : order);
}

static void routing_factor(shape_list *list) {
    for (int i = 0; i < 63; i++) {
        routine r = (routine)(POTRF + i % (ROUTINE_COUNT - POTRF));
        int64_t order = log_uniform(2, 16384);
        triblas_type type = order > 6000 ? TRIBLAS_DOUBLE : (triblas_type)below(4);
        add(list, "random shapes", r, type, NULL, order, r == GETRF ? order : log_uniform(1, 256));
    }
}

static void routing(shape_list *list) {
    for (int i = 0; i < 60; i++) {
        int64_t order = log_uniform(2, 16384);
        routine r = i % 3 ? TRSM : (routine)below(SYR2 + 1);
        triblas_type type = order > 6000 ? TRIBLAS_DOUBLE : (triblas_type)below(4);
        add(list, "random shapes", r, type, NULL, order,
            log_uniform(1, order > 6000 ? 4096 : 16384));
    }
}

static void add_device_shapes(shape_list *list, const char *group, triblas_type type, bool on_lu) {
    const int64_t sizes[][2] = {
        {128, 128},   {256, 256},     {512, 512},  {1024, 1024}, {2048, 2048}, {4096, 4096},
        {8192, 8192}, {16384, 16384}, {1024, 16},  {4096, 1},    {4096, 16},   {4096, 128},
        {16384, 16},  {16384, 1024},  {32, 65536}, {128, 16384}, {512, 16384}};
    const char *const flags[] = {"LLNN", "LUNN", "RLTN"};
    for (int i = 0; i < COUNT(sizes); i++)
        for (int f = 0; f < COUNT(flags); f++)
            add(list, group, TRSM, type, flags[f], sizes[i][0], sizes[i][1])->on_lu_factors = on_lu;
}

static void device(shape_list *list) {
    add_device_shapes(list, "dtrsm", TRIBLAS_DOUBLE, false);
}

static void device_lu(shape_list *list) {
    add_device_shapes(list, "dtrsm, LU factors", TRIBLAS_DOUBLE, true);
}

static void device_types(shape_list *list) {
    add_device_shapes(list, "strsm", TRIBLAS_FLOAT, false);
    add_device_shapes(list, "ctrsm", TRIBLAS_COMPLEX_FLOAT, false);
    add_device_shapes(list, "ztrsm", TRIBLAS_COMPLEX_DOUBLE, false);
}

static void device_others(shape_list *list) {
    FOR_EACH (order, 256, 512, 1024, 2048, 4096, 8192, 16384)
        add(list, "dtrtri", TRTRI, TRIBLAS_DOUBLE, "LLNN", order, order);
    FOR_EACH (order, 8, 16, 32, 64, 128, 256)
        add(list, "batched dtrsm", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order)->batch =
            tb_min(100000, (1 << 26) / (order * order));
    FOR_EACH (order, 4096, 16384)
        FOR_EACH_TYPE (type)
            add(list, "syr2, her2", SYR2, type, type % 2 ? "LLNN" : "LUNN", order, order);
    FOR_EACH (order, 16, 32, 64, 128)
        add(list, "batched dsyr2", SYR2, TRIBLAS_DOUBLE, "LLNN", order, order)->batch =
            (1 << 25) / (order * order);
    add(list, "dtrsv", TRSV, TRIBLAS_DOUBLE, "LLNN", 8192, 1);
    add(list, "prepared", PREPARED, TRIBLAS_DOUBLE, "LLNN", 8192, 16);
}

/* Each round size, and after it odd neighbours with padding and any flags. */
static void device_cliffs(shape_list *list) {
    FOR_EACH (order, 256, 1024, 2048, 4096) {
        add(list, "round", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
        for (int i = 0; i < 12; i++)
            add(list, "odd", TRSM, TRIBLAS_DOUBLE, NULL, (order * (95 + below(11)) / 100) | 1,
                (order * (95 + below(11)) / 100) | 1)
                ->pad = below(8);
    }
}

#define DEVICE_ORDERS 256, 501, 1024, 2001, 4096, 8191, 16384

static void device_factor(shape_list *list) {
    FOR_EACH (order, DEVICE_ORDERS) {
        add_doubles(list, "dgetrf", GETRF, order);
        add_doubles(list, "dpotrf", POTRF, order);
        add_triangles(list, (shape){"dpotrf, Gaussian processes", POTRF, TRIBLAS_DOUBLE,
                                    .on_gaussian_process = true, .order = order});
    }
}

static void device_factor_types(shape_list *list) {
    FOR_EACH_ROUTINE (r, POTRF, GETRF)
        FOR_EACH_TYPE (type)
            FOR_EACH (order, DEVICE_ORDERS)
                if (type != TRIBLAS_DOUBLE)
                    add_triangles(list, (shape){"factors in s, c and z", r, type, .order = order});
}

static void device_inverse(shape_list *list) {
    FOR_EACH (order, DEVICE_ORDERS)
        FOR_EACH_TYPE (type)
            if (type == TRIBLAS_DOUBLE || order <= 4096) {
                add_triangles(list, (shape){"potri", POTRI, type, .order = order});
                add_triangles(list,
                              (shape){"getri", GETRI, type, .on_lu_factors = true, .order = order});
            }
}

static int64_t device_batch(int64_t order) {
    return tb_min(100000, (1 << 25) / (order * order));
}

static void device_batched(shape_list *list) {
    FOR_EACH_ROUTINE (r, POTRF, GETRF)
        FOR_EACH (order, 4, 8, 13, 16, 32, 50, 64, 128, 199, 256, 512)
            FOR_EACH_TYPE (type)
                add(list, "batched factors, 4 to 512", r, type,
                    r == POTRF && type % 2 == 0 ? "LUNN" : "LLNN", order, order)
                    ->batch = device_batch(order);
}

static void device_narrow(shape_list *list) {
    const char *const factors[] = {"LLNU", "LUNN"};
    for (int f = 0; f < COUNT(factors); f++) {
        FOR_EACH (order, 1024, 2001, 4096, 8191, 16384)
            add(list, "one column", TRSM, TRIBLAS_DOUBLE, factors[f], order, 1)->on_lu_factors =
                true;
        FOR_EACH (order, 32, 100, 256) {
            shape *s =
                add(list, "batches of 3 columns", TRSM, TRIBLAS_DOUBLE, factors[f], order, 3);
            s->on_lu_factors = true;
            s->batch = tb_min(2000, device_batch(order));
        }
    }
}

static void device_odd(shape_list *list) {
    FOR_EACH (order, 8191, 9001, 12001, 16383)
        add(list, "dtrsm, odd orders", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
}

/* Reaches every kernel of every backend. */
static void check(shape_list *list) {
    for (routine r = TRSM; r < ROUTINE_COUNT; r++)
        FOR_EACH (order, 3, 13, 30, 301) {
            if (r != HER2)
                add_types(list, "check", r, order, log_uniform(1, 70), 1);
        }
    FOR_EACH_TYPE (type) {
        add(list, "check", TRSM, type, NULL, tb_is_complex(type) ? 1100 : 2100, 1500)->pad = 1;
        FOR_EACH (order, 7, 40)
            FOR_EACH_ROUTINE (r, TRSM, POTRF, POTRI, GETRF, GETRI)
                add(list, "check", r, type, NULL, order, order)->batch = 50;
        FOR_EACH_ROUTINE (r, POTRF, GETRF) {
            int64_t order = tb_is_complex(type) ? 600 : 1100;
            add(list, "check", r, type, NULL, order, order)->pad = 1;
        }
    }
}

static const struct {
    const char *name;
    void (*add)(shape_list *list);
    const char *about;
} suites[] = {
    {"quick", quick, "a few sizes of each double-precision routine"},
    {"check", check, "what `triblas check` verifies"},
    {"routines", every_solve, "each solve, trtri and syr2 at orders 4, 30, 200 and 2000"},
    {"small", small, "trsm of orders 4 to 256"},
    {"medium", medium, "trsm of orders 257 to 1023"},
    {"large", large, "trsm of orders 1024 to 4096"},
    {"narrow", narrow, "the solves with 1 to 16 right-hand sides"},
    {"trtri", inverses, "trtri of orders 8 to 1024"},
    {"rank2", rank2, "syr2 and her2"},
    {"batched", batched, "strided batches of small trsm"},
    {"sweep", sweep, "seeded random shapes of the solves, trtri and syr2"},
    {"factor", every_factorisation, "potrf to trcon at orders 4, 30, 200 and 2000"},
    {"factor-small", factor_small, "potrf, getrf, posv, gesv, potri and getri, 4 to 256"},
    {"factor-large", factor_large, "potrf and getrf of orders 257 to 4096"},
    {"factor-batched", factor_batched, "batches of potrf and getrf, against a loop"},
    {"factor-sweep", factor_sweep, "seeded random shapes of potrf to trcon"},
    {"factor-cores", factor_cores, "those routines at sizes for many cores"},
    {"estimators", estimators, "gecon, pocon and trcon of orders 4 to 4096"},
    {"peak", near_peak, "dtrsm, dpotrf and dgetrf of order 4096"},
    {"cores", many_cores, "trsm and trtri of orders 128 to 8192"},
    {"offload", offload, "dtrsm at sizes for a GPU"},
    {"offload-lapack", offload_lapack, "the LAPACK routines and a prepared solve at order 8192"},
    {"offload-factor", offload_factor, "dpotrf, dgetrf and dgesv of orders 4096 to 16384"},
    {"routing", routing, "seeded random shapes of orders 2 to 16384"},
    {"routing-factor", routing_factor, "the same of potrf to trcon"},
    {"device", device, "dtrsm in 17 shapes and 3 flag sets"},
    {"device-lu", device_lu, "the same on pivoted LU factors"},
    {"device-types", device_types, "the same in the other precisions"},
    {"device-others", device_others, "dtrtri, batches, syr2, trsv and a prepared solve"},
    {"device-cliffs", device_cliffs, "odd, padded dtrsm beside round sizes"},
    {"device-odd", device_odd, "dtrsm of odd orders from 8191"},
    {"device-narrow", device_narrow, "dtrsm with few columns on LU factors, and batches of it"},
    {"device-factor", device_factor, "dpotrf and dgetrf of orders 256 to 16384"},
    {"device-factor-types", device_factor_types, "the same in the other precisions"},
    {"device-inverse", device_inverse, "potri and getri of orders 256 to 16384"},
    {"device-batched", device_batched, "batches of potrf and getrf of orders 4 to 512"},
};

bool add_shapes(shape_list *list, const char *word) {
    for (int i = 0; i < COUNT(suites); i++)
        if (strcasecmp(word, suites[i].name) == 0) {
            state = 2027;
            suites[i].add(list);
            return true;
        }
    shape s;
    return parse_shape(word, &s) && append(list, s);
}

void keep_matching(shape_list *list, const char *pattern) {
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (fnmatch(pattern, name_of(&list->shapes[i]).text, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            list->shapes[kept++] = list->shapes[i];
    list->count = kept;
}

void describe_suites(FILE *stream) {
    fprintf(
        stream,
        "A shape is ROUTINE:[FLAGS:]ORDER[xCOLUMNS[xBATCH]][:rows][:pad=N][:lu][:gp], such as\n"
        "dtrsm:RLTN:256x64 or zpotrf:LUNN:100. FLAGS are side, uplo, trans and diag; to an\n"
        "estimator, a transpose means the infinity norm. lu asks for true LU factors, and gp for\n"
        "the kernel matrix of a Gaussian process. A routine is s, d, c or z, and one of:\n");
    for (routine r = 0; r < ROUTINE_COUNT; r++)
        fprintf(stream, "%s%s", r == 0 ? "  " : r == POTRF ? "\n  " : " ", routine_rows[r]->name);
    fprintf(stream, "\nThe suites:\n");
    for (int i = 0; i < COUNT(suites); i++)
        fprintf(stream, "  %-19s %s\n", suites[i].name, suites[i].about);
}
