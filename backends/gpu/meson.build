gpu_sources = files('bounds.c', 'entry.c', 'family.c', 'isolation.c', 'module.c', 'prepared.c',
                    'plans/check.c', 'plans/choice.c', 'plans/context.c', 'plans/factor_choice.c',
                    'plans/launch.c', 'plans/plan.c', 'plans/run.c',
                    'staging/overlap.c', 'staging/packing.c', 'staging/pipeline.c', 'staging/stager.c',
                    'staging/staging.c')
gpu = declare_dependency(
  link_whole: static_library('gpu', gpu_sources,
                             dependencies: common, gnu_symbol_visibility: 'hidden',
                             build_by_default: false),
  include_directories: include_directories('.'),
  dependencies: common)

# Each kernel's source includes the files that it needs.
kernel_files = ['amdgcn.cl', 'base.cl', 'block.cl', 'bundle.cl', 'catalogue.h', 'chain.cl', 'chunked_ring.cl',
                'chunked_slab.cl', 'common.cl', 'divisor.cl', 'elimination.cl', 'families.h',
                'fold.h', 'info.cl', 'mail.cl', 'operands.cl', 'piece_fma.cl', 'piece_mma.cl',
                'pivoting.cl', 'prelude.cl',
                'ptx.cl', 'quotient.cl', 'ring.cl', 'root.cl', 'scalar.cl', 'slab.cl',
                'slab_ring.cl', 'square.cl', 'substitution.cl', 'team.cl', 'tile.cl', 'tile_fma.cl', 'tile_mfma.cl',
                'tile_mma.cl', 'update_tile.cl', 'variant.cl']
instances = []
foreach line : fs.read('kernels/catalogue.h').split('\n')
  if line.startswith('    X(')
    row = line.substring(6).replace(' ', '').split(',')
    kernel_files += row[1] + '.cl' in kernel_files ? [] : row[1] + '.cl'
    instances += '''#if @2@
#define NAME @0@
namespace kernel_@0@ {
#include "variant.cl"
#include "@1@.cl"
}
#undef NAME
#endif'''.format(row[0], row[1], row[2])
  endif
endforeach

kernel_directories = [meson.current_source_dir() / 'kernels', meson.current_source_dir() / '../common']
kernel_includes = ['-I' + kernel_directories[0], '-I' + kernel_directories[1]]
kernel_sources = files('../common/guard.h')
listed = 'F(guard_h, "guard.h")'
foreach name : kernel_files
  kernel_sources += files('kernels' / name)
  listed += ' F(@0@, "@1@")'.format(name.underscorify(), name)
endforeach
configure_file(output: 'kernel_files.h', configuration: {'GPU_KERNEL_FILES(F)': listed})
ahead_of_time = configure_file(input: 'kernels/ahead_of_time.cu.in', output: 'ahead_of_time.cu',
                               configuration: {'INSTANCES': '\n'.join(instances)})

type_flags = {}
foreach letter, shape : types
  type_flags += {letter: ['-DREAL_BYTES=@0@'.format(shape[0]), '-DPARTS=@0@'.format(shape[1])]}
endforeach

# The arguments with which to ask a compiler whether it works, and knows a target.
no_kernels = ['-DFAMILY=fma_plain', type_flags['d'], '-o', meson.current_build_dir() / 'no_kernels.bin',
              configure_file(input: 'kernels/ahead_of_time.cu.in', output: 'no_kernels.cu',
                             configuration: {'INSTANCES': ''})]

# The compiler does not see what the assembler embeds, so a source that embeds files includes a
# stamp, which is written again whenever they change.
stamp = [find_program('touch'), '@OUTPUT@']
