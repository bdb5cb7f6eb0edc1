#!/bin/bash
# Installs what the full tests need on Debian 12, and does nothing for what is already there.
# Each script in install.d/ is sourced at the end, and may use $tools, apt_install and pip_install.
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
tools=${XDG_CACHE_HOME:-$HOME/.cache}/tercet
mkdir -p "$tools"
exec 9>"$tools/install.lock"
flock 9

apt_get() {
  local sudo=
  [ "$EUID" = 0 ] || sudo=sudo
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@" 9>&-
}

apt_install() {
  [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" = $# ] && return
  apt_get update
  apt_get install -y --no-upgrade --no-install-recommends "$@"
}

# pip_install NAME REQUIREMENT...: makes the Python environment $tools/NAME.
pip_install() {
  local folder=$tools/$1
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "$*" ] && return
  /usr/bin/python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet "$@"
  echo "$*" >"$folder/.installed"
}

# Debian 12 has no Bitcoin node. Debian 13's is unpacked with its own libc, which leaves the system as it is.
unpack_knots() {
  [ -d "$tools/knots" ] && return
  local work=$tools/knots.partial mirror suite package
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,cache/archives/partial,none}
  touch "$work/status"
  apt_get update
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  for suite in trixie trixie-backports; do
    echo "deb [target=Packages] $mirror $suite main"
  done >"$work/sources.list"
  local apart=(
    -qq -o "APT::Sandbox::User=$(id -un)" -o "Dir::Cache=$work/cache"
    -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/none"
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status"
  )
  apt-get "${apart[@]}" update
  apt-get "${apart[@]}" install -y --download-only --no-install-recommends bitcoin-knots
  for package in "$work"/cache/archives/{bitcoin-knots,lib,zlib}*.deb; do
    dpkg-deb -x "$package" "$work/root"
  done
  mv "$work/root" "$tools/knots"
  rm -rf "$work"
}

apt_install debian-archive-keyring python3-venv
unpack_knots
pip_install electrumx e-x==1.20.0 plyvel==1.5.1
apt_install postgresql-15 chromium chromium-headless-shell firefox-esr poppler-utils zbar-tools electrum

shopt -s nullglob
for script in "$here"/install.d/*.sh; do
  source "$script"
done
