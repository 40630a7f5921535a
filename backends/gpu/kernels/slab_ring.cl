/* The ring of the updates that take any layout. */
/* Slabs that pass through registers are as deep as those allow, since each is one wait for memory.
 */
enum { SLAB = !COPIES_SLABS && (ROWS + COLS) * ELEMENT_BYTES <= LESSER(4 * THREADS, 512) ? 16 : 8 };
#include "tile.cl"

#include "slab.cl"

enum {
    LEFT_ELEMENTS = SLAB * PITCH(ROWS),
    RIGHT_ELEMENTS = SLAB * PITCH(COLS),
    RING_BYTES = TUNED(shared_bytes)
};
#include "update_tile.cl"
