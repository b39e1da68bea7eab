// It calls no function of the C library by itself.

#include <fstream>

int main() { return std::ifstream{"data/a"}.get() != 'a'; }
