/* update_general's job, in large shared memory, for any layout. */
enum { IS_GENERAL = true, HAS_WHOLE_ROWS = false, SLAB = 16 };
#include "tile.cl"

#include "slab.cl"

enum {
    LEFT_ELEMENTS = SLAB * PITCH(ROWS),
    RIGHT_ELEMENTS = SLAB * PITCH(COLS),
    RING_BYTES = GPU_LARGE_SHARED_BYTES
};
#include "update_tile.cl"

KERNEL {
    update_tile((scalar *)large_shared, ARGUMENTS);
}
