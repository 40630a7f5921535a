# shellcheck shell=bash
# What the scripts share. They source this from the root of the checkout.

# shellcheck disable=SC2034
BUILD_PACKAGES=(build-essential meson ninja-build pkg-config libopenblas-dev ocl-icd-opencl-dev)

# Installs those of the packages that are missing and that this release of Debian or Ubuntu has.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Carrying on without installing: $*"
        return
    fi
    local package missing=() available=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing missing packages: ${missing[*]}"
    # One broken source of packages fails the update, but leaves the others usable.
    "${as_root[@]}" apt-get update -qq || true
    for package in "${missing[@]}"; do
        if [[ -n $(apt-cache madison "$package") ]]; then
            available+=("$package")
        else
            echo "This release has no $package, so whatever needs it is skipped."
        fi
    done
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${available[@]}" >/dev/null
}

# configure DIRECTORY [MESON OPTION]...
# With WERROR=true, as in CI, a compiler warning is an error.
configure() {
    echo "Building in $1"
    local again=()
    # Configuring again finds the compilers and libraries that were installed since.
    [[ -f $1/build.ninja ]] && again=(--reconfigure)
    meson setup "${again[@]}" "$@" -Dwerror="${WERROR:-false}" | sed -n '/ERROR/p; /Modules *:/p'
}

# compile DIRECTORY [TARGET]...
compile() {
    ninja -C "$@" | sed -n '/^FAILED/,$p; /warning:/p'
}

# build DIRECTORY [MESON OPTION]...
build() {
    configure "$@"
    compile "$1"
}

# Each image of the GPU kernels takes many seconds. So `build` gets only those for a GPU that is
# here, and those that the simulated drivers load.
build_for_this_machine() {
    local images=(-Dnvidia_architectures=native '-Damd_architectures=gfx90a,native')
    [[ -e /dev/nvidiactl ]] || images+=('-Dnvidia_families=fma_nvidia,sm90')
    build build "${images[@]}"
}

# A Python environment with PyPI's SciPy, which brings its own BLAS, and the Python linters.
make_venv() {
    local packages=(scipy==1.16.2 threadpoolctl pytest hypothesis ruff==0.14.0 mypy==1.18.2)
    [[ -f build-venv/complete && $(<build-venv/complete) == "${packages[*]}" ]] && return
    echo "Installing PyPI's SciPy, ruff and mypy in build-venv"
    /usr/bin/python3 -m venv build-venv
    build-venv/bin/pip install --quiet "${packages[@]}"
    echo "${packages[*]}" >build-venv/complete
}
