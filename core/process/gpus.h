/* What can be told of the GPU runtimes without starting one, which changes a process for good. */
#ifndef TB_GPUS_H
#define TB_GPUS_H

#include "settings.h"

/* Whether the machine has a device for this backend that the user has not hidden. */
bool tb_may_have_gpu(tb_backend backend);

/* Whether the program has loaded CUDA or HIP and not started it, as it must leave it for the
 * children that it forks. */
bool tb_has_dormant_runtime(void);

/* Whether this is a forked child whose parent had started this backend's runtime itself. */
bool tb_has_inherited_runtime(tb_backend backend);

#endif
