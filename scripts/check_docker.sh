#!/usr/bin/env bash
# Builds the Dockerfile with buildah, which needs no Docker engine, and searches through the image.
# Usage, as root: scripts/check_docker.sh standard|semantic [options for `buildah build`]
set -euo pipefail
cd "$(dirname "$0")/.."
export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs
export MORELIKE_PORT=${MORELIKE_PORT:-8766} MORELIKE_TOKEN=$RANDOM$RANDOM$RANDOM

target=${1:?Name a target: standard or semantic}
base=localhost/morelike-base
image=localhost/morelike-$target
buildah inspect --type image $base >/dev/null 2>&1 || scripts/make_base_image.sh $base
buildah build --format docker --pull-never --build-arg BASE_IMAGE=$base \
    --target "$target" --tag "$image" "${@:2}" .

scratch=$(mktemp -d)
container=$(buildah from --pull-never "$image")
trap 'buildah rm "$container" >/dev/null; rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
mkdir "$scratch/photos"
cp sample_images/birds_reptiles_insects/*.jpg "$scratch/photos"

# `buildah run` heeds neither the entry point nor the health check, so they are read from the image.
configured() {
    buildah inspect --type image "$image" | python3 -c "
import json, shlex, sys
config = json.load(sys.stdin)['Docker']['config']
print(shlex.join($1))"
}
serve=$(configured "config['Entrypoint'] + config['Cmd']")
health=$(configured "config['Healthcheck']['Test'][1:]")

# Like Docker, start each volume as a copy of the image's folder.
root=$(buildah mount "$container")
run="buildah run"
for volume in $(configured "config['Volumes']"); do
    cp -a "$root$volume" "$scratch"
    run+=" --volume $scratch$volume:$volume"
done
for variable in MORELIKE_PORT MORELIKE_TOKEN "${!HF_HUB_@}"; do
    run+=" --env $variable=${!variable@Q}"
done

try() {
    python3 scripts/try_server.py --meanwhile "$run $container $health" "${@:2}" \
        -- bash -c "exec $run $1 $container $serve"
}
own_photos="--user 23456:34567 --volume $scratch/photos:/photos:ro"

user=$(eval "$run $container id -u")
test "$user" != 0
if eval "$run $container $health" 2>/dev/null; then
    echo "The health check passes with no server." >&2
    exit 1
fi
if [ "$target" = standard ]; then
    try ""
    try "$own_photos"
    test -z "$(find "$scratch/models" -type f)"
    own_photos+=" --env MORELIKE_MODEL=google/siglip2-base-patch16-224"
fi
try "$own_photos" --phrase "a butterfly"
test -n "$(find "$scratch/models" -name model.safetensors)"
try "$own_photos --env HF_HUB_OFFLINE=1" --phrase "a caterpillar"
test -n "$(find "$scratch/data" -user 23456 -name '*.bin')"
echo "The $target image works."
