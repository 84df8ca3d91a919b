#!/usr/bin/env bash
# Gives a GitHub job the `reach` that the files around this script make. docs/install.md has the rules.
#
#   install.sh download      takes a release's binary, or else sets the outputs `cache-key` and `cache-path`
#   install.sh build FOLDER  compiles into that `cache-path`, unless the cache has filled it
#   install.sh list-source   prints the sum of each file, which a release publishes as SOURCE
#
# It must run in bash 3.2, which macOS has, and in Git Bash.
set -euo pipefail

# The job's folder holds the pull request, whose `rust-toolchain.toml` could name any program as the compiler.
cd "$(dirname "$0")/.."

if command -v sha256sum > /dev/null; then
    sha256=(sha256sum)
else
    sha256=(shasum -a 256)
fi

ending=
if [ "${RUNNER_OS:-}" = Windows ]; then
    ending=.exe
fi

stop() {
    echo "::error title=reach::$1"
    exit 2
}

sum_of_input() {
    "${sha256[@]}" | cut -d ' ' -f 1
}

# On Windows a `*` stands before each name, and the list must be the same everywhere.
list_source() {
    find . -path ./.git -prune -o -path ./target -prune -o -type f -print0 |
        LC_ALL=C sort -z |
        xargs -0 "${sha256[@]}" |
        sed 's/ \*/  /'
}

# Prints nothing for a platform that releases leave out.
release_target() {
    case "$RUNNER_OS $RUNNER_ARCH" in
        "Linux X64") echo x86_64-unknown-linux-gnu ;;
        "Linux ARM64") echo aarch64-unknown-linux-gnu ;;
        "macOS X64") echo x86_64-apple-darwin ;;
        "macOS ARM64") echo aarch64-apple-darwin ;;
        "Windows X64") echo x86_64-pc-windows-msvc ;;
    esac
}

# Inside another composite action, `github.action_repository` can name that one. So it counts only if
# the runner unpacked these files under the same name.
is_own_repository() {
    [ -n "${ACTION_REPOSITORY:-}" ] && [[ $PWD == */_actions/"$ACTION_REPOSITORY"/* ]]
}

# Saves the release's file NAME in the scratch folder, and fails if it cannot.
fetch() {
    local name=$1
    local media_type
    if ! media_type=$(
        curl --disable --fail --silent --show-error --location --proto-redir =https \
            --retry 2 --connect-timeout 20 --max-time 300 \
            --output "$scratch/$name" --write-out '%{content_type}' "$release/$name"
    ); then
        return 1
    fi
    # A private server answers with its sign-in page.
    [[ $media_type != text/html* ]]
}

listed_sum() {
    awk -v name="$1" '$2 == name { print $1 }' "$scratch/SHA256SUMS"
}

runs_here() {
    "$1" --version > /dev/null 2>&1
}

use_folder() {
    "$1/reach$ending" --version
    echo "$1" >> "$GITHUB_PATH"
}

# Ends this step. A build is always safe, since it uses only the source that the workflow pinned.
leave_to_build() {
    echo "::notice title=reach::$1 reach will be built from source, unless that build is cached."
    # ImageOS tells apart hosted runners whose C libraries differ.
    echo "cache-key=reach-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-other}-$source_sum" >> "$GITHUB_OUTPUT"
    echo "cache-path=$RUNNER_TEMP/reach-built-$source_sum" >> "$GITHUB_OUTPUT"
    exit 0
}

download() {
    if command -v reach > /dev/null; then
        echo "Using $(command -v reach), which is already on the path."
        exit 0
    fi

    source_sum=$(list_source | sum_of_input)
    version=$(awk -F '"' '/^version = / { print $2; exit }' Cargo.toml)
    target=$(release_target)
    if [ -z "$target" ]; then
        leave_to_build "Releases have no binary for $RUNNER_OS on $RUNNER_ARCH."
    fi
    if ! is_own_repository; then
        leave_to_build "The action's repository is not known."
    fi

    # However this step ends, it leaves no file that was not checked.
    scratch=$RUNNER_TEMP/reach-unchecked
    trap 'rm -rf "$scratch"' EXIT
    mkdir -p "$scratch"

    release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
    if ! fetch SHA256SUMS; then
        leave_to_build "The release v$version could not be downloaded."
    fi

    # The commits after a release keep its version number, so only the files can tell them apart.
    released_source_sum=$(listed_sum SOURCE)
    if [ -z "$released_source_sum" ]; then
        stop "SHA256SUMS of v$version has no sum for SOURCE."
    fi
    if [ "$released_source_sum" != "$source_sum" ]; then
        leave_to_build "The action's files differ from those of the release v$version."
    fi

    binary=reach-$target$ending
    if ! fetch "$binary"; then
        leave_to_build "$binary of v$version could not be downloaded."
    fi

    expected_sum=$(listed_sum "$binary")
    actual_sum=$(sum_of_input < "$scratch/$binary")
    if [ -z "$expected_sum" ]; then
        stop "SHA256SUMS of v$version has no sum for $binary."
    fi
    if [ "$actual_sum" != "$expected_sum" ]; then
        stop "$binary of v$version does not match its sum in SHA256SUMS, so it was not run."
    fi

    # Alpine, for one, is Linux without glibc.
    chmod +x "$scratch/$binary"
    if ! runs_here "$scratch/$binary"; then
        leave_to_build "$binary does not run on this system."
    fi

    folder=$RUNNER_TEMP/reach-released
    mkdir -p "$folder"
    mv "$scratch/$binary" "$folder/reach$ending"
    use_folder "$folder"
}

build() {
    local folder=$1
    if ! runs_here "$folder/bin/reach$ending"; then
        if ! command -v cargo > /dev/null; then
            stop "Building reach needs Rust. Install it in an earlier step, or put reach on the path."
        fi
        cargo install --locked --force --no-default-features --path . \
            --root "$folder" --target-dir "$RUNNER_TEMP/reach-target"
    fi
    use_folder "$folder/bin"
}

case "${1:-}" in
    download) download ;;
    build) build "${2:?usage: install.sh build FOLDER}" ;;
    list-source) list_source ;;
    *) stop "usage: install.sh download | build FOLDER | list-source" ;;
esac
