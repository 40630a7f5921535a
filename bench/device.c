/* The benchmark on device data: the native API beside NVIDIA's libraries and CLBlast. */
#include "bind.h"
#include "contender.h"
#include "routine.h"
#include "table.h"
#include "triblas_cuda.h"
#include "triblas_hip.h"
#include "triblas_opencl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool begin(const contender *self, placed_trial *p) {
    static call bound;
    p->state = &bound;
    return bind_native(&bound, dlopen(NULL, RTLD_NOW), self->handle, p->trial, p->a, p->integers);
}

static void make_call(const contender *self, const placed_trial *p, int which) {
    (void)self;
    const call *bound = p->state;
    bound->make(bound, p->b[which]);
}

static void end(const contender *self, placed_trial *p) {
    (void)self;
    unbind_native(p->state);
}

static bool open_own(contender *c, const char *name) {
    bool is_opencl = strcmp(name, "opencl") == 0;
    const device_runtime *runtime = is_opencl ? opencl_runtime() : cuda_runtime();
    triblas_handle *handle;
    if (!runtime)
        return false;
    *c = (contender){name, runtime, NULL, sizeof(int64_t), begin, make_call, end};
    if (is_opencl ? triblas_opencl_create(&handle, runtime->queue)
                  : (strcmp(name, "hip") ? triblas_cuda_create
                                         : triblas_hip_create)(&handle, runtime->queue))
        return false;
    c->handle = handle;
    return true;
}

/* The best of a few runs of back-to-back calls, by the wall clock, so launches count. */
static double time_runs(const contender *c, const placed_trial *p) {
    double best = INFINITY;
    double spent = 0;
    for (int run = 0; run < 2 || (run < 8 && spent < 0.05); run++) {
        for (int i = 0; i < p->copies; i++)
            c->runtime->copy(p->b[i], p->input, p->trial->b.bytes);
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

static void time_contender(const contender *c, placed_trial p, char *result, double *seconds,
                           bool *is_wrong) {
    const trial *t = p.trial;
    integers found = make_integers(t, c->integer_width);
    p.input = p.original_b;
    p.integers = c->runtime->allocate(found.bytes);
    c->runtime->write(p.integers, found.data, found.bytes);
    if (c->begin(c, &p)) {
        *seconds = time_runs(c, &p);
        c->runtime->read(result, p.b[p.copies - 1], t->b.bytes);
        c->runtime->read(found.data, p.integers, found.bytes);
        *is_wrong = !is_right(t, result, &found);
        if (c->end)
            c->end(c, &p);
    }
    c->runtime->release(p.integers);
    free(found.data);
}

/* Places the trial once for all the contenders on one runtime. */
static void time_on(const device_runtime *runtime, const contender *contenders, int count,
                    const trial *t, char *result, timing *row) {
    placed_trial p = {t, runtime->allocate(t->a.bytes + 1), runtime->allocate(t->b.bytes),
                      .copies = MOST_COPIES};
    p.copies = (int)tb_max(1, tb_min(p.copies, (int64_t)(2e11 / (trial_flops(t) + 1))));
    p.copies = (int)tb_max(1, tb_min(p.copies, (INT64_C(1) << 30) / t->b.bytes));
    for (int i = 0; i < p.copies; i++)
        p.b[i] = runtime->allocate(t->b.bytes);
    if (t->a.bytes)
        runtime->write(p.a, t->a.data, t->a.bytes);
    runtime->write(p.original_b, t->b.data, t->b.bytes);
    for (int who = 0; who < count; who++)
        if (contenders[who].runtime == runtime)
            time_contender(&contenders[who], p, result, &row->seconds[who], &row->is_wrong[who]);
    for (int i = 0; i < p.copies; i++)
        runtime->release(p.b[i]);
    runtime->release(p.original_b);
    runtime->release(p.a);
}

static timing time_shape(const shape *s, const contender *contenders, int count) {
    trial t =
        make_trial(s, s->on_lu_factors && cuda_runtime() ? factorise_on_device : factorise_on_host);
    timing row = {.flops = trial_flops(&t), .bytes = trial_bytes(&t)};
    char *result = allocate_or_exit(t.b.bytes);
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

int main(int argc, char **argv) {
    static const char *const names[] = {"cuda", "hip", "opencl", "cublas", "clblast"};
    enum { OWN = 3, ALL = 5 };
    bool is_wanted[ALL] = {false};
    table t = {.count = 0};
    static shape_list list;
    const char *pattern = "*";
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
        else if (strncmp(argv[i], "--only=", strlen("--only=")) == 0)
            pattern = strchr(argv[i], '=') + 1;
        else if (!add_shapes(&list, argv[i]))
            argc = 0;
    }
    keep_matching(&list, pattern);
    if (argc == 0 || list.count == 0) {
        fprintf(stderr,
                "usage: device-bench [--csv] [--only=PATTERN] {cuda|hip|opencl|cublas|clblast}...\n"
                "                    {SUITE|SHAPE}...\n"
                "       device-bench --start {cuda|opencl}\n"
                "cublas stands for cuSOLVER too.\n");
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
