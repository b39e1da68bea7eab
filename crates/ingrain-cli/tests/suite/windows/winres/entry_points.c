#ifdef _MSC_VER
int mainCRTStartup(void) { return 7; }
int _DllMainCRTStartup(void) { return 1; }
#else
int main(void) { return 7; }
#endif
