/* b = alpha·b − a·c, for any layout. */
enum { IS_GENERAL = false, HAS_WHOLE_ROWS = false };
#define TAKES_ANY_LAYOUT
#include "slab_ring.cl"

KERNEL {
    SHARED scalar ring[STAGES * STAGE_ELEMENTS] ALIGNED(16);
    update_tile(ring, ARGUMENTS);
}
