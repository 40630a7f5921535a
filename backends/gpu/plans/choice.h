/* Which kernel takes a problem on device data, and at what size. The rules were measured on an
 * H100, and scale with the number of multiprocessors. The sizes that differ between devices are in
 * kernels/families.h. */
#ifndef GPU_CHOICE_H
#define GPU_CHOICE_H

#include "launch.h"

enum { GPU_GRANULE = 128 };

TB_INLINE gpu_geometry gpu_tile_of(const tb_context *context, const tb_problem *p,
                                   gpu_kernel kernel) {
    return gpu_geometry_of(&context->limits, tb_working_type(p->type), kernel);
}

TB_INLINE bool gpu_has_kernel(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    return gpu_tile_of(context, p, kernel).wanted_threads;
}

TB_INLINE int64_t gpu_parts_of(const tb_problem *p) {
    return tb_is_complex(p->type) ? 2 : 1;
}

/* Whether p's leaves are for the sweep kernel, which needs no inverted blocks beforehand. */
bool gpu_has_swept_leaves(const tb_context *context, const tb_problem *p);
/* Whether a primitive that factors nothing is better taken whole than split. */
bool gpu_is_small_enough(const tb_context *context, const tb_problem *p);
/* For tb_engine's panel_rows. */
int64_t gpu_panel_rows(const tb_context *context, const tb_problem *p);
/* How many of a solve's columns are best solved before the rest, or 0. */
int64_t gpu_leading_columns(const tb_context *context, const tb_problem *p);

/* Whether a solve goes without inverses, as all up to order 32 may, and its kernel. */
bool gpu_substitutes(const tb_context *context, const tb_problem *p);
gpu_kernel gpu_substitute_kernel(const tb_context *context, const tb_problem *p);
/* For a solve that has this many inverted blocks. */
gpu_kernel gpu_solve_kernel(const tb_context *context, const tb_problem *p, int64_t blocks);

/* The same update, turned to the layout that the kernels like best. */
tb_problem gpu_turned_update(tb_problem p);
/* For an update that has been turned. */
gpu_kernel gpu_update_kernel(const tb_context *context, const tb_problem *p);

#endif
