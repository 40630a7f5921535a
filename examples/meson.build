openblas = dependency('openblas', required: false, disabler: true)
executable('blas_program', 'blas_program.c', dependencies: [openblas, system])

executable('host', 'host.c', dependencies: triblas_dep)
if 'opencl' in modules
  executable('opencl', 'opencl.c', dependencies: [triblas_dep, opencl])
endif
if 'cuda' in modules
  cudart = cc.find_library('cudart', dirs: cuda_libraries, required: false, disabler: true)
  executable('cuda', 'cuda.c', dependencies: [triblas_dep, cuda_headers, cudart])
endif
if 'hip' in modules
  executable('hip', 'hip.c', dependencies: [triblas_dep, hip_runtime])
endif
