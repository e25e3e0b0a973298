#!/usr/bin/env bash
# Makes a Debian image with Python for buildah, where no registry of images can be reached.
# Usage, as root: scripts/make_base_image.sh IMAGE_NAME
set -euo pipefail
export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs

image=${1:?Give a name for the image, such as localhost/morelike-base}
container=$(buildah from scratch)
trap 'buildah rm "$container" >/dev/null' EXIT
root=$(buildah mount "$container")

debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$root"
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*

# Trust what this machine trusts, so that builds work behind a proxy with its own certificate.
certificates=/etc/ssl/certs/ca-certificates.crt
cp "$certificates" "$root$certificates"
buildah config --env PIP_CERT=$certificates --env SSL_CERT_FILE=$certificates \
    --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
buildah commit --quiet --format docker "$container" "$image"
