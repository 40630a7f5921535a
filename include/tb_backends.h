/* The backends, least preferred first. With each, what to install to build it and to run it. */
#ifndef TB_BACKENDS_H
#define TB_BACKENDS_H

// clang-format off
#define TB_BACKENDS(X)                                                                             \
    X(CPU, cpu, "a C compiler", "triblas")                                                         \
    X(OPENCL, opencl, "ocl-icd-opencl-dev", "your GPU's OpenCL driver, or pocl-opencl-icd")        \
    X(HIP, hip, "hipcc and libamdhip64-dev", "ROCm and the amdgpu driver")                         \
    X(CUDA, cuda, "the CUDA toolkit", "NVIDIA's driver")
// clang-format on

#endif
