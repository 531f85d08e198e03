#ifndef __BUILT_IN_ENDIAN_H
#define __BUILT_IN_ENDIAN_H
#include <internal/names.h>
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER 1234
#ifdef __POSIX_NAMES
#define BIG_ENDIAN 4321
#define BYTE_ORDER 1234
#define LITTLE_ENDIAN 1234
#define PDP_ENDIAN 3412
#endif
#endif
