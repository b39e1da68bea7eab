extern "C" int one();
int two(), three();

int main() { return !(one() && two() && three()); }
