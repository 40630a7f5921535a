# The programs that try every size on the cpu backend.
executable('small_stack', 'small_stack.c', dependencies: triblas_dep)
# Its own loops are not under test, and would take most of the time if they were instrumented.
executable('sweep', 'estimators.c', 'factorisations.c', 'main.c', 'operand.c', 'problems.c', 'routines.c',
           c_args: ['-O2', '-fno-sanitize=all'], export_dynamic: true, dependencies: [triblas_dep, system])
