/* HIP 5 aborts the process when it is given kernels for another GPU, so we must ask first. */
#ifndef HIP_ARCHITECTURE_H
#define HIP_ARCHITECTURE_H

#include "tb_module.h"

/* Fails unless the kernels were built for this device. */
void hip_check_architecture(int id, tb_report *report);

#endif
