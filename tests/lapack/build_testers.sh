#!/usr/bin/env bash
# Builds Netlib's testers for orders up to 600, where Debian's stop at 132. Only the size of their
# arrays is changed. They replace those in a folder that `testers.py --gather` has filled.
set -euo pipefail

if (($# != 2)); then
  echo "Usage: $0 LAPACK_SOURCE_ARCHIVE GATHERED_FOLDER" >&2
  echo "It needs gfortran, and the archive from \`apt-get source --download-only lapack\`." >&2
  exit 2
fi
folder=$(realpath -e "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tar -xf "$1" -C "$work" --strip-components=1
cp "$folder"/lib{tmglib,lapack,blas}.so.3 "$work"
cd "$work"
sed -i 's/( NMAX = 132 )/( NMAX = 600 )/' TESTING/LIN/?chkaa.F TESTING/EIG/?chkee.F
cat >make.inc <<'END'
FC = gfortran
TMGLIB = $(TOPSRCDIR)/libtmglib.so.3
LAPACKLIB = $(TOPSRCDIR)/liblapack.so.3
BLASLIB = $(TOPSRCDIR)/libblas.so.3
END
make --silent --jobs "${JOBS:-$(nproc)}" -C TESTING/LIN xlintst{s,d,c,z}
make --silent --jobs "${JOBS:-$(nproc)}" -C TESTING/EIG xeigtst{s,d,c,z}
strip TESTING/LIN/xlintst? TESTING/EIG/xeigtst?
cp TESTING/LIN/xlintst? TESTING/EIG/xeigtst? "$folder"
