/* A module from another release. */
#include "tb_module.h"

const tb_module triblas_module = {.version = TB_MODULE_VERSION + 1};
