# The tests are run by pytest. These are the programs that they start.
executable('calls', 'programs/calls.c', dependencies: [triblas_dep, system])
guest = executable('guest', 'programs/guest.c',
                   dependencies: [triblas_dep, system, dependency('openmp', required: false)])
executable('interrupted', 'programs/interrupted.c', dependencies: [triblas_dep, system])
executable('workers', 'programs/workers.c', dependencies: [triblas_dep, system])
executable('sharing', 'programs/sharing.c', dependencies: [triblas_dep, system])
executable('heap_use', 'programs/heap_use.c', export_dynamic: true, dependencies: [triblas_dep, system])
executable('fork_in_atexit', 'programs/fork_in_atexit.c', export_dynamic: true,
           dependencies: [triblas_dep, system])
executable('plugin_host', 'programs/plugin_host.c', dependencies: system)
device_name = executable('device_name', 'programs/device_name.c', dependencies: triblas_dep)
unload = executable('unload', 'programs/unload.c', dependencies: system)
executable('bad_call', 'programs/bad_call.c', dependencies: triblas_dep)
executable('bad_call_own_xerbla', 'programs/bad_call.c', c_args: '-DOWN_XERBLA',
           export_dynamic: true, dependencies: triblas_dep)
executable('fuzz_settings', 'programs/fuzz_settings.c', dependencies: process)
executable('operations', 'programs/operations.c', '../core/routing/offload.c', dependencies: process)
shared_module('shim', 'programs/shim.c', dependencies: system)
shared_module('xerbla', 'programs/xerbla.c')
shared_module('old_module', 'programs/old_module.c', include_directories: includes)
shared_module('plugin', 'programs/plugin.c', dependencies: [triblas_dep, system])
trampoline = shared_module('trampoline', 'programs/trampoline.c', dependencies: system)

subdir('sweep')

if get_option('b_sanitize') == 'none'
  subdir('emulator')
endif

# The programs that run under TSan call only the routines in double precision. So scripts/test gives
# them a cpu module without the other kernels, which would take most of the time to build.
if get_option('b_sanitize') == 'thread'
  double_kernels = []
  stand_ins = []
  foreach kernels : cpu_kernels
    if kernels.name().endswith('_d')
      double_kernels += kernels
    else
      stand_ins += '-Wl,--defsym=@0@=cpu_baseline_d'.format(kernels.name())
    endif
  endforeach
  in_double = shared_module('cpu-in-double', link_with: double_kernels, link_args: stay_loaded + stand_ins,
                            dependencies: [common, backends['cpu'].partial_dependency(sources: true)],
                            gnu_symbol_visibility: 'hidden')
  alias_target('for_tsan', in_double, modules.get('opencl', in_double), guest, device_name, unload, trampoline)
endif

test('check', command, args: 'check', depends: [libtriblas], timeout: 900)
