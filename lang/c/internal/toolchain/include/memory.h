#ifndef __BUILT_IN_MEMORY_H
#define __BUILT_IN_MEMORY_H
#include <string.h>
#endif
