/* b = alpha·b − a·c, in large shared memory, for any layout. Its copies pass through the L1 cache,
 * which has what shared memory leaves. */
enum { IS_GENERAL = false, HAS_WHOLE_ROWS = false, SLAB = 16 };
#include "tile.cl"

#include "slab.cl"

enum {
    LEFT_ELEMENTS = SLAB * PITCH(ROWS),
    RIGHT_ELEMENTS = SLAB * PITCH(COLS),
    RING_BYTES = GPU_WIDE_SHARED_BYTES
};
#include "update_tile.cl"

KERNEL {
    update_tile((scalar *)large_shared, ARGUMENTS);
}
