#ifndef __BUILT_IN_CTYPE_H
#define __BUILT_IN_CTYPE_H
#include <internal/names.h>
int isalnum(int);
int isalpha(int);
int iscntrl(int);
int isdigit(int);
int islower(int);
int isgraph(int);
int isprint(int);
int ispunct(int);
int isspace(int);
int isupper(int);
int isxdigit(int);
int tolower(int);
int toupper(int);
int isblank(int);
#ifdef __POSIX_NAMES
int isascii(int);
int toascii(int);
#endif
#endif
