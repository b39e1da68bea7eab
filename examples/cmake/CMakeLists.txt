# ingrain runtime build/ingrain
# cmake -B build -Dingrain_DIR="$PWD/build/ingrain/cmake" && cmake --build build && build/app
cmake_minimum_required(VERSION 3.21)
project(app C)
find_package(ingrain 0.1 REQUIRED NO_CMAKE_FIND_ROOT_PATH)

add_executable(app main.c)
ingrain_pack(app NAME assets INPUTS assets)
