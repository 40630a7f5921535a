process_sources = []
foreach name : ['affinity', 'binding', 'gpu_thread', 'gpus', 'linker', 'message', 'pool', 'procfs',
                'ranks', 'settings', 'tally', 'thread_count']
  process_sources += f'process/@name@.c'
endforeach
# The benchmarks use some of these too.
process = declare_dependency(
  link_with: static_library('process', process_sources, dependencies: common,
                            gnu_symbol_visibility: 'hidden'),
  include_directories: '.', dependencies: common)

folders = {
  'routines': ['gecon', 'gesv', 'getrf', 'getri', 'getrs', 'invert_blocks', 'pocon', 'posv', 'potrf',
               'potri', 'potrs', 'prepared', 'syr2', 'trcon', 'trsm', 'trsm_batch', 'trsm_batch_strided',
               'trsv', 'trtri', 'trtrs'],
  'names': ['conclude', 'estimate'],
  'native': ['bridge', 'handle', 'status', 'submit'],
  'routing': ['auto', 'cost', 'loader', 'log', 'numerics', 'offload', 'pass_on', 'router'],
}
core_sources = []
foreach folder, names : folders
  foreach name : names
    core_sources += files(f'@folder@/@name@.c')
  endforeach
endforeach
core_arguments = ['-DTB_VERSION="@0@"'.format(meson.project_version())]
