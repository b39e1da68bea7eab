#include "common.h"

int seen;

__attribute__((constructor(101))) static void early(void) { seen = first("/opt/no such/a"); }
