/* b = alpha·b − a·c, for any layout. */
enum { IS_LEFT_SHARED = true, SLAB = 8 };
#include "tile.cl"

#include "slab.cl"

/* NVIDIA's OpenCL has just under 48 KiB. */
enum {
    LEFT_ELEMENTS = SLAB * PITCH(ROWS),
    RIGHT_ELEMENTS = SLAB * PITCH(COLS),
    RING_BYTES = 48000
};
#include "ring.cl"

KERNEL {
    SHARED scalar ring[STAGES * STAGE_ELEMENTS];
    update_tile(ring, ARGUMENTS);
}
