void with(), without();

int main() { with(), without(); }
