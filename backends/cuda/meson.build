adapter = files('adapter.c')
has_cuda = false
needs_cuda = get_option('cuda').enabled() or get_option('hip_platform') == 'nvidia'
if get_option('cuda').disabled() and not needs_cuda
  subdir_done()
endif
nvcc = find_program('nvcc', dirs: ['/usr/local/cuda/bin'], required: needs_cuda)
if not nvcc.found()
  subdir_done()
endif

# nvcc looks for its parts beside the name that it is called by. But a link may also lead to ccache.
nvcc_path = run_command('realpath', nvcc.full_path(), check: true).stdout().strip()
nvcc_path = fs.name(nvcc_path) == 'nvcc' ? nvcc_path : nvcc.full_path()
toolkit = ''
foreach root : [fs.parent(fs.parent(nvcc_path)), '/usr/local/cuda']
  foreach place : [root, root / 'targets' / host_machine.cpu_family() + '-linux', root / 'targets/sbsa-linux']
    if toolkit == '' and fs.exists(place / 'include/cuda.h')
      toolkit = place
    endif
  endforeach
endforeach
cuda_libraries = [toolkit / 'lib64', toolkit / 'lib']
cuda_headers = declare_dependency(
  compile_args: toolkit in ['', '/usr'] ? [] : ['-isystem', toolkit / 'include'])
# By flags, since Meson would put the stub's directory on the run-time path.
driver = declare_dependency(
  link_args: ['-L' + cuda_libraries[0] / 'stubs', '-L' + cuda_libraries[1] / 'stubs', '-lcuda'],
  dependencies: cuda_headers)

wanted = []
foreach entry : get_option('nvidia_architectures')
  if entry.to_lower() != 'native'
    # The kernels use nothing that 90a or 100f would add.
    wanted += entry.to_lower().replace('.', '').strip('af')
  else
    nvidia_smi = find_program('nvidia-smi', required: false)
    if nvidia_smi.found() and not meson.is_cross_build()
      query = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
      wanted += query.returncode() == 0 ? query.stdout().replace('.', '').split() : []
    endif
  endif
endforeach

nvcc_command = [nvcc_path, '-fatbin', '-Xcudafe=--diag_suppress=177', '-Wno-deprecated-gpu-targets',
                kernel_includes]
can_make = {}
complaint = 'cuda.h or libcuda is missing'
if cc.has_function('cuInit', prefix: '#include <cuda.h>', dependencies: driver)
  foreach entry : ['70', '75', '80', '90'] + wanted
    architecture = entry.strip('+')
    if architecture not in can_make
      probe = run_command(nvcc_command, '-arch=sm_' + architecture, no_kernels, check: false)
      can_make += {architecture: probe.returncode() == 0}
      complaint = architecture == '75' ? probe.stderr() : complaint
    endif
  endforeach
endif

# Each family has PTX for its oldest device. Its machine code is made from that PTX too, as the
# driver would make it.
oldest = {'fma_nvidia': can_make.get('70', false) ? '70' : '75', 'sm80_fma': '80', 'sm80': '80', 'sm90': '90'}
# As in gpu_nvidia_family.
own_family = {'70': 'fma_nvidia', '72': 'fma_nvidia', '75': 'fma_nvidia', '80': 'sm80', '90': 'sm90', '100': 'sm90'}
images = []
listed = '-DIMAGES(F)='
made = []
foreach family : get_option('nvidia_families')
  if not can_make.get(oldest[family], false)
    continue
  endif
  code = ['compute_' + oldest[family]]
  foreach entry : wanted
    architecture = entry.strip('+')
    is_for_it = entry.endswith('+') or own_family.get(architecture, 'sm80_fma') == family
    if can_make[architecture] and is_for_it and 'sm_' + architecture not in code
      code += architecture.version_compare('>=' + oldest[family]) ? 'sm_' + architecture : []
    endif
  endforeach
  made += '@0@ (@1@)'.format(family, ' '.join(code))
  foreach letter, shape : types
    listed += f'F(@family@,@letter@)'
    images += custom_target(
      output: f'@family@_@letter@.bin', input: ahead_of_time, depend_files: kernel_sources,
      command: [nvcc_command, '-arch=' + code[0], '-code=' + ','.join(code), '-DFAMILY=' + family,
                type_flags[letter], '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endforeach
if images.length() == 0
  assert(not needs_cuda, f'@nvcc_path@ can build no kernels: @complaint@')
  warning(f'The cuda module is left out, as @nvcc_path@ can build no kernels: @complaint@')
  subdir_done()
endif
summary('NVIDIA kernels', made, list_sep: ', ')

nvidia_images = declare_dependency(
  sources: custom_target(output: 'images.stamp.h', input: images, command: stamp),
  compile_args: ['-DIS_FOR_NVIDIA=1', listed, '-DIMAGE_DIRECTORY="@0@"'.format(meson.current_build_dir())])

has_cuda = not get_option('cuda').disabled()
if has_cuda
  backends += {'cuda': declare_dependency(sources: adapter, include_directories: '.',
                                          dependencies: [gpu, driver, nvidia_images])}
endif
