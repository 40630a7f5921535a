bench_sources = []
foreach name : ['bind', 'host_bench', 'inputs', 'routine', 'spelling', 'suites', 'table', 'trial',
                'verify', 'routines/cholesky', 'routines/condition', 'routines/lu',
                'routines/rank2', 'routines/triangular', 'suites/compose', 'suites/device',
                'suites/host']
  bench_sources += name + '.c'
endforeach
bench = declare_dependency(
  link_with: static_library('bench', bench_sources, dependencies: process),
  include_directories: '.',
  dependencies: process)

if get_option('tests') and not meson.is_cross_build()
  executable('peak', 'peak.c', c_args: ['-march=native', '-ffp-contract=fast'], dependencies: bench)
endif

if not (get_option('tests') and not meson.is_subproject() and has_cuda and 'opencl' in backends)
  subdir_done()
endif
nvidia_libraries = []
foreach name : ['cudart', 'cublas', 'cusolver']
  nvidia_libraries += cc.find_library(name, dirs: cuda_libraries, required: false, disabler: true)
endforeach
executable('device-bench', 'device.c', 'cuda.c', 'nvidia.c', 'opencl.c', link_with: libtriblas,
           dependencies: [bench, cuda_headers, nvidia_libraries, opencl])
shared_module('copy-and-nvidia', 'copy_and_nvidia.c', dependencies: [cuda_headers, nvidia_libraries])
