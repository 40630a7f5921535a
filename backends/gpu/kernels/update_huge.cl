/* b = alpha·b − a·c, in large shared memory, for an a and a c that lie in aligned chunks. */
enum { IS_GENERAL = false, IS_LEFT_SHARED = true, SLAB = 16 };
#include "tile.cl"

#include "chunked_slab.cl"

enum {
    LEFT_ELEMENTS = ROWS * PITCH_ALONG_K,
    RIGHT_ELEMENTS = COLS * PITCH_ALONG_K,
    RING_BYTES = GPU_LARGE_SHARED_BYTES
};
#include "ring.cl"

KERNEL {
    update_tile((scalar *)large_shared, ARGUMENTS);
}
