# The programs that try every size on the cpu backend.
