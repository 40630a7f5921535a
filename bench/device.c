/* The benchmark on device data: the native API beside NVIDIA's libraries and CLBlast. */
#include "contender.h"
#include "table.h"
#include "triblas_cuda.h"
#include "triblas_hip.h"
#include "triblas_opencl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void must(triblas_status status) {
    if (status) {
        fprintf(stderr, "triblas: %s\n", triblas_last_error());
        exit(1);
    }
}

static bool begin(const contender *self, placed_trial *p) {
    const trial *t = p->trial;
    tb_flags f = t->flags;
    if (t->shape.routine == PREPARED)
        must(triblas_prepare(self->handle, t->shape.type, f.layout, f.side, f.uplo, f.trans, f.diag,
                             t->shape.order, 128, triblas_single(p->a, t->lda), NULL,
                             (triblas_triangle **)&p->state));
    return true;
}

static void end(const contender *self, placed_trial *p) {
    (void)self;
    triblas_release(p->state);
}

static void call(const contender *self, const placed_trial *p, int which) {
    const trial *t = p->trial;
    const shape *s = &t->shape;
    tb_flags f = t->flags;
    triblas_scalar one = triblas_value(1, 0);
    triblas_array a = triblas_strided(p->a, t->lda, t->a_stride);
    triblas_array b = triblas_strided(p->b[which], t->ldb, t->b_stride);
    triblas_array x = triblas_strided(p->a, 1, t->a_stride);
    triblas_array y = {p->a, s->order, 1, t->a_stride, NULL};
    if (s->routine == PREPARED)
        must(triblas_solve(p->state, s->count, one, b));
    else if (s->routine == TRSV)
        must(triblas_trsv(self->handle, s->type, f.layout, f.uplo, f.trans, f.diag, t->m, a, b,
                          s->batch));
    else if (s->routine == TRTRI)
        must(triblas_trtri(self->handle, s->type, f.layout, f.uplo, f.diag, t->m, b,
                           triblas_single(p->info, 1), s->batch));
    else if (s->routine == SYR2 || s->routine == HER2)
        must(triblas_her2(self->handle, s->type, f.layout, f.uplo, t->m, one, x, y, b, s->batch));
    else
        must(triblas_trsm(self->handle, s->type, f.layout, f.side, f.uplo, f.trans, f.diag, t->m,
                          t->n, one, a, b, s->batch));
}

static bool open_own(contender *c, const char *name) {
    bool is_opencl = strcmp(name, "opencl") == 0;
    const device_runtime *runtime = is_opencl ? opencl_runtime() : cuda_runtime();
    triblas_handle *handle;
    if (!runtime)
        return false;
    *c = (contender){name, runtime, NULL, begin, call, end};
    if (is_opencl ? triblas_opencl_create(&handle, runtime->queue)
                  : (strcmp(name, "hip") ? triblas_cuda_create
                                         : triblas_hip_create)(&handle, runtime->queue))
        return false;
    c->handle = handle;
    return true;
}

/* The best of a few runs of back-to-back calls, by the wall clock, so launches count. */
static double time_runs(const contender *c, const placed_trial *p, void *original) {
    double best = INFINITY;
    double spent = 0;
    for (int run = 0; run < 2 || (run < 8 && spent < 0.05); run++) {
        for (int i = 0; i < p->copies; i++)
            c->runtime->copy(p->b[i], original, p->trial->b_bytes);
        c->runtime->finish();
        double start = tb_seconds();
        for (int i = 0; i < p->copies; i++)
            c->call(c, p, i);
        c->runtime->finish();
        double elapsed = tb_seconds() - start;
        best = fmin(best, elapsed / p->copies);
        spent += run ? elapsed : 0;
    }
    return best;
}

/* Places the trial once for all the contenders on one runtime. */
static void time_on(const device_runtime *runtime, const contender *contenders, int count,
                    const trial *t, char *result, timing *row) {
    placed_trial p = {.trial = t, .a = runtime->allocate(t->a_bytes + 1)};
    p.copies = (int)tb_max(1, tb_min(MOST_COPIES, (int64_t)(2e11 / trial_flops(t))));
    p.copies = (int)tb_max(1, tb_min(p.copies, (INT64_C(1) << 30) / t->b_bytes));
    p.info = runtime->allocate(t->shape.batch * (int64_t)sizeof(int64_t));
    void *original = runtime->allocate(t->b_bytes);
    for (int i = 0; i < p.copies; i++)
        p.b[i] = runtime->allocate(t->b_bytes);
    if (t->a_bytes)
        runtime->write(p.a, t->a, t->a_bytes);
    runtime->write(original, t->b, t->b_bytes);
    for (int who = 0; who < count; who++) {
        const contender *c = &contenders[who];
        p.state = NULL;
        if (c->runtime != runtime || !c->begin(c, &p))
            continue;
        row->seconds[who] = time_runs(c, &p, original);
        runtime->read(result, p.b[p.copies - 1], t->b_bytes);
        row->error[who] = trial_error(t, result);
        if (c->end)
            c->end(c, &p);
    }
    for (int i = 0; i < p.copies; i++)
        runtime->release(p.b[i]);
    runtime->release(original);
    runtime->release(p.info);
    runtime->release(p.a);
}

static timing time_shape(const shape *s, const contender *contenders, int count) {
    trial t = make_trial(s, factorise_on_device);
    timing row = {.flops = trial_flops(&t), .bytes = trial_bytes(&t)};
    char *result = allocate_or_exit(t.b_bytes);
    for (int who = 0; who < count; who++) {
        int first = 0;
        while (contenders[first].runtime != contenders[who].runtime)
            first++;
        if (first == who)
            time_on(contenders[who].runtime, contenders, count, &t, result, &row);
    }
    free(result);
    free_trial(&t);
    return row;
}

static void print_bandwidth(const device_runtime *runtime) {
    const int64_t bytes = INT64_C(1) << 30;
    char *from = runtime->allocate(bytes);
    char *to = runtime->allocate(bytes);
    double best = INFINITY;
    for (int run = 0; run < 5; run++) {
        double start = tb_seconds();
        runtime->copy(to, from, bytes);
        runtime->finish();
        best = fmin(best, tb_seconds() - start);
    }
    fprintf(stderr, "a copy on the device moves %.0f GB/s\n", 2e-9 * (double)bytes / best);
    runtime->release(from);
    runtime->release(to);
}

/* What a program pays for a runtime before any kernel of ours. */
static int print_start(const char *name) {
    double start = tb_seconds();
    const device_runtime *runtime = strcasecmp(name, "opencl") ? cuda_runtime() : opencl_runtime();
    if (!runtime)
        return 1;
    runtime->finish();
    printf("the driver's own start: %.0f ms\n", 1e3 * (tb_seconds() - start));
    return 0;
}

static bool is_native(const shape *s) {
    return s->routine != TRTRS && s->routine != POTRS && s->routine != GETRS &&
           (s->routine != SYR2 || !tb_is_complex(s->type));
}

int main(int argc, char **argv) {
    static const char *const names[] = {"cuda", "hip", "opencl", "cublas", "clblast"};
    enum { OWN = 3, ALL = 5 };
    bool is_wanted[ALL] = {false};
    table t = {.count = 0};
    static shape_list list;
    if (argc == 3 && strcmp(argv[1], "--start") == 0)
        return print_start(argv[2]);
    for (int i = 1; i < argc; i++) {
        int who = 0;
        while (who < ALL && strcasecmp(argv[i], names[who]) != 0)
            who++;
        if (who < ALL)
            is_wanted[who] = true;
        else if (strcmp(argv[i], "--csv") == 0)
            t.as_csv = true;
        else if (!add_shapes(&list, argv[i]) || !is_native(&list.shapes[list.count - 1]))
            argc = 0;
    }
    if (argc == 0 || list.count == 0) {
        fprintf(stderr,
                "usage: device-bench [--csv] {cuda|hip|opencl|cublas|clblast}... {SUITE|SHAPE}...\n"
                "       device-bench --start {cuda|opencl}\n");
        describe_suites(stderr);
        return 2;
    }
    contender contenders[ALL];
    for (int who = 0; who < ALL; who++) {
        contender *c = &contenders[t.count];
        if (!is_wanted[who])
            continue;
        if (who < OWN    ? open_own(c, names[who])
            : who == OWN ? open_nvidia_libraries(c)
                         : open_clblast(c)) {
            t.names[t.count++] = names[who];
            t.own_count += who < OWN;
        } else {
            fprintf(stderr, "leaving out %s, which does not start here\n", names[who]);
        }
    }
    if (t.own_count == 0)
        return 1;
    print_bandwidth(contenders[0].runtime);
    timing *timings = allocate_or_exit(list.count * (int64_t)sizeof *timings);
    for (int i = 0; i < list.count; i++)
        timings[i] = time_shape(&list.shapes[i], contenders, t.count);
    int wrong = print_table(&t, &list, timings);
    free(timings);
    return wrong > 0;
}
