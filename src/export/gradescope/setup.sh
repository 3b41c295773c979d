#!/bin/bash
# Gradescope runs this once, as root, when it builds the image.
set -eu
cd "${AUTOGRADER:-/autograder}"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends @PACKAGES@

chmod -R u+x source/labcheck source/bin
if [ -d source/lib ]; then chmod -R u+x source/lib; fi
# A labcheck that cannot run here fails the build, rather than the first student.
source/labcheck show source/assignment
