if get_option('hip_platform') == 'nvidia'
  cc.has_header('hip/hip_runtime_api.h', required: true)
  hip_runtime = declare_dependency(
    compile_args: ['-D__HIP_PLATFORM_NVIDIA__', '-include', meson.current_source_dir() / 'nvidia_platform.h'],
    dependencies: [driver, cc.find_library('cudart', dirs: cuda_libraries)])
  backends += {'hip': declare_dependency(sources: adapter, include_directories: '.',
                                         dependencies: [gpu, hip_runtime, nvidia_images])}
  subdir_done()
endif

hipcc = find_program('hipcc', dirs: ['/opt/rocm/bin'], required: get_option('hip'))
if not hipcc.found()
  subdir_done()
endif

# AMD's packages link /usr/bin/hipcc to a place under /opt.
hipcc_path = run_command('realpath', hipcc.full_path(), check: true).stdout().strip()
rocm = '/usr'
foreach root : [fs.parent(fs.parent(hipcc_path)), fs.parent(fs.parent(hipcc.full_path())), '/opt/rocm']
  if fs.exists(root / 'include/hip/hip_runtime_api.h')
    rocm = root
    break
  endif
endforeach
amdhip = cc.find_library('amdhip64', dirs: rocm / 'lib', required: get_option('hip'))
hip_runtime = declare_dependency(
  compile_args: ['-D__HIP_PLATFORM_AMD__'] + (rocm == '/usr' ? [] : ['-isystem', rocm / 'include']),
  dependencies: amdhip)
if not amdhip.found() or not cc.has_header('hip/hip_runtime_api.h', dependencies: hip_runtime,
                                           required: get_option('hip'))
  subdir_done()
endif

wanted = []
foreach entry : get_option('amd_architectures')
  if entry.to_lower() != 'native'
    wanted += entry.to_lower()
  else
    enumerator = find_program('rocm_agent_enumerator', dirs: rocm / 'bin', required: false)
    if enumerator.found() and not meson.is_cross_build()
      wanted += run_command(enumerator, check: false).stdout().split()
    endif
  endif
endforeach

# Strength reduction gives each address its own scalar registers, and runs out of them.
# A loop that is too long for the default limit on unrolling puts its array in memory.
hipcc_command = [hipcc, '--genco', '-O3', '-mllvm', '-disable-lsr', '-mllvm', '-pragma-unroll-threshold=32768',
                 kernel_includes]
on_amd = {'HIP_PLATFORM': 'amd'}
architectures = {'fma_amd': [], 'mfma': []}
flags = {'fma_amd': [], 'mfma': []}
complaint = 'amd_architectures names none'
foreach architecture : wanted
  # The enumerator calls the CPU gfx000.
  if architecture == 'gfx000' or architecture in architectures['fma_amd']
    continue
  endif
  own_flags = ['--offload-arch=' + architecture, architecture.contains('generic') ? '-mcode-object-version=6' : []]
  probe = run_command(hipcc_command, own_flags, no_kernels, env: on_amd, check: false)
  if probe.returncode() != 0
    complaint = probe.stderr()
    message(f'This hipcc cannot build for @architecture@')
    continue
  endif
  has_mfma = architecture.split(':')[0] in ['gfx90a', 'gfx942', 'gfx950', 'gfx9-4-generic']
  foreach family : has_mfma ? ['fma_amd', 'mfma'] : ['fma_amd']
    architectures += {family: architectures[family] + architecture}
    flags += {family: flags[family] + own_flags}
  endforeach
endforeach
if architectures['fma_amd'].length() == 0
  assert(not get_option('hip').enabled(), f'@hipcc_path@ can build no kernels: @complaint@')
  warning(f'The hip module is left out, as @hipcc_path@ can build no kernels: @complaint@')
  subdir_done()
endif
summary('AMD kernels', architectures['fma_amd'], list_sep: ', ')

images = []
listed = '-DIMAGES(F)='
foreach family, letters : {'fma_amd': ['s', 'd', 'c', 'z'], 'mfma': ['d', 'z']}
  foreach letter : architectures[family].length() > 0 ? letters : []
    listed += f'F(@family@,@letter@)'
    images += custom_target(
      output: f'@family@_@letter@.bin', input: ahead_of_time, depend_files: kernel_sources, env: on_amd,
      command: [hipcc_command, flags[family], '-DFAMILY=' + family, type_flags[letter], '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
endforeach
amd_images = declare_dependency(
  sources: custom_target(output: 'images.stamp.h', input: images, command: stamp),
  compile_args: ['-DIS_FOR_NVIDIA=0', listed, '-DIMAGE_DIRECTORY="@0@"'.format(meson.current_build_dir()),
                 '-DAMD_ARCHITECTURES="@0@"'.format(','.join(architectures['fma_amd'])),
                 '-DMFMA_ARCHITECTURES="@0@"'.format(','.join(architectures['mfma']))])

backends += {'hip': declare_dependency(sources: [adapter, files('architecture.c')], include_directories: '.',
                                       dependencies: [gpu, hip_runtime, amd_images])}
