tool_sources = files('main.c', 'backends.c', 'check.c', 'hardware.c', 'info.c', 'program.c', 'run.c',
                     'summary.c')

bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
relative_path = ['realpath', '-m', '-s', '--relative-to']
relative = run_command(relative_path, bindir, libdir, check: true)
tool_arguments = core_arguments + '-DLIBDIR_FROM_BINDIR="@0@"'.format(relative.stdout().strip())
