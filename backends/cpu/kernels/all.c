/* The build compiles this file for each precision and instruction set, and names the table. */
#include "across_items.h"
#include "cholesky.h"
#include "factor_inverses.h"
#include "inspect.h"
#include "inverses.h"
#include "lu_leg.h"
#include "lu_tier.h"
#include "narrow.h"
#include "rank2.h"
#include "sums.h"
#include "systems.h"
#include "tiny.h"
#include "tiny_inverses.h"
#include "triangle.h"
#include "update.h"

const cpu_kernels TABLE = {
    .lanes = LANES,
    .panel_columns = PANEL_COLUMNS,
    .substitute = substitute,
    .substitute_tiny = substitute_tiny,
    .solve_factored = solve_factored,
    .solve_factored_tiny = solve_factored_tiny,
    .update = update,
#ifndef ONLY_SOLVES
    .solve_factored_columns = solve_factored_columns,
    .solve_system = solve_system,
    .invert_tiny = invert_tiny,
    .solve_by_inverses = solve_by_inverses,
    .multiply = multiply,
    .invert = invert,
    .update_for_lu = update_for_lu,
    .packing_of = packing_of,
    .pack_shared = pack_shared,
    .update_from_shared = update_from_shared,
    .conjugate = conjugate_triangle,
    .substitute_narrow = substitute_narrow,
    .update_narrow = update_narrow,
    .rank2 = rank2,
    .find_zero = find_zero,
    .checked_invert = checked_invert,
    .cholesky = cholesky,
    .lu = lu,
    .cholesky_leg = cholesky_leg,
    .lu_leg = lu_leg,
    .take_turn = take_turn,
    .gram = gram,
    .cholesky_invert = cholesky_invert,
    .lu_invert = lu_invert,
    .column_sums = column_sums,
    .factor_across_items = factor_across_items,
    .invert_blocks = invert_blocks,
    .is_finite = is_finite,
#endif
};
