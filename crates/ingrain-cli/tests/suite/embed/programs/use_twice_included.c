#include "hNUMBER.h"
#include "hNUMBER.h"

int useNUMBER(void) { return aNUMBER[0] + aNUMBER_end[-1] + (int)aNUMBER_size + bNUMBER[0]; }
