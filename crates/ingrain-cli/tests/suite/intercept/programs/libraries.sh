# shellcheck shell=bash disable=SC2016
# Makes the libraries for loading.c, in tree/ and host/. usage: libraries.sh COMPILER AT
set -e
compiler=$1 source=$(dirname "$0")/library.c
make() { "$compiler" -shared -fPIC "$source" -o "$1" "-DNAME=$2" "-DNUMBER=$3" -Wl,--no-as-needed -Ltree/lib -Lhost "${@:4}"; }
mkdir -p tree/lib tree/chosen host/own

make tree/lib/libbase.so base 1
make tree/lib/libmiddle.so middle 10 -DNEEDS=base -lbase '-Wl,-rpath,$ORIGIN'
make tree/plugin.so plugin 100 -DNEEDS=middle -lmiddle '-Wl,-rpath,$ORIGIN/lib'
make tree/lib/liblate.so late 2

echo 'V1 { global: *; };' > versions
make tree/lib/libv.so.1.2 v 3 -Wl,-soname,libv.so.1,--version-script=versions
ln -s libv.so.1.2 tree/lib/libv.so.1
make tree/versioned.so versioned 30 -DNEEDS=v -l:libv.so.1 '-Wl,-rpath,$ORIGIN/lib'

make tree/lib/libfar.so far 4
make tree/absolute.so absolute 40 -DNEEDS=far -lfar "-Wl,--disable-new-dtags,-rpath,$2/lib"

make host/own/libhosts-own.so own 5
make host/libhost.so host 50 '-Wl,-rpath,$ORIGIN/own'
make host/libbeside.so beside 6
make tree/mixed.so mixed 60 -DNEEDS=beside -lbeside '-Wl,-rpath,$ORIGIN/../../host'

make tree/lib/libping.so ping 7
make tree/lib/libpong.so pong 70 -DNEEDS=ping -lping '-Wl,-rpath,$ORIGIN'
make tree/lib/libping.so ping 7 -DNEEDS=pong -lpong '-Wl,-rpath,$ORIGIN'

make tree/chosen/libchosen.so chosen 8
make tree/one.so number 11
make tree/two.so number 22
make tree/three.so number 33
echo 'no library' > tree/text.so
