#include "tally.h"

#include "tb_matrix.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL };

/* A path can outlive the process that made it, and then name some other file. */
static tb_tally *map(int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size != sizeof(tb_tally) ||
        fcntl(file, F_GET_SEALS) < 0)
        return NULL;
    void *memory = mmap(NULL, sizeof(tb_tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

tb_tally *tb_share_tally(char *path, int path_size) {
    int file = memfd_create("triblas-summary", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 || ftruncate(file, sizeof(tb_tally)) != 0 || fcntl(file, F_ADD_SEALS, SEALS) != 0)
        return NULL;
    snprintf(path, (size_t)path_size, "/proc/%d/fd/%d", getpid(), file);
    return map(file);
}

tb_tally *tb_join_tally(const char *path) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    tb_tally *tally = file < 0 ? NULL : map(file);
    if (file >= 0)
        close(file);
    pthread_setcancelstate(cancel_state, NULL);
    return tally;
}

/* FNV-1a. */
static uint64_t hash(uint64_t value, const char *text) {
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return value;
}

tb_tally_row *tb_find_row(tb_tally *tally, const char *routine, const char *backend) {
    uint64_t key = hash(hash(UINT64_C(0xcbf29ce484222325), routine), backend);
    for (tb_tally_row *row = tally->rows; row < tally->rows + TB_TALLY_ROWS; row++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&row->key, &found, key)) {
            snprintf(row->routine, sizeof row->routine, "%s", routine);
            snprintf(row->backend, sizeof row->backend, "%s", backend);
        }
        if (!found || found == key)
            return row;
    }
    return NULL;
}

int tb_count_rows(const tb_tally *tally) {
    int count = 0;
    while (count < TB_TALLY_ROWS && tally->rows[count].key)
        count++;
    return count;
}

void tb_add_to_row(tb_tally_row *row, const tb_totals *call) {
    int power = 63 - __builtin_clzll((uint64_t)call->order | 1);
    tb_size_class *c = &row->classes[tb_min(power, TB_SIZE_CLASSES - 1)];
    atomic_store_explicit(&c->order, call->order, memory_order_relaxed);
    atomic_store_explicit(&c->columns, call->columns, memory_order_relaxed);
    atomic_store_explicit(&c->batch, call->batch, memory_order_relaxed);
    c->calls += call->calls;
    c->nanoseconds += call->nanoseconds;
    c->flops += call->flops;
}

tb_totals tb_sum_row(const tb_tally_row *row) {
    tb_totals sum = {0};
    const tb_size_class *slowest = row->classes;
    for (const tb_size_class *c = row->classes; c < row->classes + TB_SIZE_CLASSES; c++) {
        sum.calls += c->calls;
        sum.nanoseconds += c->nanoseconds;
        sum.flops += c->flops;
        if (c->nanoseconds > slowest->nanoseconds || !slowest->calls)
            slowest = c;
    }
    sum.order = slowest->order;
    sum.columns = slowest->columns;
    sum.batch = slowest->batch;
    return sum;
}
