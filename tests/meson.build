# The tests are run by pytest. These are the programs that they start.
executable('calls', 'programs/calls.c', dependencies: [triblas_dep, system])
executable('guest', 'programs/guest.c',
           dependencies: [triblas_dep, system, dependency('openmp', required: false)])
executable('interrupted', 'programs/interrupted.c', dependencies: [triblas_dep, system])
executable('workers', 'programs/workers.c', dependencies: [triblas_dep, system])
executable('sharing', 'programs/sharing.c', dependencies: [triblas_dep, system])
executable('heap_use', 'programs/heap_use.c', export_dynamic: true, dependencies: [triblas_dep, system])
executable('plugin_host', 'programs/plugin_host.c', dependencies: system)
executable('device_name', 'programs/device_name.c', dependencies: triblas_dep)
executable('unload', 'programs/unload.c', dependencies: system)
executable('bad_call', 'programs/bad_call.c', dependencies: triblas_dep)
executable('bad_call_own_xerbla', 'programs/bad_call.c', c_args: '-DOWN_XERBLA',
           export_dynamic: true, dependencies: triblas_dep)
executable('fuzz_settings', 'programs/fuzz_settings.c', dependencies: process)
executable('operations', 'programs/operations.c', '../core/routing/offload.c', dependencies: process)
shared_module('shim', 'programs/shim.c', dependencies: system)
shared_module('xerbla', 'programs/xerbla.c')
shared_module('old_module', 'programs/old_module.c', include_directories: includes)
shared_module('plugin', 'programs/plugin.c', dependencies: [triblas_dep, system])
shared_module('trampoline', 'programs/trampoline.c', dependencies: system)

# Each runtime's dependencies, the place of its names.h, and the flags that put it in the driver's place.
simulated = {}
if 'cuda' in backends
  simulated += {'cuda': [[cuda_headers, nvidia_images], '../backends/cuda', ['-Wl,-soname,libcuda.so.1']]}
endif
if 'hip' in backends and get_option('hip_platform') == 'amd'
  simulated += {'hip': [[hip_runtime, hip_images], '../backends/hip', []]}
endif
foreach name, parts : 'opencl' in backends ? simulated : {}
  shared_module('simulated_' + name, 'programs/simulated_driver.c',
                dependencies: [parts[0], backends['opencl']], include_directories: parts[1],
                link_args: parts[2])
endforeach

subdir('sweep')

if get_option('b_sanitize') == 'none'
  subdir('emulator')
endif

test('check', command, args: 'check', depends: [libtriblas], timeout: 900)
