gpu = declare_dependency(
  link_whole: static_library('gpu', 'bounds.c', 'check.c', 'choice.c', 'context.c', 'launch.c',
                             'module.c', 'pipeline.c', 'plan.c', 'run.c', 'shelter.c', 'stager.c', 'staging.c',
                             dependencies: common, gnu_symbol_visibility: 'hidden',
                             build_by_default: false),
  include_directories: include_directories('.'),
  dependencies: common)

kernel_sources = files('../common/guard.h', 'kernels/catalogue.h')
foreach name : ['base', 'block', 'elementwise', 'invert', 'multiply', 'pivots', 'prelude', 'ptx',
                'scalar', 'solve', 'substitute', 'sweep', 'tile', 'update', 'variant']
  kernel_sources += files(f'kernels/@name@.cl')
endforeach
kernel_directories = [meson.current_source_dir(), meson.current_source_dir() / '../common']
ahead_of_time = files('kernels/ahead_of_time.cu')
ahead_of_time_sources = kernel_sources + files('kernels/instance.cuh')

# The compiler does not see what the assembler embeds, so a source that embeds files includes a
# stamp, which is written again whenever they change.
stamp = [find_program('touch'), '@OUTPUT@']
