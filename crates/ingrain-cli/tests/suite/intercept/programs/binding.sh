# shellcheck shell=bash disable=SC2016
# Makes the libraries for binding.c, in tree/ and host/. usage: binding.sh AT COMPILER...
set -e
here=$(dirname "$0")
compiler=("${@:2}")
make() { "${compiler[@]}" -shared -fPIC "$here/$1" -o "$2" -Wl,--no-as-needed,-z,lazy -Ltree -Lhost "${@:3}"; }
mkdir -p tree host
printf a > tree/a

make deep.c tree/deep.so "-DAT=\"$1\""
cp tree/deep.so host/libdeep.so
make deep.c host/unbound.so "-DAT=\"$1\"" -DUNBOUND

make library.c tree/libinner.so -DNAME=inner -DNUMBER=1 -Wl,-soname,libinner.so
make library.c host/libmiddle.so -DNAME=middle -DNUMBER=10 -DNEEDS=inner -linner "-Wl,-rpath,$1"
make library.c host/outer.so -DNAME=outer -DNUMBER=100 -DNEEDS=middle -lmiddle '-Wl,-rpath,$ORIGIN'
