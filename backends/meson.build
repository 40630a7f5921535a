# GCC's own choice for copying or clearing a problem description, with rep, takes as long as a small solve.
quick_copies = cc.get_supported_arguments('-mmemcpy-strategy=vector_loop:512:noalign,libcall:-1:noalign',
                                          '-mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign')
operations = []
foreach name : ['checked_invert', 'cholesky', 'cholesky_invert', 'cholesky_solve', 'cholesky_system',
                'column_sums', 'condition', 'copy', 'find_zero', 'gram', 'invert', 'invert_block', 'lu',
                'lu_invert', 'lu_solve', 'lu_system', 'multiply', 'rank2', 'solve', 'swap', 'update']
  operations += f'common/operations/@name@.c'
endforeach
common = declare_dependency(
  link_with: static_library('common', 'common/copy.c', 'common/engine.c', 'common/factorisation.c',
                            'common/operation.c', 'common/thread.c', operations,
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
