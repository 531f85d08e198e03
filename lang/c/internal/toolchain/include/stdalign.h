#ifndef __BUILT_IN_STDALIGN_H
#define __BUILT_IN_STDALIGN_H
#define alignas _Alignas
#define alignof _Alignof
#endif
