# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, or names the command that would.

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")/../src" && pwd)

has() { command -v "$1" >/dev/null; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Usage: install_packages WHAT "DEBIAN PACKAGES" "FEDORA PACKAGES" "MACOS COMMAND"
install_packages() {
  local command
  if has apt-get; then
    command="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $2"
  elif has dnf; then
    command="dnf install -y $3"
  elif [[ $(uname) == Darwin ]]; then
    fail "$1 is missing. Install it, then run this again:" "  $4"
  else
    fail "$1 is missing. Install it with your package manager (Debian's packages are: $2), then run this again."
  fi
  echo "$1 is missing." >&2
  if [[ $(id -u) == 0 ]]; then
    sh -c "$command" >&2
  elif has sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    sudo sh -c "$command" >&2
  else
    fail "Installing it needs root. Run this, then try again:" "  sudo sh -c '$command'"
  fi
}

need_rust() {
  has cc || install_packages "A C compiler" "gcc libc6-dev" gcc "xcode-select --install"
  has cargo || PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
  if ! has cargo; then
    has curl || install_packages curl "curl ca-certificates" curl "brew install curl"
    echo "Rust is missing: installing it for this user with rustup." >&2
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2 ||
      fail "That failed. Install Rust from https://rustup.rs, then run this again."
  fi
}

# Whether this is a browser that starts, and that is as new as webforge needs.
is_usable_browser() {
  local oldest version
  oldest=$(sed -n 's/^pub const OLDEST_CHROMIUM.* \([0-9]*\);$/\1/p' "$sources/browser/version.rs")
  version=$("$1" --version 2>/dev/null </dev/null) && [[ $version =~ ([0-9]+)\. ]] && ((BASH_REMATCH[1] >= oldest))
}

# It looks where webforge does.
need_chromium() {
  local name cache install
  for name in chromium-headless-shell chrome-headless-shell headless_shell chromium chromium-browser \
    google-chrome-stable google-chrome chrome microsoft-edge /Applications/{Chromium,Google\ Chrome}.app/Contents/MacOS/*; do
    is_usable_browser "$name" && return
  done
  for cache in "${PLAYWRIGHT_BROWSERS_PATH:-}" {"${XDG_CACHE_HOME:-}",~/.cache,~/Library/Caches}/ms-playwright; do
    for install in "$cache"/chromium{,_headless_shell}-*; do
      [[ -e $install/INSTALLATION_COMPLETE ]] || continue
      for name in "$install"/*/{chrome-headless-shell,headless_shell,chrome,*.app/Contents/MacOS/*}; do
        is_usable_browser "$name" && return
      done
    done
  done
  # Ubuntu has no headless shell. Without these fonts, screenshots show boxes for CJK text and emoji.
  local browser=chromium-headless-shell
  grep -qsi '^ID.*ubuntu' /etc/os-release && browser=chromium-browser
  install_packages "A recent Chromium" "$browser fonts-liberation fonts-noto-cjk fonts-noto-color-emoji" \
    "chromium liberation-fonts google-noto-sans-cjk-fonts google-noto-emoji-color-fonts" \
    "brew install --cask google-chrome"
}

# It spells some switches otherwise than the headless shell, so a test needs both.
need_full_chromium() {
  has chromium || has chromium-browser || has google-chrome || [[ -d "/Applications/Google Chrome.app" ]] ||
    install_packages "Full Chromium" chromium chromium "brew install --cask google-chrome"
}

need_python() {
  has python3 || install_packages Python python3 python3 "brew install python"
}

# Usage: need_venv FOLDER PACKAGE...
need_venv() {
  local folder=$1
  shift
  need_python
  python3 -c 'import ensurepip' || install_packages "Python's venv" python3-venv python3 "brew install python"
  [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
}
