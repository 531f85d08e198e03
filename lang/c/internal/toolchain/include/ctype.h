#ifndef __CTYPE_H
#define __CTYPE_H
int isalpha(int), isdigit(int), isspace(int), tolower(int), toupper(int);
#endif
