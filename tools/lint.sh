#!/usr/bin/env bash
# The checks of `./dev lint`. All that are named run, so that one run shows every complaint.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

readonly ALL_CHECKS=(format layers shell python tidy)
readonly RUFF_VERSION=0.16

# files PATHSPEC...: the project's files, committed or not, separated by NULs.
files() {
  git ls-files -z --cached --others --exclude-standard -- "$@" |
    while IFS= read -r -d '' file; do [[ ! -f $file ]] || printf '%s\0' "$file"; done
}

check_format() { files '*.[ch]' '*.[ch]pp' '*.cl' | xargs -0 clang-format-22 --dry-run --Werror; }

check_tidy() {
  files '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet --extra-arg=-fno-caret-diagnostics
}

check_shell() { files dev .ci/run '*.sh' | xargs -0 shellcheck --external-sources; }

# forbid_includes FOLDERS PATHSPEC...: none of these files includes a header from FOLDERS, a regular expression.
forbid_includes() {
  git --no-pager grep --untracked -nE "^\s*#\s*include\s*[<\"](\.\./)*($1)/" -- "${@:2}"
  (($? == 1)) || {
    echo "Includes point one way: ${*:2} must not include $1" >&2
    return 1
  }
}

check_layers() {
  local status=0
  forbid_includes 'llvm|llvm-c|clang|clang-c' ':!compiler' ':!tests/compiler' || status=1
  forbid_includes 'compiler|runtime|icd|oracle|cli|conformance' support || status=1
  forbid_includes 'runtime|icd|oracle|cli|conformance' compiler || status=1
  forbid_includes 'icd|oracle|cli|conformance' runtime || status=1
  forbid_includes 'compiler|runtime/(profile|exec|core|check|schedule|watch|startup)' runtime/object runtime/storage ||
    status=1
  forbid_includes 'runtime/(core|check|schedule|watch|startup)' runtime/profile runtime/exec || status=1
  forbid_includes 'runtime/(check|schedule|watch|startup)' runtime/core || status=1
  forbid_includes 'oracle|cli' icd || status=1
  forbid_includes 'cli' oracle || status=1
  forbid_includes 'compiler|runtime/(profile|core|check|schedule|watch|startup)' oracle/{trace,record,replay} || status=1
  forbid_includes 'support|compiler|runtime|icd|oracle|cli' conformance examples bench || status=1
  files '*.[ch]' '*.[ch]pp' '*.cl' | xargs -0 /usr/bin/python3 tools/layers.py || status=1
  return $status
}

# Debian 12 has no ruff, so it comes from conda-forge.
find_ruff() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/refcl-dev/ruff-$RUFF_VERSION
  if [[ $(ruff --version 2>/dev/null) == "ruff $RUFF_VERSION."* ]]; then
    echo ruff
    return
  fi
  if [[ ! -x $prefix/bin/ruff ]]; then
    command -v micromamba >/dev/null || {
      echo "Put ruff $RUFF_VERSION on PATH, or install micromamba, which then fetches it from conda-forge." >&2
      return 1
    }
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "ruff=$RUFF_VERSION" >&2 || return
  fi
  echo "$prefix/bin/ruff"
}

check_python() {
  local ruff status=0
  ruff=$(find_ruff) || return
  "$ruff" check --quiet || status=1
  "$ruff" format --quiet --diff || status=1
  files '*.py' ':!tests' | xargs -0 --no-run-if-empty /usr/bin/python3 -m mypy || status=1
  return $status
}

(($#)) || set -- "${ALL_CHECKS[@]}"
for check in "$@"; do
  [[ " ${ALL_CHECKS[*]} " == *" $check "* ]] || {
    echo "lint: '$check' is not one of: ${ALL_CHECKS[*]}" >&2
    exit 2
  }
done

failed=()
for check in "$@"; do
  echo "lint: $check"
  "check_$check" || failed+=("$check")
done
((${#failed[@]} == 0)) || {
  echo "lint: failed: ${failed[*]}" >&2
  exit 1
}
echo "lint: clean"
