install_headers('../include/triblas.h', '../include/triblas_cuda.h', '../include/triblas_hip.h',
                '../include/triblas_opencl.h')
install_man('../tools/triblas.1')

# Both package files find the install from their own place in it, so that it can be moved.
includedir = get_option('prefix') / get_option('includedir')
places = {'VERSION': meson.project_version(), 'KEEP_LINKED': keep_linked[0],
          'INCLUDEDIR_FROM_LIBDIR': run_command(relative_path, libdir, includedir, check: true).stdout().strip()}
configure_file(input: 'triblas.pc.in', output: 'triblas.pc', configuration: places,
               install_dir: get_option('libdir') / 'pkgconfig')
foreach name : ['triblasConfig.cmake', 'triblasConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: places, format: 'cmake@',
                 install_dir: get_option('libdir') / 'cmake/triblas')
endforeach
