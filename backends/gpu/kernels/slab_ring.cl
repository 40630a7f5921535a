/* The ring of the updates that take any layout. */
enum { SLAB = 8 };
#include "tile.cl"

#include "slab.cl"

/* NVIDIA's OpenCL has just under 48 KiB. */
enum {
    LEFT_ELEMENTS = SLAB * PITCH(ROWS),
    RIGHT_ELEMENTS = SLAB * PITCH(COLS),
    RING_BYTES = 48000
};
#include "update_tile.cl"
