#include "trial.h"

#include "process/pool.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const routine_names[] = {"trsm",  "trsv", "trtri", "trtrs",   "potrs",
                                     "getrs", "syr2", "her2",  "prepared"};

double next_uniform(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)(z >> 11) * 0x1p-53;
}

void *allocate_or_exit(int64_t bytes) {
    void *memory = malloc((size_t)tb_max(bytes, 1));
    if (!memory) {
        fprintf(stderr, "out of memory for %" PRId64 " bytes\n", bytes);
        exit(1);
    }
    return memory;
}

int core_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static bool parse_sizes(const char *text, shape *s) {
    int64_t *sizes[] = {&s->order, &s->count, &s->batch};
    for (int i = 0; i < 3; i++) {
        char *rest;
        *sizes[i] = strtoll(text, &rest, 10);
        if (*sizes[i] < 1 || *sizes[i] > 1 << 24)
            return false;
        if (i == 0)
            s->count = s->order;
        if (tolower(*rest) != 'x')
            return !*rest;
        text = rest + 1;
    }
    return false;
}

static bool parse_field(const char *field, shape *s) {
    const char *const letters[] = {"LR", "LU", "NTC", "NU"};
    if (isdigit((unsigned char)*field))
        return parse_sizes(field, s);
    if (strncasecmp(field, "pad=", 4) == 0) {
        char *rest;
        s->pad = strtoll(field + 4, &rest, 10);
        return !*rest && s->pad >= 0 && s->pad < 1 << 24;
    }
    if (strcasecmp(field, "rows") == 0)
        return s->by_rows = true;
    if (strcasecmp(field, "lu") == 0)
        return s->on_lu_factors = true;
    for (int i = 0; i < 4; i++) {
        s->flags[i] = (char)toupper(field[i]);
        if (!field[i] || !strchr(letters[i], s->flags[i]))
            return false;
    }
    return !field[4];
}

bool parse_shape(const char *text, shape *s) {
    char copy[128];
    snprintf(copy, sizeof copy, "%s", text);
    char *rest = copy;
    const char *name = strsep(&rest, ":");
    const char *type = *name ? strchr("sdcz", tolower(*name)) : NULL;
    *s = (shape){.group = "given", .flags = "LLNN", .batch = 1};
    while (type && s->routine < ROUTINE_COUNT &&
           strcasecmp(name + 1, routine_names[s->routine]) != 0)
        s->routine++;
    if (!type || s->routine == ROUTINE_COUNT)
        return false;
    s->type = (triblas_type)(4 - strlen(type));
    while (rest)
        if (!parse_field(strsep(&rest, ":"), s))
            return false;
    return s->order > 0;
}

void print_shape(const shape *s, char *text, size_t size) {
    char batch[24] = "";
    char pad[32] = "";
    if (s->batch > 1)
        snprintf(batch, sizeof batch, "x%" PRId64, s->batch);
    if (s->pad)
        snprintf(pad, sizeof pad, ":pad=%" PRId64, s->pad);
    const char *name = routine_names[s->routine];
    snprintf(text, size, "%c%s:%s:%" PRId64 "x%" PRId64 "%s%s%s%s", "sdcz"[s->type], name,
             s -> flags, s -> order, s -> count, batch, s -> by_rows ? ":rows" : "", pad,
             s->on_lu_factors ? ":lu" : "");
}

enum { FILL_CHUNK = 1 << 18 };

typedef struct {
    char *memory;
    bool is_double;
    int64_t reals;
    double scale;
    uint64_t seed;
} filling;

static void set_real(char *memory, bool is_double, int64_t index, double value) {
    if (is_double)
        ((double *)memory)[index] = value;
    else
        ((float *)memory)[index] = (float)value;
}

static void fill_chunk(void *context, int64_t chunk) {
    const filling *f = context;
    uint64_t state = f->seed << 40 | (uint64_t)chunk;
    for (int64_t i = chunk * FILL_CHUNK; i < tb_min(f->reals, (chunk + 1) * FILL_CHUNK); i++)
        set_real(f->memory, f->is_double, i, (2 * next_uniform(&state) - 1) * f->scale);
}

static char *random_array(triblas_type type, int64_t bytes, double scale, uint64_t seed) {
    filling f = {allocate_or_exit(bytes), tb_is_double(type), bytes / (tb_is_double(type) ? 8 : 4),
                 scale, seed};
    int64_t chunks = tb_ceil_div(f.reals, FILL_CHUNK);
    tb_parallel_for(chunks > 16 ? core_count() : 1, chunks, fill_chunk, &f);
    return f.memory;
}

/* A well-conditioned Cholesky factor in either triangle, or true LU factors. */
static char *random_triangles(const trial *t, int64_t ld, int64_t bytes, factoriser *factorise) {
    const shape *s = &t->shape;
    int64_t parts = tb_is_complex(s->type) ? 2 : 1;
    char *a = random_array(s->type, bytes, 0.5 / sqrt((double)s->order), 1);
    for (int64_t item = 0; item < s->batch; item++) {
        char *square = a + item * ld * s->order * tb_element_size(s->type);
        if (s->on_lu_factors)
            factorise(s->type, s->order, square, ld);
        bool holds_u = s->on_lu_factors && (s->flags[1] == 'U') != s->by_rows;
        for (int64_t i = 0; i < s->order && !holds_u; i++) {
            set_real(square, tb_is_double(s->type), i * (ld + 1) * parts + parts - 1, 0);
            set_real(square, tb_is_double(s->type), i * (ld + 1) * parts,
                     s->on_lu_factors ? 1 : 1 + (double)(i % 7) / 9);
        }
    }
    return a;
}

/* Drops what the routine has no argument for. */
static shape normalised(shape s) {
    bool is_rank2 = s.routine == SYR2 || s.routine == HER2;
    if (s.routine != TRSM && s.routine != PREPARED)
        s.flags[0] = 'L';
    if (s.routine == TRSV)
        s.count = 1;
    if (s.routine == TRTRI || is_rank2)
        s.count = s.order;
    return s;
}

trial make_trial(const shape *given, factoriser *factorise) {
    trial t = {.shape = normalised(*given)};
    const shape *s = &t.shape;
    bool is_rank2 = s->routine == SYR2 || s->routine == HER2;
    t.flags = (tb_flags){s->by_rows ? TRIBLAS_ROW_MAJOR : TRIBLAS_COL_MAJOR,
                         s->flags[0] == 'L' ? TRIBLAS_LEFT : TRIBLAS_RIGHT,
                         s->flags[1] == 'U' ? TRIBLAS_UPPER : TRIBLAS_LOWER,
                         TRIBLAS_NO_TRANS + (s->flags[2] != 'N') + (s->flags[2] == 'C'),
                         s->flags[3] == 'U' ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT};
    t.m = s->flags[0] == 'L' ? s->order : s->count;
    t.n = s->flags[0] == 'L' ? s->count : s->order;
    t.lda = s->order + s->pad;
    t.ldb = s->routine == TRSV ? 1 : (s->by_rows ? t.n : t.m) + s->pad;
    t.a_stride = is_rank2 ? 2 * s->order : t.lda * s->order;
    t.b_stride = t.ldb * (s->by_rows || s->routine == TRSV ? t.m : t.n);
    t.a_bytes = s->routine == TRTRI ? 0 : t.a_stride * s->batch * tb_element_size(s->type);
    t.b_bytes = t.b_stride * s->batch * tb_element_size(s->type);
    t.a = is_rank2 || !t.a_bytes ? random_array(s->type, t.a_bytes, 1, 2)
                                 : random_triangles(&t, t.lda, t.a_bytes, factorise);
    t.b = s->routine == TRTRI ? random_triangles(&t, t.ldb, t.b_bytes, factorise)
                              : random_array(s->type, t.b_bytes, 1, 3);
    t.pivots = allocate_or_exit(s->order * (int64_t)sizeof *t.pivots);
    uint64_t state = 4;
    for (int64_t i = 0; i < s->order; i++)
        t.pivots[i] = (int32_t)(i + 1 + (int64_t)(next_uniform(&state) * (double)(s->order - i)));
    return t;
}

void free_trial(trial *t) {
    free(t->a);
    free(t->b);
    free(t->pivots);
}

double trial_bytes(const trial *t) {
    const shape *s = &t->shape;
    double triangle = (double)s->order * (double)(s->order + 1) / 2;
    double elements = 2 * triangle;
    if (s->routine != TRTRI && s->routine != SYR2 && s->routine != HER2)
        elements = triangle * (s->routine == GETRS ? 2 : 1) + 2 * (double)(s->order * s->count);
    return elements * (double)(s->batch * tb_element_size(s->type));
}
