#!/bin/sh
# Prints the ten largest entries of a folder, in kilobytes. Replace it with what your skill needs to know.
set -eu

cd -- "${1:?Usage: gather.sh FOLDER}"
du -sk -- * | sort -rn | head -n 10
