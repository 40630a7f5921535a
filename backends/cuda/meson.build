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

targets = {'portable': ['-DMMA=0', '-gencode=arch=compute_75,code=compute_75'],
           'mma': ['-DMMA=1', '-gencode=arch=compute_90,code=compute_90']}
foreach architecture : get_option('nvidia_architectures')
  kind = architecture in ['90', '100'] ? 'mma' : 'portable'
  targets += {kind: targets[kind] + f'-gencode=arch=compute_@architecture@,code=sm_@architecture@'}
endforeach

images = []
foreach kind, flags : targets
  foreach letter, shape : types
    images += custom_target(
      output: f'@kind@_@letter@.bin', input: ahead_of_time, depend_files: ahead_of_time_sources,
      command: [nvcc, '-fatbin', '-diag-suppress=177', flags, '-I' + kernel_directories[1],
                '-DREAL_BYTES=@0@'.format(shape[0]), '-DPARTS=@0@'.format(shape[1]),
                '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endforeach
nvidia_images = declare_dependency(
  sources: custom_target(output: 'images.stamp.h', input: images, command: stamp),
  compile_args: ['-DHAS_MMA_IMAGES=1', '-DIMAGE_DIRECTORY="@0@"'.format(meson.current_build_dir())])

if has_cuda
  backends += {'cuda': declare_dependency(sources: adapter, include_directories: '.',
                                          dependencies: [gpu, driver, nvidia_images])}
endif
