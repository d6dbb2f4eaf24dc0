# Sourced by the other scripts. `use_environment EXTRAS` installs the checkout into .venv, unless
# that has been done since pyproject.toml last changed, and puts it first on PATH.
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

use_environment() {
    environment=${EVAL_METRICS_VENV:-$root/.venv}
    installed=$environment/pyproject-$1.toml
    if ! cmp -s "$root/pyproject.toml" "$installed"; then
        echo "Installing eval-metrics into $environment" >&2
        [ -x "$environment/bin/pip" ] || "${PYTHON:-python3}" -m venv "$environment"
        "$environment/bin/pip" install --quiet --disable-pip-version-check \
            --editable "$root${1:+[$1]}" >&2
        cp "$root/pyproject.toml" "$installed"
    fi
    PATH=$environment/bin:$PATH
}
