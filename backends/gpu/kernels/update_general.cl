/* An update that may keep to a triangle of b, make its diagonal real, or add the product. The plain
 * updates have no registers to spare for that. */
enum { IS_GENERAL = true, HAS_WHOLE_ROWS = false };
#define TAKES_ANY_LAYOUT
#include "slab_ring.cl"

KERNEL {
    SHARED scalar ring[STAGES * STAGE_ELEMENTS] ALIGNED(16);
    update_tile(ring, ARGUMENTS);
}
