#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
/* Runs the statement that follows for each of the values. */
#define FOR_EACH(name, ...)                                                                        \
    for (int64_t name##s[] = {__VA_ARGS__, 0}, *next = name##s, name; (name = *next); next++)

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
    shape s = {group, r, type, "", false, false, order, count, 1, 0};
    if (flags)
        memcpy(s.flags, flags, sizeof s.flags);
    else
        memcpy(s.flags,
               (char[]){"LR"[below(2)], "LU"[below(2)], "NTC"[below(3)], "NU"[below(2)], 0},
               sizeof s.flags);
    if (r != TRSM && r != PREPARED)
        s.flags[0] = 'L';
    s.count = r == TRSV ? 1 : r == TRTRI || r == SYR2 ? order : count;
    s.routine = r == SYR2 && tb_is_complex(type) ? HER2 : r;
    return append(list, s);
}

static void add_types(shape_list *list, const char *group, routine r, int64_t order, int64_t count,
                      int draws) {
    for (int i = 0; i < 4 * draws; i++)
        add(list, group, r, (triblas_type)(i / draws), NULL, order, count);
}

static void quick(shape_list *list) {
    FOR_EACH (order, 16, 64, 256, 1024)
        add(list, "dtrsm", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
    for (routine r = TRSV; r <= SYR2; r++)
        FOR_EACH (order, 30, 500)
            add(list, "the others", r, TRIBLAS_DOUBLE, "LLNN", order, order);
}

static void every_routine(shape_list *list) {
    for (routine r = TRSM; r <= SYR2; r++)
        FOR_EACH (order, 4, 30, 200, 2000)
            add_types(list, routine_names[r], r, order, order, 1);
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
    const routine routines[] = {TRSM, TRSV, TRTRS, POTRS, GETRS};
    for (int i = 0; i < COUNT(routines); i++)
        FOR_EACH (order, 10, 33, 128, 500, 2001)
            for (int k = 0; k < 8; k++)
                add(list, "1 to 16 columns", routines[i], (triblas_type)(k / 2), NULL, order,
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

static void batched(shape_list *list) {
    FOR_EACH (order, 2, 3, 4, 7, 8, 13, 16, 27, 32)
        for (int k = 0; k < 8; k++)
            add(list, "batched trsm, 2 to 32", TRSM, (triblas_type)(k / 2), NULL, order, order)
                ->batch = tb_min(1000, 100000 / (order * order));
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

static void many_cores(shape_list *list) {
    FOR_EACH (order, 256, 512, 1024, 2048, 4096, 8192) {
        add(list, "dtrsm and dtrtri", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
        add(list, "dtrsm and dtrtri", TRTRI, TRIBLAS_DOUBLE, "LLNN", order, order);
    }
}

static void offload(shape_list *list) {
    FOR_EACH (order, 2048, 4096, 8192, 16384)
        add(list, "dtrsm", TRSM, TRIBLAS_DOUBLE, "LLNN", order, order);
}

static void offload_lapack(shape_list *list) {
    const routine routines[] = {TRTRI, POTRS, GETRS};
    for (int i = 0; i < COUNT(routines); i++)
        add(list, "dtrtri, dpotrs, dgetrs", routines[i], TRIBLAS_DOUBLE, "LLNN", 8192, 8192);
    add(list, "prepared", PREPARED, TRIBLAS_DOUBLE, "LLNN", 8192, 16);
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
        for (triblas_type type = TRIBLAS_FLOAT; type <= TRIBLAS_COMPLEX_DOUBLE; type++)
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

/* Reaches every kernel of every backend. */
static void check(shape_list *list) {
    for (routine r = TRSM; r <= PREPARED; r++)
        FOR_EACH (order, 3, 13, 30, 301) {
            if (r != HER2)
                add_types(list, "check", r, order, log_uniform(1, 70), 1);
        }
    for (triblas_type type = TRIBLAS_FLOAT; type <= TRIBLAS_COMPLEX_DOUBLE; type++) {
        add(list, "check", TRSM, type, NULL, tb_is_complex(type) ? 1100 : 2100, 1500)->pad = 1;
        FOR_EACH (order, 7, 40)
            add(list, "check", TRSM, type, NULL, order, order)->batch = 50;
    }
}

static const struct {
    const char *name;
    void (*add)(shape_list *list);
    const char *about;
} suites[] = {
    {"quick", quick, "a few sizes of each double-precision routine"},
    {"check", check, "what `triblas check` verifies"},
    {"routines", every_routine, "every routine and precision at orders 4, 30, 200 and 2000"},
    {"small", small, "trsm of orders 4 to 256"},
    {"medium", medium, "trsm of orders 257 to 1023"},
    {"large", large, "trsm of orders 1024 to 4096"},
    {"narrow", narrow, "the solves with 1 to 16 right-hand sides"},
    {"trtri", inverses, "trtri of orders 8 to 1024"},
    {"rank2", rank2, "syr2 and her2"},
    {"batched", batched, "strided batches of small trsm"},
    {"sweep", sweep, "seeded random shapes of every routine"},
    {"cores", many_cores, "dtrsm and dtrtri of orders 256 to 8192"},
    {"offload", offload, "dtrsm at sizes for a GPU"},
    {"offload-lapack", offload_lapack, "the LAPACK routines and a prepared solve at order 8192"},
    {"routing", routing, "seeded random shapes of orders 2 to 16384"},
    {"device", device, "dtrsm in 17 shapes and 3 flag sets"},
    {"device-lu", device_lu, "the same on pivoted LU factors"},
    {"device-types", device_types, "the same in the other precisions"},
    {"device-others", device_others, "dtrtri, batches, syr2, trsv and a prepared solve"},
    {"device-cliffs", device_cliffs, "odd, padded dtrsm beside round sizes"},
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

void describe_suites(FILE *stream) {
    fprintf(stream, "A shape is ROUTINE:[FLAGS:]ORDER[xCOLUMNS[xBATCH]][:rows][:pad=N][:lu],\n"
                    "such as dtrsm:RLTN:256x64. The suites:\n");
    for (int i = 0; i < COUNT(suites); i++)
        fprintf(stream, "  %-15s %s\n", suites[i].name, suites[i].about);
}
