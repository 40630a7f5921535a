/* update_general's job, for an a and a c that lie in aligned chunks. */
enum { IS_GENERAL = true };
#include "chunked_ring.cl"

KERNEL {
    update_tile((scalar *)large_shared, ARGUMENTS);
}
