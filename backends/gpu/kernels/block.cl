/* Products of a BLOCK × BLOCK piece of the triangle, in registers, with a tile of b. Each way to
 * multiply gives:
 *
 *     load_piece()       The rest is zero. A diagonal piece is read no further than its triangle.
 *     subtract_piece()   s −= piece·tile, in the first cols. There is a barrier between any two.
 *     SHARED_ELEMENTS    which that needs, from the tile's first on
 */
enum { HAS_WHOLE_ROWS = true, SLAB = GREATER(16, THREADS / COLS) };
#include "tile.cl"

#include "slab.cl"

enum { TILE_ELEMENTS = BLOCK * PITCH(COLS) };

#if CAN(MMA)
#include "piece_mma.cl"
#else
#include "piece_fma.cl"
#endif

INLINE void start_tile(LOCAL scalar *tile, loader l, view b, long first_row, int rows) {
    UNROLL
    for (int k = 0; k < BLOCK; k += SLAB)
        load_slab(tile + k * PITCH(COLS), COLS, l, (first_row + k) * b.down, rows - k);
}
