instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  # Half vectors are only for solves with a few columns.
  instruction_sets += {'avx2': ['-mavx2', '-mfma'],
                       'avx2_half': ['-mavx2', '-mfma', '-DVECTOR_BYTES=16', '-DONLY_SOLVES', '-Wno-unused-function'],
                       'avx512': ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mfma']}
endif

cpu_kernels = []
foreach isa, flags : instruction_sets
  foreach letter, shape : types
    name = 'cpu_@0@_@1@'.format(isa, letter)
    defines = [f'-DTABLE=@name@', '-DREAL_BYTES=@0@'.format(shape[0]), '-DPARTS=@0@'.format(shape[1])]
    cpu_kernels += static_library(name, 'kernels/all.c', c_args: ['-ffp-contract=fast'] + flags + defines,
                                  dependencies: common, gnu_symbol_visibility: 'hidden')
  endforeach
endforeach

backends += {'cpu': declare_dependency(sources: files('fetch.c', 'module.c', 'parallel.c', 'relay.c', 'schedule.c', 'serial.c', 'sweep.c',
                                                      'sweep_steps.c', 'tiers.c'),
                                       compile_args: quick_copies, link_with: cpu_kernels, dependencies: common)}
