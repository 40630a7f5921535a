/* The machine's GPUs, whether or not they have a driver. */
#ifndef TOOLS_HARDWARE_H
#define TOOLS_HARDWARE_H

#include "process/settings.h"

bool has_gpu_for(tb_backend id);

#endif
