# ingrain runtime build/ingrain
# cmake -B build -DCMAKE_PREFIX_PATH="$PWD/build/ingrain" && cmake --build build && build/app
cmake_minimum_required(VERSION 3.21)
project(app C)
find_package(ingrain 0.1 REQUIRED)

add_executable(app main.c)
ingrain_pack(app NAME assets INPUTS assets)
