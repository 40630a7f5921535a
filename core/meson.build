core_sources = files('blas.c', 'cost.c', 'handle.c', 'host.c', 'lapack.c', 'linker.c', 'loader.c',
                     'log.c', 'native.c', 'numerics.c', 'prepared.c', 'router.c', 'settings.c',
                     'symbols.c')
core_arguments = ['-DTB_VERSION="@0@"'.format(meson.project_version())]
