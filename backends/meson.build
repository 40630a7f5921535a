# GCC's own choice for copying a problem description, rep movsq, takes as long as a small solve.
quick_copies = cc.get_supported_arguments('-mmemcpy-strategy=vector_loop:512:noalign,libcall:-1:noalign')
operations = []
foreach name : ['checked_invert', 'cholesky_solve', 'copy', 'find_zero', 'invert', 'invert_block',
                'lu_solve', 'multiply', 'rank2', 'solve', 'update']
  operations += f'common/operations/@name@.c'
endforeach
common = declare_dependency(
  link_with: static_library('common', 'common/copy.c', 'common/engine.c', 'common/operation.c', 'common/thread.c',
                            operations,
                            c_args: quick_copies, include_directories: [includes, 'common'],
                            gnu_symbol_visibility: 'hidden'),
  include_directories: [includes, include_directories('common')],
  dependencies: system)

backends = {}
subdir('cpu')
subdir('gpu')
subdir('opencl')
subdir('cuda')
subdir('hip')
