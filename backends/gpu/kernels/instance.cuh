/* The kernel called NAME, from the file SOURCE. */
namespace PASTE(kernel_, NAME) {
#include "variant.cl"
#ifdef HAS_TILES
#include "tile.cl"
#endif
#ifdef HAS_BLOCKS
#include "block.cl"
#endif
#ifdef HAS_BASE
#include "base.cl"
#endif
#include SOURCE
}
#undef NAME
#undef SOURCE
#undef T
#undef X
#undef B
