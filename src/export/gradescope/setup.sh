#!/bin/bash
# Gradescope runs this once, as root, when it builds the image.
set -eu
cd "${AUTOGRADER:-/autograder}"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends @PACKAGES@
# As new as the author's. labcheck uses them for the programs that need them.
for package in @NEWER@; do
    apt-get install -y --no-install-recommends "$package" ||
        echo "warning: cannot install $package; a program that needs it is left for review" >&2
done

chmod -R u+x source/labcheck source/bin
if [ -d source/lib ]; then chmod -R u+x source/lib; fi
# A labcheck that cannot run here fails the build, rather than the first student.
source/labcheck show source/assignment
