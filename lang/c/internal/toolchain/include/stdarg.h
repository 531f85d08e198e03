#ifndef __STDARG_H
#define __STDARG_H
typedef struct __va_list *va_list;
void *__va(va_list *);
#define va_start(list, last) ((void)__va(&(list)))
#define va_arg(list, type) (*(type *)__va(&(list)))
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)__va(&(list)))
#endif
