#include <iostream>
#include "assets.h"
#include "ingrain_fs.hpp"

int main() {
    ingrain::fs files;
    files.add(assets, "in");
    std::cout << files.open("in/a").text();
}
