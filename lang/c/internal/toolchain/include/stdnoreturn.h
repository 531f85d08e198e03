#ifndef __BUILT_IN_STDNORETURN_H
#define __BUILT_IN_STDNORETURN_H
#define noreturn _Noreturn
#endif
