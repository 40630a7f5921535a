#include "trial.h"

#include "process/message.h"
#include "process/pool.h"

#include <inttypes.h>
#include <sched.h>

double next_uniform(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)(z >> 11) * 0x1p-53;
}

void *allocate_or_exit(int64_t bytes) {
    void *memory = malloc((size_t)tb_max(bytes, 1));
    if (!memory) {
        tb_say("out of memory for %" PRId64 " bytes", bytes);
        exit(1);
    }
    return memory;
}

void for_each_task(int64_t elements, int64_t count, tb_task *task, void *context) {
    cpu_set_t allowed;
    bool is_shared = elements > 1 << 22 && sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    tb_parallel_for(is_shared ? CPU_COUNT(&allowed) : 1, count, task, context);
}

enum { COPY_CHUNK = 1 << 21 };

typedef struct {
    char *to;
    const operand *from;
} copying;

static void copy_chunk(void *context, int64_t chunk) {
    const copying *c = context;
    int64_t first = chunk * COPY_CHUNK;
    memcpy(c->to + first, c->from->data + first,
           (size_t)tb_min(COPY_CHUNK, c->from->bytes - first));
}

/* Up to 128 MiB stays with this thread, which decides whose caches a call finds it in. */
void copy_operand(void *to, const operand *from) {
    for_each_task(from->bytes / 32, tb_ceil_div(from->bytes, COPY_CHUNK), copy_chunk,
                  &(copying){to, from});
}

void free_trial(trial *t) {
    free(t->a.data);
    free(t->b.data);
}

double trial_bytes(const trial *t) {
    return (double)((t->a.used + 2 * t->b.used) * t->shape.batch * tb_element_size(t->shape.type));
}

integers make_integers(const trial *t, int64_t width) {
    int64_t order = t->shape.order;
    int64_t count = first_info(t) + t->shape.batch;
    integers made = {allocate_or_exit(count * width), width, count * width};
    uint64_t state = 4;
    for (int64_t i = 0; i < count; i++) {
        int64_t row = i % order;
        int64_t pivot = row + 1 + (int64_t)(next_uniform(&state) * (double)(order - row));
        int64_t value = i < first_info(t) ? pivot : 0;
        if (width == sizeof(int64_t))
            ((int64_t *)made.data)[i] = value;
        else
            ((int32_t *)made.data)[i] = (int32_t)value;
    }
    return made;
}

int64_t integer_at(const integers *all, int64_t i) {
    return all->width == sizeof(int64_t) ? ((const int64_t *)all->data)[i]
                                         : ((const int32_t *)all->data)[i];
}
