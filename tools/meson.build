tool_sources = files('main.c', 'stubs.c')

bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
relative = run_command('realpath', '-m', '-s', '--relative-to', bindir, libdir, check: true)
tool_arguments = core_arguments + '-DLIBDIR_FROM_BINDIR="@0@"'.format(relative.stdout().strip())
