/* The ring in large shared memory, for an a and a c that lie in aligned chunks. */
enum { HAS_WHOLE_ROWS = false, SLAB = 16 };
#include "tile.cl"

#include "chunked_slab.cl"

enum {
    LEFT_ELEMENTS = ROWS * PITCH_ALONG_K,
    RIGHT_ELEMENTS = COLS * PITCH_ALONG_K,
    RING_BYTES = GPU_LARGE_SHARED_BYTES
};
#include "update_tile.cl"
