core_sources = files('blas.c', 'cost.c', 'handle.c', 'host.c', 'lapack.c', 'loader.c', 'log.c',
                     'native.c', 'numerics.c', 'prepared.c', 'router.c', 'settings.c', 'symbols.c')
# Vectorised copies of a description that was just written stall on the stores.
core_arguments = ['-fno-tree-vectorize', '-DTB_VERSION="@0@"'.format(meson.project_version())]
