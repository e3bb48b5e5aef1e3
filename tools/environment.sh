# Sourced by tools/run and tools/test: `prepare [EXTRAS]` installs the project into .venv/, once.
root=$(cd "$(dirname "$0")/.." && pwd)

prepare() {
    stamp="$root/.venv/installed$1"
    wanted=$(cat "$root/pyproject.toml" "$root/tools/pins.txt" | cksum)
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing into $root/.venv" >&2
        "${PYTHON:-python3}" -m venv "$root/.venv"
        "$root/.venv/bin/pip" install --quiet --no-compile --disable-pip-version-check \
            --constraint "$root/tools/pins.txt" --editable "$root$1" >&2
        echo "$wanted" > "$stamp"
    fi
    PATH="$root/.venv/bin:$PATH"
}
