if get_option('hip_platform') == 'nvidia'
  cc.has_header('hip/hip_runtime_api.h', required: true)
  hip_runtime = declare_dependency(
    compile_args: ['-D__HIP_PLATFORM_NVIDIA__', '-include', meson.current_source_dir() / 'nvidia_platform.h'],
    dependencies: [driver, cc.find_library('cudart', dirs: cuda_libraries)])
  hip_images = nvidia_images
else
  hipcc = find_program('hipcc', dirs: ['/opt/rocm/bin'], required: get_option('hip'))
  if not hipcc.found()
    subdir_done()
  endif
  rocm = fs.parent(fs.parent(hipcc.full_path()))
  amdhip = cc.find_library('amdhip64', dirs: rocm / 'lib', required: get_option('hip'))
  if not amdhip.found()
    subdir_done()
  endif
  hip_runtime = declare_dependency(
    compile_args: ['-D__HIP_PLATFORM_AMD__'] + (rocm == '/usr' ? [] : ['-isystem', rocm / 'include']),
    dependencies: amdhip)

  # Strength reduction gives each address its own scalar registers, and runs out of them.
  # A loop that is too long for the default limit on unrolling puts its array in memory.
  flags = ['-mllvm', '-disable-lsr', '-mllvm', '-pragma-unroll-threshold=32768']
  foreach architecture : get_option('amd_architectures')
    flags += '--offload-arch=' + architecture
  endforeach
  amd_images = []
  foreach letter, shape : types
    amd_images += custom_target(
      output: f'fma_plain_@letter@.bin', input: ahead_of_time, depend_files: kernel_sources,
      env: {'HIP_PLATFORM': 'amd'},
      command: [hipcc, '--genco', '-O3', '-DFAMILY=fma_plain', flags, kernel_includes,
                '-DREAL_BYTES=@0@'.format(shape[0]), '-DPARTS=@0@'.format(shape[1]),
                '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
  hip_images = declare_dependency(
    sources: custom_target(output: 'images.stamp.h', input: amd_images, command: stamp),
    compile_args: ['-DIS_FOR_NVIDIA=0', '-DIMAGE_FAMILIES(F)=F(fma_plain)',
                   '-DAMD_ARCHITECTURES="@0@"'.format(','.join(get_option('amd_architectures'))),
                   '-DIMAGE_DIRECTORY="@0@"'.format(meson.current_build_dir())])
endif

backends += {'hip': declare_dependency(sources: [adapter, files('architecture.c')], include_directories: '.',
                                       dependencies: [gpu, hip_runtime, hip_images])}
