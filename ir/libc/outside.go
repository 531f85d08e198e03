package libc

import (
	"slices"
	"strings"
)

// This file has the little that is known of some functions without a model. A call to one is still an event.

// IsSilent reports whether a function touches only what its arguments lead to.
func IsSilent(name string) bool {
	return slices.Contains(silentFunctions, name) || slices.Contains(silentFunctions, strings.TrimSuffix(name, "f")) ||
		slices.Contains(silentFunctions, strings.TrimSuffix(name, "l"))
}

// Each of silentFunctions may also have the suffix f or l.
var silentFunctions = strings.Fields(`isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct
	isspace isupper isxdigit tolower toupper toascii atof atoll strtod strtof strtol strtoul strtold strcasecmp strncasecmp
	strcoll stpcpy stpncpy strndup strcasestr memmem mempcpy memccpy memrchr strchrnul bcopy bzero bcmp index rindex
	sscanf sprintf snprintf qsort bsearch div ldiv lldiv ffs lround llround lrint llrint frexp modf scalbn ilogb nextafter
	sincos htonl htons ntohl ntohs reallocarray`)

// IsNeverNegative reports whether a function has no negative result by which to report an error.
func IsNeverNegative(name string) bool { return slices.Contains(neverNegative, name) }

var neverNegative = strings.Fields("rand rand_r random lrand48 drand48 tolower toupper")
