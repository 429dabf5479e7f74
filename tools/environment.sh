# Sourced by the scripts here. `prepare [EXTRA]` moves to the checkout and puts its .venv first on PATH.
prepare() {
  cd "$(dirname "${BASH_SOURCE[0]}")/.."
  local stamp=.venv/installed-${1:-plain}
  [[ -x .venv/bin/pip ]] || "${PYTHON:-python3}" -m venv .venv
  if [[ ! $stamp -nt setup.cfg ]]; then
    .venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}" >&2
    touch "$stamp"
  fi
  export PATH=$PWD/.venv/bin:$PATH
}
