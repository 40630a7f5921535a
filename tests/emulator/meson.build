# Each GPU module again, with watcher.c between its plans and its runtime.
watcher = declare_dependency(sources: files('watcher.c'), link_args: '-Wl,--wrap=gpu_launch,--wrap=gpu_allocate')
foreach name, parts : backends
  if name != 'cpu'
    shared_module('watched-' + name, dependencies: [parts, watcher], gnu_symbol_visibility: 'hidden',
                  link_args: stay_loaded)
  endif
endforeach

# The kernels are compiled as nvcc takes them, in namespaces, so by the C++ compiler. The stand-in for
# cuda_fp16.h has a folder to itself, since HIP for NVIDIA, above, must find the real one.
cxx = find_program('c++', required: false)
if not cxx.found() or meson.is_cross_build() or not cc.compiles('_Float16 half;')
  subdir_done()
endif
# mfma's single precision is fma_amd's. The simulated drivers need the fma families in double.
objects = []
listed = '-DEMULATED_IMAGES(F,name)='
foreach family, letters : {'sm90': ['s', 'd', 'c', 'z'], 'mfma': ['d', 'z'], 'fma_amd': ['s', 'd', 'c'],
                           'fma_nvidia': ['d']}
  foreach letter : letters
    listed += f'F(@family@,@letter@,name)'
    objects += custom_target(
      output: f'@family@_@letter@.o', input: ahead_of_time,
      depend_files: [kernel_sources, files('include/cuda_fp16.h', 'group.h')],
      command: [cxx, '-x', 'c++', '-c', '-O1', '-fPIC', '-fvisibility=hidden', '-fno-exceptions',
                '-fno-strict-aliasing', '-I' + meson.current_source_dir() / 'include', kernel_includes,
                '-DFAMILY=' + family, type_flags[letter], f'-Dtriblas_=@family@_@letter@_', '@INPUT@',
                '-o', '@OUTPUT@'])
  endforeach
endforeach
emulator = declare_dependency(
  link_whole: static_library('kernels', 'kernels.c', 'group.c', objects, c_args: listed,
                             dependencies: gpu.partial_dependency(includes: true), gnu_symbol_visibility: 'hidden'),
  include_directories: '.')

foreach family : ['sm90', 'mfma']
  shared_module('emulated-' + family, 'adapter.c', dependencies: [gpu, emulator, watcher],
                c_args: ['-Wno-unused-parameter', f'-DFAMILY=GPU_@family@_family'],
                gnu_symbol_visibility: 'hidden', link_args: stay_loaded)
endforeach

# Each runtime's dependencies, the place of its names.h, and the flags that put it in the driver's place.
simulated = {}
if 'cuda' in backends
  simulated += {'cuda': [[cuda_headers, nvidia_images], '../../backends/cuda', ['-Wl,-soname,libcuda.so.1']]}
endif
if 'hip' in backends and get_option('hip_platform') == 'amd'
  simulated += {'hip': [[hip_runtime, amd_images], '../../backends/hip', []]}
endif
foreach name, parts : simulated
  shared_module('simulated_' + name, '../programs/simulated_driver.c', '../../backends/gpu/family.c',
                dependencies: [parts[0], emulator, system, gpu.partial_dependency(includes: true)],
                include_directories: parts[1], link_args: parts[2])
endforeach
