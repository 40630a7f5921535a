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
emulated_kernels = []
foreach letter, shape : types
  emulated_kernels += custom_target(
    output: f'kernels_@letter@.o', input: ahead_of_time,
    depend_files: [kernel_sources, files('include/cuda_fp16.h', 'group.h')],
    command: [cxx, '-x', 'c++', '-c', '-O2', '-fPIC', '-fvisibility=hidden', '-fno-exceptions',
              '-fno-strict-aliasing', '-I' + meson.current_source_dir() / 'include', kernel_includes, '-DFAMILY=sm90',
              '-DREAL_BYTES=@0@'.format(shape[0]), '-DPARTS=@0@'.format(shape[1]),
              f'-Dtriblas_=@letter@_', '@INPUT@', '-o', '@OUTPUT@'])
endforeach
shared_module('emulator', 'adapter.c', 'group.c', emulated_kernels, dependencies: [gpu, watcher],
              c_args: '-Wno-unused-parameter', gnu_symbol_visibility: 'hidden', link_args: stay_loaded)
