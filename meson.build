project('triblas', 'c', version: '0.1.0', meson_version: '>=0.61',
        default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'])

fs = import('fs')
cc = meson.get_compiler('c')
# An xerbla may throw or longjmp through our frames, so they keep their unwind tables.
# The kernels are vectorised by hand, and vector copies of a fresh description stall on its stores.
# A large frame touches each of its pages, so that it cannot jump over a small stack's guard page.
# A primitive without a kernel, or an operation that is defined only in part, is an error.
add_project_arguments('-D_GNU_SOURCE', '-fasynchronous-unwind-tables', '-fno-math-errno', '-fno-tree-vectorize',
                      '-fstack-clash-protection',
                      '-Werror=switch', '-Werror=missing-field-initializers', language: 'c')
includes = include_directories('include')
system = [dependency('threads'), cc.find_library('dl'), cc.find_library('m')]
# Threads and caches outlive a dlclose, so the code must too.
stay_loaded = ['-Wl,-z,nodelete']
types = {'s': [4, 1], 'd': [8, 1], 'c': [4, 2], 'z': [8, 2]}

subdir('backends')
subdir('core')

# The library and its modules are built side by side, as they are installed.
# A wheel cannot hold symbolic links, so there the library has only its soname.
is_wheel = get_option('wheel')
libtriblas = shared_library('triblas', core_sources, c_args: core_arguments,
                            dependencies: process,
                            gnu_symbol_visibility: 'hidden', link_args: stay_loaded,
                            version: is_wheel ? '0' : meson.project_version(), install: true)
# The modules are libraries to Meson, since meson-python takes a shared_module for an extension.
modules = {}
foreach name, parts : backends
  modules += {name: shared_library('triblas-' + name, dependencies: parts,
                                   gnu_symbol_visibility: 'hidden',
                                   link_args: stay_loaded + '-Wl,--no-undefined', install: true)}
endforeach
shared_library('triblas_python', 'python/bridge.c', include_directories: includes, link_with: libtriblas,
               gnu_symbol_visibility: 'hidden', override_options: 'b_lundef=false', install: is_wheel,
               install_rpath: '$ORIGIN')

subdir('bench')
subdir('tools')
command = executable('triblas', tool_sources, c_args: tool_arguments, dependencies: bench,
                     install: true, install_dir: get_option(is_wheel ? 'libdir' : 'bindir'))

# --as-needed would drop triblas from a program that reaches it only through LAPACK, and drop the
# BLAS from one that calls only our routines. So this stays in force for both.
keep_linked = ['-Wl,--no-as-needed']
triblas_dep = declare_dependency(link_with: libtriblas, include_directories: includes,
                                 link_args: keep_linked)
meson.override_dependency('triblas', triblas_dep)
subdir(is_wheel ? 'python' : 'packaging')

if get_option('tests') and not meson.is_subproject()
  subdir('examples')
  subdir('tests')
endif

summary({'Modules': modules.keys()}, list_sep: ', ')
