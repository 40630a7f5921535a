opencl = dependency('OpenCL', required: get_option('opencl'))
if opencl.found() and cc.has_header('CL/cl_ext.h', dependencies: opencl, required: get_option('opencl'))
  backends += {'opencl': declare_dependency(
    sources: [files('device.c', 'program.c', 'queue.c'),
              custom_target(output: 'sources.stamp.h', input: kernel_sources, command: stamp)],
    compile_args: ['-Wa,-I' + kernel_directories[0], '-Wa,-I' + kernel_directories[1]],
    dependencies: [gpu, opencl])}
endif
