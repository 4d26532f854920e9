#!/usr/bin/env bash
# try_deb.sh DEB: installs the package into a bare Debian 12, uses it there as an ordinary user, and removes it.
# Needs root, debootstrap and a Debian mirror.
set -euo pipefail

deb=${1:?usage: tools/try_deb.sh build/packages/refcl_VERSION_amd64.deb}
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# The command finds its driver through /proc, which is mounted only for as long as each step lasts.
inside() {
  unshare --mount --pid --fork --mount-proc="$root/proc" chroot "$root" \
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@"
}
as_user() { inside runuser --login user --command "mkdir -p 'a folder' && cd 'a folder' && $1"; }
files() { (cd "$root" && find etc usr -ipath '*refcl*'); }

debootstrap --variant=minbase bookworm "$root" >/dev/null
inside useradd --create-home user
cp "$deb" "$root/tmp/refcl.deb"
inside apt-get install --quiet=2 --no-install-recommends /tmp/refcl.deb clinfo >/dev/null

as_user 'clinfo >clinfo.txt && grep "Platform Name.*refcl" clinfo.txt'
as_user 'refcl-demo'
as_user 'refcl check --strict -- refcl-demo'
as_user 'refcl conform >conform.txt || { cat conform.txt; false; }'

inside apt-get remove --quiet=2 refcl >/dev/null
[[ -z $(files) && -z $(as_user 'clinfo --list') ]] || {
  echo "try_deb.sh: removing the package has left: $(files)" >&2
  exit 1
}
echo "try_deb.sh: the package installs, works and is removed cleanly"
