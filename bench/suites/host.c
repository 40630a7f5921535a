/* The suites for the cpu backend, and the one that checks any. */
#include "compose.h"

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

/* Every routine on data that no cache holds, half of it with a power of two between columns. */
static void cold(shape_list *list) {
    for (int i = 0; i < 272; i++) {
        routine r = (routine)(i % ROUTINE_COUNT);
        int64_t order = log_uniform(4, 700);
        if (r == HER2 || r == PREPARED)
            continue;
        shape *s =
            add(list, "cold caches", r, (triblas_type)below(4), NULL, order, log_uniform(1, 700));
        s->pad = below(2) * (1024 - order);
        s->is_cold = true;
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

const suite host_suites[] = {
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
    {"cold", cold, "seeded random shapes of every routine, from memory"},
    {"factor-cores", factor_cores, "those routines at sizes for many cores"},
    {"estimators", estimators, "gecon, pocon and trcon of orders 4 to 4096"},
    {"peak", near_peak, "dtrsm, dpotrf and dgetrf of order 4096"},
    {"cores", many_cores, "trsm and trtri of orders 128 to 8192"},
    {0},
};
