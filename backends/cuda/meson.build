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

# Each family has PTX for its oldest device. Its machine code is made from that PTX too, as the
# driver would make it.
oldest = {'fma_nvidia': '75', 'sm80_fma': '80', 'sm80': '80', 'sm90': '90'}
# As in gpu_nvidia_family.
own_family = {'70': 'fma_nvidia', '72': 'fma_nvidia', '75': 'fma_nvidia', '80': 'sm80', '90': 'sm90', '100': 'sm90'}
targets = {}
foreach family : get_option('nvidia_families')
  code = ['compute_' + oldest[family]]
  foreach entry : get_option('nvidia_architectures')
    architecture = entry.strip('+')
    can_run = architecture.to_int() >= oldest[family].to_int()
    if own_family.get(architecture, 'sm80_fma') == family or (entry.endswith('+') and can_run)
      code += 'sm_' + architecture
    endif
  endforeach
  targets += {family: ['-arch=' + code[0], '-code=' + ','.join(code)]}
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
