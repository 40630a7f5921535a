process = declare_dependency(
  link_with: static_library('process', 'affinity.c', 'linker.c', 'pool.c', 'procfs.c',
                            dependencies: common, gnu_symbol_visibility: 'hidden'),
  include_directories: '.', dependencies: common)
core_sources = files('binding.c', 'blas.c', 'cost.c', 'gpu_thread.c', 'gpus.c', 'handle.c', 'host.c',
                     'lapack.c', 'lapacke.c', 'loader.c', 'log.c', 'native.c', 'numerics.c', 'offload.c',
                     'prepared.c', 'ranks.c', 'router.c', 'settings.c', 'symbols.c', 'thread_count.c')
core_arguments = ['-DTB_VERSION="@0@"'.format(meson.project_version())]
