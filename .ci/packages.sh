# Installs whichever of the Debian packages named are missing, saying so first.
installed_something=
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian: make sure that you have the equivalents of:" "$@" >&2
        return
    fi
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root=
    [ "$(id -u)" -eq 0 ] || as_root=sudo
    echo "Installing${as_root:+ with sudo}:$missing" >&2
    $as_root apt-get update -qq >&2
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >&2
    installed_something=yes
}
