/* The suites for GPUs: on host data, under auto, and on the device. */
#include "compose.h"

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

/* Each routine once in each octave. The largest come first, and have `auto` start the GPU. Only
 * three are in the top octave, where the CPU takes seconds. */
static void routing_factor(shape_list *list) {
    const char *group = "random shapes";
    add(list, group, POTRF, TRIBLAS_DOUBLE, "LLNN", 16384, 16384);
    add(list, group, GESV, TRIBLAS_DOUBLE, "LLNN", 9001, 1);
    add(list, group, POCON, TRIBLAS_DOUBLE, "LUNN", 10001, 1);
    for (int64_t least = 4096; least >= 2; least /= 2)
        for (routine r = POTRF; r < ROUTINE_COUNT; r++) {
            int64_t order = log_uniform(least, 2 * least - 1);
            triblas_type type = (triblas_type)below(order > 4096 ? 2 : 4);
            add(list, group, r, type, NULL, order, r == GETRF ? order : log_uniform(1, 256));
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

/* Single precision is what most GPUs are good at. */
static void device_single(shape_list *list) {
    add_device_shapes(list, "strsm", TRIBLAS_FLOAT, false);
    add_device_shapes(list, "ctrsm", TRIBLAS_COMPLEX_FLOAT, false);
    FOR_EACH (type, TRIBLAS_FLOAT, TRIBLAS_COMPLEX_FLOAT)
        FOR_EACH (order, 8, 16, 32, 40, 64, 128, 256)
            add(list, "batched strsm and ctrsm", TRSM, (triblas_type)type, "LLNN", order, order)
                ->batch = device_batch(order);
    FOR_EACH (order, DEVICE_ORDERS) {
        add(list, "strtri", TRTRI, TRIBLAS_FLOAT, "LLNN", order, order);
        add_triangles(list, (shape){"spotrf", POTRF, TRIBLAS_FLOAT, .order = order});
        add_triangles(list, (shape){"sgetrf", GETRF, TRIBLAS_FLOAT, .order = order});
    }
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

const suite device_suites[] = {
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
    {"device-single", device_single, "trsm, trtri, potrf and getrf in single precision"},
    {"device-batched", device_batched, "batches of potrf and getrf of orders 4 to 512"},
    {0},
};
