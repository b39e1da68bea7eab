/* A library whose IFUNC resolver runs while the loader relocates it, before the program. */

#include <stdlib.h>

static int plain(void) { return 1; }

static int chosen(void) { return 2; }

static int (*choose(void))(void) { return getenv("NO_SUCH_VARIABLE") ? plain : chosen; }

static int resolved(void) __attribute__((ifunc("choose")));

int work(void) { return resolved(); }
