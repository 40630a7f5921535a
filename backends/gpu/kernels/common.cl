/* What every kernel may use. The build defines FAMILY, REAL_BYTES and PARTS (2 for complex). */
#include "families.h"

#define CAN(capability) ((GPU_CAPABILITIES_OF(FAMILY) & GPU_##capability) != 0)
#define TUNED(name) ((int)tuned_##name)
#define TUNED_VALUE(name, value) tuned_##name = (value),
enum { GPU_TUNINGS(TUNED_VALUE, GPU_COLUMN_OF(FAMILY), PARTS, PARTS *REAL_BYTES) };

#include "prelude.cl"

#include "catalogue.h"
#include "guard.h"
#ifdef __HIP__
#include "amdgcn.cl"
#else
#include "ptx.cl"
#endif
#include "scalar.cl"

#include "operands.cl"
#include "quotient.cl"
