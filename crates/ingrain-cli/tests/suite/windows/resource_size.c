#include "data.h"

void *FindResourceA(void *, const char *, const char *);
unsigned SizeofResource(void *, void *);
void ExitProcess(unsigned);

void start(void) { ExitProcess(SizeofResource(0, FindResourceA(0, note_name, (const char *)10))); }
