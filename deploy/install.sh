#!/usr/bin/env bash
# Installs or upgrades Pitwatch on Debian. It can be run again at any time: settings and records are kept.
set -euo pipefail
umask 022

usage() {
  cat <<'END'
Usage: install.sh table [--enrolment FOLDER] [--prefix FOLDER]
       install.sh hub [--name HOST]... [--prefix FOLDER]

  --enrolment FOLDER  What `pitwatch enrol` made for this table.
  --name HOST         A name or address by which tables and browsers reach this hub. With it, the hub's
                      settings are made if there are none, and its certificate is made or renewed.
  --prefix FOLDER     Install under this folder, and leave the system's packages, users and services alone.

In a folder that wheels.sh made, it needs no package index.
END
}

say() { echo "$*" >&2; }
fail() { say "install.sh: $*"; exit 2; }

read_arguments() {
  role="" enrolment="" prefix="" names=()
  while (($#)); do
    case $1 in
      table | hub) role=$1 ;;
      -h | --help) usage; exit ;;
      --enrolment | --name | --prefix)
        [[ -n ${2:-} ]] || fail "$1 needs a value"
        case $1 in
          --enrolment) enrolment=$2 ;;
          --name) names+=("$2") ;;
          --prefix) prefix=$(realpath -m -- "$2") ;;
        esac
        shift ;;
      *) fail "unknown argument $1; see --help" ;;
    esac
    shift
  done
  here=$(dirname "$(realpath "$0")")
  opt=$prefix/opt/pitwatch etc=$prefix/etc/pitwatch records=$prefix/var/lib/pitwatch
}

check_arguments() {
  [[ $role ]] || fail "say whether this is a table or a hub; see --help"
  [[ $prefix || $EUID == 0 ]] || fail "run it as root"
  [[ $prefix =~ ^[[:alnum:]/._-]*$ ]] || fail "--prefix: use only letters, digits and / . _ -"
  [[ $role == hub || ${#names[@]} == 0 ]] || fail "--name is for a hub"
  [[ $enrolment ]] || return 0
  [[ $role == table ]] || fail "--enrolment is for a table"
  [[ -f $enrolment/table.toml ]] || fail "$enrolment has no table.toml; give the folder that pitwatch enrol made"
  local passwords=("$enrolment"/*.hub-password)
  [[ ! -f $etc/table.toml || -f $etc/${passwords[0]##*/} ]] ||
    fail "this device is another table's; move $etc/table.toml aside first"
}

prepare_system() {
  local package missing=() packages=(python3-venv)
  [[ $role == table ]] || packages+=(mosquitto openssl procps)
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  if ((${#missing[@]})); then
    say "Installing from Debian: ${missing[*]}"
    apt-get update -qq || true # with no network, apt may still have a local source
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
      fail "apt could not install ${missing[*]}; install that by other means, then run this again"
    # The package starts a broker with no logins. Ours is a service of its own.
    if [[ ${missing[*]} == *mosquitto* ]] && has_systemd; then systemctl disable --quiet --now mosquitto; fi
  fi
  id pitwatch &>/dev/null || useradd --system --user-group --home-dir "$records" --shell /usr/sbin/nologin pitwatch
  [[ $role == hub ]] || usermod --append --groups video,dialout pitwatch
}

find_wheel() {
  pip_options=(--quiet --disable-pip-version-check)
  local wheels=$here/wheels
  if [[ -d $wheels ]]; then
    pip_options+=(--no-index --find-links "$wheels")
  else
    [[ -f $here/../pyproject.toml ]] || fail "run it from Pitwatch's source, or from a folder that wheels.sh made"
    say "Building Pitwatch..."
    wheels=$scratch
    "$python" -m venv "$scratch/venv"
    "$scratch/venv/bin/pip" wheel "${pip_options[@]}" --no-deps --wheel-dir "$wheels" "$here/.." ||
      fail "the build failed; with no network, install from a folder that wheels.sh made"
  fi
  local found=("$wheels"/pitwatch-*.whl)
  [[ ${#found[@]} == 1 && -f ${found[0]} ]] || fail "$wheels must hold exactly one wheel of Pitwatch"
  wheel=${found[0]}
}

# Pitwatch's own list is for everything, so that `pip install .` can run the demo. A table takes less.
install_packages() {
  local pip=("$release/bin/pip" install "${pip_options[@]}" --only-binary :all: --constraint "$here/constraints.txt")
  local hub_only='alembic|argon2-cffi|iotcore|openpyxl|sqlalchemy|tzdata'
  if [[ $1 == hub ]]; then
    "${pip[@]}" "${wheel}[postgresql,notify]"
  else
    "${pip[@]}" --no-deps "$wheel" &&
      "$release/bin/python" -Ic 'from importlib.metadata import requires; print(*requires("pitwatch") or (), sep="\n")' |
      sed -E "/extra ==/d; /^($hub_only)[^a-z0-9-]/d" >"$scratch/needs" &&
      "${pip[@]}" --no-warn-conflicts --requirement "$scratch/needs"
  fi
}

# Each release has an environment of its own, so one that fails to install leaves the running one whole.
install_release() {
  local version digest part=table
  # A machine that has both roles runs them from one release.
  [[ $role == table && ! -e $prefix/etc/systemd/system/pitwatch-hub.service ]] || part=hub
  version=$(basename "$wheel" | cut -d- -f2)
  digest=$({ "$python" --version; echo "$part"; cat "$wheel" "$here/constraints.txt"; } | sha256sum | cut -c1-8)
  release=$opt/$version-$digest
  if [[ ! -e $release/complete ]]; then
    say "Installing Pitwatch $version..."
    "$python" -m venv --clear "$release"
    if ! install_packages "$part" || ! "$release/bin/pitwatch" --version >/dev/null; then
      rm -rf "$release"
      fail "it did not install, and nothing has changed. This is $(uname -m) with $("$python" --version)."
    fi
    [[ $prefix ]] || sync --file-system "$release"
    touch "$release/complete"
  fi
  [[ $(readlink "$opt/current") == "${release##*/}" ]] || switch_release
  mkdir -p "$prefix/usr/local/bin"
  ln -sfn "$opt/current/bin/pitwatch" "$prefix/usr/local/bin/pitwatch"
}

# The release before this one stays, since a service may still be running from it.
switch_release() {
  local old previous
  previous=$opt/$(readlink "$opt/current" || true)
  ln -sfn "${release##*/}" "$opt/next"
  mv -T "$opt/next" "$opt/current"
  for old in "$opt"/[0-9]*-*; do
    [[ $old == "$release" || $old == "$previous" ]] || rm -rf "$old"
  done
  changed=yes
}

# Copies a file to its place, with the prefix in its paths.
place() {
  sed -E "s#(/opt|/etc|/var/lib)/pitwatch#$prefix&#g" "$1" >"$scratch/file"
  cmp -s "$scratch/file" "$2" || { install -D -m 644 "$scratch/file" "$2"; changed=yes; }
}

make_folders() {
  mkdir -p "$prefix/etc" "$prefix/var/lib"
  install -d -m 700 "${owner[@]}" "$etc" "$records"
  [[ -e $etc/records ]] || ln -sfn "$records" "$etc/records"
  [[ $prefix ]] || chown -hR pitwatch: "$etc" "$records" # in case a command was run as root
}

# A device keeps the settings and the signing key that it has, and takes only the new logins.
take_enrolment() {
  local file target
  for file in "$enrolment"/* "$enrolment"/records/*.key; do
    target=$etc/${file#"$enrolment"/}
    if [[ -f $file && (! -e $target || $file == *-password || $file == *.pem) ]]; then
      install -m 600 "${owner[@]}" "$file" "$target"
    elif [[ -f $file ]] && ! cmp -s "$file" "$target"; then
      say "Kept this device's own ${target##*/}."
    fi
  done
  changed=yes
}

set_up_table() {
  units=(pitwatch-station)
  place "$here/table/70-pitwatch.rules" "$prefix/etc/udev/rules.d/70-pitwatch.rules"
  if has_systemd && udevadm control --reload; then
    udevadm trigger --settle --subsystem-match=video4linux --subsystem-match=tty
  fi
  [[ -z $enrolment ]] || take_enrolment
  if [[ ! -f $etc/table.toml ]]; then
    next="Enrol the table on the hub and run this again with --enrolment; or restore a backup."
  elif ! "$release/bin/python" -I -c "$IS_CALIBRATED" "$etc/table.toml"; then
    next="Calibrate the table: sudo -u pitwatch pitwatch calibrate $etc/table.toml"
  fi
}

set_up_hub() {
  local file
  units=(pitwatch-broker pitwatch-hub)
  install -d -m 700 "${owner[@]}" "$records-broker"
  for file in hub.toml mosquitto.conf mosquitto.acl set-up.sh; do place "$here/hub/$file" "$opt/hub/$file"; done
  chmod 755 "$opt/hub/set-up.sh"
  if ((${#names[@]})); then
    "${as_owner[@]}" "$opt/hub/set-up.sh" "$etc" "${names[@]}"
    changed=yes
  fi
  [[ -f $etc/hub.toml ]] || next="Run this again with --name, or restore a backup and start the services."
}

has_systemd() { [[ -z $prefix && -d /run/systemd/system ]]; }

start_services() {
  local unit
  for unit in "${units[@]}"; do
    place "$here/$role/$unit.service" "$prefix/etc/systemd/system/$unit.service"
  done
  if ! has_systemd; then
    say "No service was started, since systemd is not in charge here."
    return
  fi
  systemctl daemon-reload
  systemctl enable --quiet "${units[@]}"
  # By pattern, since a machine that has both roles runs them from one release.
  if ! { [[ -z $changed ]] || systemctl try-restart 'pitwatch-*.service'; } ||
    ! { [[ $next ]] || systemctl start "${units[@]}"; }; then
    fail "it is installed but did not start; see journalctl -u ${units[-1]}"
  fi
}

# Settings that cannot be read count as calibrated, so that the station starts and says what is wrong.
IS_CALIBRATED='
import pathlib, sys
from pitwatch.errors import InputError
from pitwatch.station.config import load_draft
try:
    sys.exit(not load_draft(pathlib.Path(sys.argv[1])).layout.exists())
except InputError:
    pass'

main() {
  read_arguments "$@"
  check_arguments
  changed="" next="" owner=() as_owner=() python=${PYTHON:-/usr/bin/python3}
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  if [[ -z $prefix ]]; then
    PATH=$PATH:/usr/sbin:/sbin
    prepare_system
    owner=(-o pitwatch -g pitwatch) as_owner=(runuser -u pitwatch --)
  fi
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "$python must be Python 3.11 or later"
  find_wheel
  install_release
  make_folders
  "set_up_$role"
  start_services
  say "$("$release/bin/pitwatch" --version) is installed.${next:+ $next}"
}

main "$@"
