#!/bin/sh
# Installs the tools that are missing, or names their packages where it cannot.
# usage: setup.sh NEEDED OPTIONAL, each a list of COMMAND:DEBIAN-PACKAGE[,PACKAGE...]
set -eu

# missing FIELD LIST prints the commands (1) or the packages (2) of what is not installed.
missing() {
  for tool in $2; do
    command -v "${tool%%:*}" >/dev/null && continue
    if [ "$1" = 1 ]; then printf ' %s' "${tool%%:*}"; else printf ' %s' "${tool#*:}" | tr , ' '; fi
  done
}

commands=$(missing 1 "$1 $2")
[ -n "$commands" ] || exit 0
echo "Missing:$commands"

if command -v apt-get >/dev/null; then
  packages=$(missing 2 "$1 $2")
  sudo=sudo
  [ "$(id -u)" != 0 ] || sudo=
  if [ -z "$sudo" ] || command -v sudo >/dev/null; then
    $sudo apt-get update || true # one unreachable source need not stop the rest
    # Newer releases give the RISC-V emulator a package of its own.
    if apt-cache show qemu-system-riscv 2>/dev/null | grep -q '^Package: qemu-system-riscv$'; then
      packages=$(echo "$packages" | sed 's/qemu-system-misc/qemu-system-riscv/')
    fi
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $packages ||
      true
  fi
  [ -n "$(missing 1 "$1 $2")" ] || exit 0
  echo "As root, run: apt-get install$(missing 2 "$1 $2")"
else
  cat <<'END'
Install them from these packages:
  macOS   brew install riscv64-elf-gcc riscv64-elf-gdb qemu python llvm flake8 mypy
  Fedora  dnf install gcc gcc-riscv64-linux-gnu qemu-system-riscv gdb python3 \
            clang-tools-extra python3-flake8 python3-mypy
  Arch    pacman -S gcc riscv64-elf-gcc riscv64-elf-gdb qemu-system-riscv python clang flake8 mypy
END
fi

needed=$(missing 1 "$1")
if [ -n "$needed" ]; then
  echo "Rouse cannot be built and booted without:$needed" >&2
  exit 1
fi
echo "Building and booting work without them."
