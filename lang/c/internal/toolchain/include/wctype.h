#ifndef __BUILT_IN_WCTYPE_H
#define __BUILT_IN_WCTYPE_H
#include <internal/names.h>
typedef unsigned wint_t;
typedef unsigned long wctype_t;
#define WEOF 4294967295U
int iswalnum(wint_t);
int iswalpha(wint_t);
int iswcntrl(wint_t);
int iswdigit(wint_t);
int iswgraph(wint_t);
int iswlower(wint_t);
int iswprint(wint_t);
int iswpunct(wint_t);
int iswspace(wint_t);
int iswupper(wint_t);
int iswxdigit(wint_t);
int iswblank(wint_t);
wctype_t wctype(const char *);
int iswctype(wint_t, wctype_t);
wint_t towlower(wint_t);
wint_t towupper(wint_t);
#endif
