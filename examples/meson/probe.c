/* clang's objects for MinGW and for MSVC are otherwise alike. */
#ifdef __MINGW32__
#define probe probe__mingw
#endif
int probe;
