/* HIP 5 aborts the process when it is given kernels for another GPU, so we must ask first. */
#ifndef HIP_ARCHITECTURE_H
#define HIP_ARCHITECTURE_H

#include "family.h"

/* The best that was built for this AMD device. Fails if there is none. */
gpu_family hip_family_of(int id, tb_report *report);

#endif
