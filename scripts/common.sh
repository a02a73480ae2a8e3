# Shared by the project's shell scripts, which source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${BARETENSOR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/baretensor}
python_env=${BARETENSOR_PYTHON_ENV:-$cache/python}
cbindgen_version=0.29.4

# Cargo would warn that it cannot reach the job server of a calling make.
unset MAKEFLAGS MFLAGS

have() { command -v "$1" >/dev/null; }

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# Prints the calling script's opening comment, and exits.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

# Sets `work` to a new folder that is removed on exit.
make_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
}

# Holds a lock on the file until `unlock` or exit, so that `make -j` is safe.
lock() {
  mkdir -p "$(dirname "$1")"
  exec 8>"$1"
  if have flock; then flock 8; fi
}

unlock() { exec 8>&-; }

# run_all TITLE [--silent] FUNCTION...: runs each as a test, and shows the output of those that fail.
# With --silent, printing anything is a failure too.
run_all() {
  local title=$1 must_be_silent='' failed=0 name status
  shift
  [[ $1 != --silent ]] || { must_be_silent=yes && shift; }
  for name in "$@"; do
    # A subshell that is tested by `if` or `||` would ignore errexit.
    set +e
    (set -e; "$name") >"$work/output" 2>&1
    status=$?
    set -e
    if ((status != 0)) || [[ $must_be_silent && -s $work/output ]]; then
      echo "FAILED: $title: ${name//_/ }"
      tail -n 40 "$work/output" | sed 's/^/    /'
      failed=$((failed + 1))
    fi
  done
  echo "$title: $(($# - failed)) passed, $failed failed"
  ((failed == 0))
}

# snapshot FOLDER: makes a git repository of the working tree there, so that uncommitted changes are tested too.
snapshot() {
  git init --quiet --initial-branch=main "$1"
  git -C "$1" --work-tree="$root" add --all
  git -C "$1" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message snapshot
}

# fails_with TEXT COMMAND...: the command must fail and print the text. Its output is left in ./log.
fails_with() {
  if "${@:2}" >log 2>&1; then fail "${*:2} succeeded"; fi
  cat log
  tr -s ' \n' ' ' <log | grep -F "$1"
}

drop_rust_from_the_path() {
  local folder kept=''
  while read -r -d : folder; do
    [[ -e $folder/cargo || -e $folder/rustc ]] || kept+=${kept:+:}$folder
  done <<<"$PATH:"
  PATH=$kept
  if have cargo || have rustc; then fail "Rust is still on the PATH"; fi
}
