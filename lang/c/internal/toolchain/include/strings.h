#ifndef __STRINGS_H
#define __STRINGS_H
int strcasecmp(const char *, const char *);
#endif
