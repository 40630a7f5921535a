# GCC's own choice for copying a problem description, rep movsq, takes as long as a small solve.
quick_copies = cc.get_supported_arguments('-mmemcpy-strategy=vector_loop:512:noalign,libcall:-1:noalign')
common = declare_dependency(
  link_with: static_library('common', 'common/blocked.c', 'common/copy.c', 'common/thread.c',
                            c_args: quick_copies, include_directories: includes,
                            gnu_symbol_visibility: 'hidden'),
  include_directories: [includes, include_directories('common')],
  dependencies: system)

backends = {}
subdir('cpu')
subdir('gpu')
subdir('opencl')
subdir('cuda')
subdir('hip')
