#!/usr/bin/env bash
# files.sh install|uninstall DESTDIR PREFIX PROGRAMS [commands|window]: places or removes every installed file, or one
# package's. The window's are placed only if it has been built.
#
# Both actions go through the same list, so they cannot disagree.
set -euo pipefail

action=$1 destdir=$2 prefix=${3%/} programs=$4 part=${5:-all}
here=$(dirname "$0")
share=$prefix/share

# The firewalls and systemd look only in certain places, which depend on the kind of prefix.
case $prefix in
  /usr) etc=/etc units=/usr/lib firewalld=/usr/lib zsh=vendor-completions ;;
  /usr/local) etc=/etc units=$prefix/lib firewalld=/etc zsh=site-functions ;;
  *) etc=$prefix/etc units=$share firewalld=$prefix/etc zsh=site-functions ;;
esac

scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT

# file MODE PATH COMMAND...: a file that holds what COMMAND prints.
file() {
  local mode=$1 path=$destdir$2
  shift 2
  if [[ $action == uninstall ]]; then
    rm -f "$path"
  else
    "$@" >"$scratch"
    install -D -m "$mode" "$scratch" "$path"
  fi
}

# link PATH TARGET
link() {
  rm -f "$destdir$1"
  [[ $action == uninstall ]] || ln -s "$2" "$destdir$1"
}

stripped() { strip --remove-section=.comment --remove-section=.note -o "$scratch" "$1"; }

# The files here name their programs under /usr.
relocated() {
  local text
  text=$(<"$here/$1")
  printf '%s\n' "${text//\/usr\//"$prefix/"}"
}

if [[ $part != commands && ($action == uninstall || -e $programs/nearby) ]]; then
  id=app.nearby.Nearby
  file 755 "$prefix/bin/nearby" stripped "$programs/nearby"
  file 644 "$share/man/man1/nearby.1" cat "$here/../../man/nearby.1"
  file 644 "$share/applications/$id.desktop" relocated $id.desktop
  file 644 "$share/metainfo/$id.metainfo.xml" cat "$here/$id.metainfo.xml"
  file 644 "$share/icons/hicolor/scalable/apps/$id.svg" cat "$here/$id.svg"
  file 644 "$share/icons/hicolor/symbolic/apps/$id-symbolic.svg" cat "$here/$id-symbolic.svg"
  # A desktop believes a cache of icons that is no older than its folder.
  [[ ! -d $destdir$share/icons/hicolor ]] || touch "$destdir$share/icons/hicolor"
fi
[[ $part != window ]] || exit 0

for command in nearsend nearchat; do file 755 "$prefix/bin/$command" stripped "$programs/$command"; done
# nearsend goes by the name under which it is run.
for command in nearrecv nearget nearpeer; do link "$prefix/bin/$command" nearsend; done
for command in nearsend nearrecv nearget nearpeer nearchat; do
  file 644 "$share/bash-completion/completions/$command" "$programs/$command" --completions bash
  file 644 "$share/zsh/$zsh/_$command" "$programs/$command" --completions zsh
  file 644 "$share/fish/vendor_completions.d/$command.fish" "$programs/$command" --completions fish
done
for page in "$here"/../../man/*.[1-8]; do
  [[ $page == */nearby.1 ]] || file 644 "$share/man/man${page##*.}/${page##*/}" cat "$page"
done
for unit in nearrecv nearshare; do
  file 644 "$units/systemd/user/$unit.service" relocated $unit.service
done
for version in 5 6; do
  file 644 "$share/knotifications$version/nearby.notifyrc" cat "$here/nearby.notifyrc"
done
file 644 "$etc/ufw/applications.d/nearby" cat "$here/ufw-profile.ini"
for service in "$here"/firewalld/*.xml; do
  file 644 "$firewalld/firewalld/services/${service##*/}" cat "$service"
done
for script in send-chosen send-window; do
  file 755 "$prefix/libexec/nearby/$script" relocated $script.sh
done
file 644 "$share/applications/nearby.desktop" relocated nearby.desktop
file 644 "$share/nautilus-python/extensions/nearby.py" relocated nautilus-menu.py
file 644 "$share/Thunar/sendto/nearby.desktop" relocated thunar-send-to.desktop
# Dolphin runs an entry that root does not own only if it is executable.
[[ $prefix == /usr ]] && menu_mode=644 || menu_mode=755
file "$menu_mode" "$share/kio/servicemenus/nearby.desktop" relocated dolphin-menu.desktop

[[ $action == install ]] || rmdir "$destdir$prefix/libexec/nearby" 2>/dev/null || true
