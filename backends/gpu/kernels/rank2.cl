/* lower(b) += alpha·x·yᵀ + alpha·y·xᵀ, or its Hermitian form. x is a, and y is c. */
#include "bundle.cl"
#include "fold.h"

INLINE bundle my_folded_bundle(gpu_parameters p) {
    place_in_run place = my_place_in_run(p);
    gpu_element start =
        gpu_unfolded(gpu_fold_of(p.rows, p.cols, COLS), place.first_line, place.position);
    place.position = start.row;
    place.first_line = start.col;
    return bundle_at(place, true, p);
}

KERNEL {
    bundle mine = my_folded_bundle(p);
    if (is_idle(mine, p))
        return;
    scalar alpha = alpha_from(work, p);
    view b = along(OPERAND(b, mine.item), mine);
    if (equals(alpha, 0))
        return;
    view x = OPERAND(a, mine.item);
    view y = OPERAND(c, mine.item);
    bool is_hermitian = HAS(HERMITIAN);
    scalar values[COLS];
    FOR_MY_REGION (mine)
        values[n] = *at(b, 0, n);
    scalar s = product(negated(alpha), conjugate_if(HAS(CONJUGATE), *at(x, mine.row, 0)));
    scalar t = product(negated(conjugate_if(is_hermitian, alpha)),
                       conjugate_if(HAS(CONJUGATE), *at(y, mine.row, 0)));
    bool conjugate = is_hermitian != HAS(CONJUGATE);
    x = from(x, mine.col, 0);
    y = from(y, mine.col, 0);
    FOR_MY_REGION (mine) {
        values[n] = minus_product(values[n], s, conjugate_if(conjugate, *at(y, n, 0)));
        values[n] = minus_product(values[n], t, conjugate_if(conjugate, *at(x, n, 0)));
        bool is_real = IS_COMPLEX && is_hermitian && mine.row == mine.col + n;
        *at(b, 0, n) = is_real ? make(re(values[n]), 0) : values[n];
    }
}
