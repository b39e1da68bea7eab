__asm__(".pushsection mine,\"a\"\n.incbin \"blob\"\n.popsection");
int main(void) {}
