# Each released function, keyword and variable of the CMake package. Lines are only ever added.
cmake_minimum_required(VERSION 3.21)
project(names C)
find_package(ingrain 0.1 REQUIRED)
foreach(name early late)
  add_custom_target(make_${name} COMMAND ${CMAKE_COMMAND} -E touch ${name}.made)
endforeach()

file(WRITE library.c "int library;\n")
add_library(library STATIC library.c)
ingrain_embed(library NAME pictures FILES logo=file DEPENDS make_early OPTIONS --sized PUBLIC)
ingrain_pack(library NAME assets INPUTS path=file DEPENDS make_late OPTIONS --decoders zstd,gzip PUBLIC)

file(WRITE main.c [[
#include "assets.h"
#include "pictures.h"
extern const size_t library_logo_size;
int main(void) { return !(sizeof logo == library_logo_size && ingrain_count(assets) == 1); }
]])
add_executable(app main.c)
target_link_libraries(app library)

# Since 1406e4e.
file(WRITE unchanged.c [[
#include "ingrain_fs.h"
int main(void) { return !ingrain_fs_new() || !fopen("/released/file", "r"); }
]])
add_executable(unchanged unchanged.c)
ingrain_pack(unchanged NAME assets INPUTS file OPTIONAL absent INTERCEPT /released WITH_FS)
ingrain_winres(unchanged ICON file MANIFEST file INFO ProductName=names DEPENDS make_late)
