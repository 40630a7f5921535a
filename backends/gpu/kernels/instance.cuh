/* The kernel called NAME, from the file SOURCE. */
namespace PASTE(kernel_, NAME) {
#include "variant.cl"
#ifdef HAS_TILES
#include "tile.cl"
#endif
#ifdef HAS_BLOCKS
#include "block.cl"
#endif
#include SOURCE
}
#undef NAME
#undef SOURCE
