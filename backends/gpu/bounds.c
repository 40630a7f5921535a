#include "bounds.h"

#include "operation.h"
#include "plans/launch.h"

typedef struct {
    const char *name;
    bool is_output;
} role;

static void check_range(gpu_device *device, const void *buffer, int64_t lowest, int64_t highest,
                        int64_t element_size, role its_role, tb_report *report) {
    int64_t bytes =
        buffer ? gpu_buffer_size(device, buffer, its_role.is_output, report) : INT64_MAX;
    if (bytes != INT64_MAX && (lowest < 0 || highest >= bytes / element_size))
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "%s reaches outside its buffer of %lld bytes",
                its_role.name, (long long)bytes);
}

/* The offsets in a table of items are on the device, so only the table itself can be checked. */
static void check_array(gpu_device *device, const tb_problem *p, const tb_matrix *m,
                        int64_t element_size, role its_role, tb_report *report) {
    if (m->rows == 0 || m->cols == 0)
        return;
    int64_t last = p->first_item + p->batch - 1;
    if (m->items) {
        check_range(device, m->items, 0, last, sizeof(int64_t), (role){"a table of items", false},
                    report);
        return;
    }
    const int64_t spans[] = {(m->rows - 1) * m->row_stride, (m->cols - 1) * m->col_stride,
                             (p->batch - 1) * m->item_stride};
    int64_t lowest = m->offset + p->first_item * m->item_stride;
    int64_t highest = lowest;
    for (int i = 0; i < 3; i++) {
        lowest += tb_min(spans[i], 0);
        highest += tb_max(spans[i], 0);
    }
    check_range(device, m->base, lowest, highest, element_size, its_role, report);
}

static void check_matrix(gpu_device *device, const tb_problem *p, const tb_matrix *m, role its_role,
                         tb_report *report) {
    check_array(device, p, m, tb_element_size(p->type), its_role, report);
}

void gpu_check_bounds(gpu_device *device, const tb_problem *p, tb_report *report) {
    check_matrix(device, p, &p->a, (role){"an input", false}, report);
    check_matrix(device, p, &p->c, (role){"an input", false}, report);
    check_matrix(device, p, &p->b, (role){"the output", true}, report);
    tb_matrix pivots = gpu_pivot_column(p);
    check_array(device, p, &pivots, sizeof(int64_t),
                (role){"pivots", tb_definition_of(p)->roles.pivots & TB_WRITTEN}, report);
    check_range(device, p->alpha.data, p->alpha.offset, p->alpha.offset, tb_element_size(p->type),
                (role){"alpha", false}, report);
    check_range(device, p->info.base, p->info.offset, p->info.offset + p->batch - 1,
                sizeof(int64_t), (role){"info", true}, report);
}

void gpu_check_prepared_bounds(gpu_device *device, const tb_problem *solve,
                               const tb_supplied *supplied, tb_report *report) {
    check_matrix(device, solve, &solve->a, (role){"a", false}, report);
    tb_problem blocks = *solve;
    blocks.batch = tb_ceil_div(solve->position + solve->a.rows, supplied->size);
    check_matrix(device, &blocks, &supplied->inverses, (role){"inverses", false}, report);
}
