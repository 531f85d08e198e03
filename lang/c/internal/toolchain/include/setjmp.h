#ifndef __BUILT_IN_SETJMP_H
#define __BUILT_IN_SETJMP_H
#include <internal/names.h>
typedef struct __jmp_buf_tag { long __state[25]; } jmp_buf[1];
int _setjmp(jmp_buf);
#define setjmp(buffer) _setjmp(buffer)
void longjmp(struct __jmp_buf_tag *, int);
#ifdef __POSIX_NAMES
typedef struct __jmp_buf_tag sigjmp_buf[1];
int __sigsetjmp(sigjmp_buf, int);
#define sigsetjmp(buffer, save) __sigsetjmp(buffer, save)
void siglongjmp(struct __jmp_buf_tag *, int);
#endif
#endif
