adapter = files('adapter.c')
nvcc = find_program('nvcc', dirs: ['/usr/local/cuda/bin'],
                    required: get_option('cuda').enabled() or get_option('hip_platform') == 'nvidia')
has_cuda = nvcc.found() and not get_option('cuda').disabled()
if not has_cuda and get_option('hip_platform') != 'nvidia'
  subdir_done()
endif

toolkit = fs.parent(fs.parent(nvcc.full_path()))
cuda_libraries = [toolkit / 'lib64', toolkit / 'lib']
cuda_headers = declare_dependency(
  compile_args: toolkit == '/usr' ? [] : ['-isystem', toolkit / 'include'])
# By flags, since Meson would put the stub's directory on the run-time path.
driver = declare_dependency(link_args: ['-L' + toolkit / 'lib64/stubs', '-lcuda'],
                            dependencies: cuda_headers)

# Each family has PTX for its oldest device, and machine code for those of nvidia_architectures.
targets = {'fma_nvidia': ['-gencode=arch=compute_75,code=compute_75'],
           'sm90': ['-gencode=arch=compute_90,code=compute_90']}
foreach architecture : get_option('nvidia_architectures')
  family = architecture in ['90', '100'] ? 'sm90' : 'fma_nvidia'
  targets += {family: targets[family] + f'-gencode=arch=compute_@architecture@,code=sm_@architecture@'}
endforeach

images = []
image_families = '-DIMAGE_FAMILIES(F)='
foreach family, flags : targets
  image_families += f'F(@family@)'
  foreach letter, shape : types
    images += custom_target(
      output: f'@family@_@letter@.bin', input: ahead_of_time, depend_files: kernel_sources,
      command: [nvcc, '-fatbin', '-diag-suppress=177', flags, kernel_includes, '-DFAMILY=' + family,
                '-DREAL_BYTES=@0@'.format(shape[0]), '-DPARTS=@0@'.format(shape[1]),
                '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endforeach
nvidia_images = declare_dependency(
  sources: custom_target(output: 'images.stamp.h', input: images, command: stamp),
  compile_args: ['-DIS_FOR_NVIDIA=1', image_families,
                 '-DIMAGE_DIRECTORY="@0@"'.format(meson.current_build_dir())])

if has_cuda
  backends += {'cuda': declare_dependency(sources: adapter, include_directories: '.',
                                          dependencies: [gpu, driver, nvidia_images])}
endif
