# Nothing here goes to platlib, which would tie the wheel to one version of Python.
python = import('python').find_installation()
install_subdir('triblas', install_dir: python.get_install_dir(pure: true),
               exclude_directories: ['__pycache__', '_arrays/__pycache__'])
