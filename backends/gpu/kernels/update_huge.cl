/* b = alpha·b − a·c, for an a and a c that lie in aligned chunks. */
enum { IS_GENERAL = false };
#include "chunked_ring.cl"

KERNEL {
    update_tile((scalar *)large_shared, ARGUMENTS);
}
