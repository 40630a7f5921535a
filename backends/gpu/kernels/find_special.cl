/* Sets info if a region of b holds a NaN or Inf. */
#include "bundle.cl"

KERNEL {
    bundle mine = my_bundle(p);
    if (is_idle(mine, p))
        return;
    view b = along(OPERAND(b, mine.item), mine);
    for (int n = mine.first; n < mine.end; n++)
        if (is_special(read_element(b_buffer, at(b, 0, n), p)))
            ATOMIC_MAX((GLOBAL int *)&INFO(0), 1);
}
