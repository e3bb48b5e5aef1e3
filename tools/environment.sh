# Sourced by tools/run and tools/test: `prepare [EXTRAS]` installs the project into .venv/, once.
root=$(cd "$(dirname "$0")/.." && pwd)

create() {
    python=${PYTHON:-python3}
    supported='import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))'
    if ! "$python" -c "$supported" 2>/dev/null; then
        echo "$python is not Python 3.11, 3.12 or 3.13; set PYTHON to one that is" >&2
        exit 1
    fi
    "$python" -m venv "$root/.venv"
}

prepare() {
    stamp="$root/.venv/installed$1"
    wanted=$(cat "$root/pyproject.toml" "$root/tools/pins.txt" | cksum)
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        # Making it again with another interpreter would mix two Pythons in one folder.
        [ -x "$root/.venv/bin/pip" ] || create
        echo "Installing into $root/.venv" >&2
        "$root/.venv/bin/pip" install --quiet --no-compile --disable-pip-version-check \
            --constraint "$root/tools/pins.txt" --editable "$root$1" >&2
        echo "$wanted" > "$stamp"
    fi
    PATH="$root/.venv/bin:$PATH"
}
