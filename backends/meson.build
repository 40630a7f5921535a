common = declare_dependency(
  link_with: static_library('common', 'common/blocked.c', 'common/copy.c', 'common/pool.c',
                            include_directories: includes, gnu_symbol_visibility: 'hidden'),
  include_directories: [includes, include_directories('common')],
  dependencies: system)

backends = {}
subdir('cpu')
subdir('gpu')
subdir('opencl')
subdir('cuda')
subdir('hip')
