/* b = alpha·b. A zero alpha reads nothing, and sets info, if given, so that a solve is skipped. */
#include "bundle.cl"

KERNEL {
    bundle mine = my_bundle(p);
    if (is_idle(mine, p))
        return;
    scalar alpha = alpha_from(work, p);
    if (info && p.first_group + GROUP == 0 && THREAD == 0)
        INFO(0) = equals(alpha, 0);
    if (equals(alpha, 1))
        return;
    view b = along(OPERAND(b, mine.item), mine);
    scalar values[COLS];
    FOR_MY_REGION (mine)
        values[n] = equals(alpha, 0) ? make(0, 0) : product(alpha, *at(b, 0, n));
    FOR_MY_REGION (mine)
        *at(b, 0, n) = values[n];
}
