#ifndef __STRING_H
#define __STRING_H
#include <stddef.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
void *memchr(const void *, int, size_t);
char *strcpy(), *strncpy(), *strcat(), *strncat(), *strchr(), *strrchr(), *strstr(), *strtok(), *strdup(), *strerror();
size_t strlen(const char *);
int strcmp(const char *, const char *);
#endif
