package libc

import (
	"slices"
	"strings"
)

// IsPure reports whether C or POSIX gives the function with a name no input, output or state of its own, errno aside.
// It may still read and write through its arguments. It need not be one that [Lookup] knows.
func IsPure(name string) bool {
	if f := Lookup(name); f != nil {
		return !f.Output
	}
	isMath := func(name string) bool { return mathFunctions()[name] != nil || slices.Contains(otherMath, name) }
	return isMath(name) || isMath(strings.TrimSuffix(name, "f")) || isMath(strings.TrimSuffix(name, "l")) || slices.Contains(otherPure, name)
}

// otherMath has the functions of <math.h> and <complex.h> for doubles that may have no model.
var otherMath = strings.Fields(`acosh asinh atanh erf erfc fdim fma frexp ilogb ldexp llrint llround logb lrint lround modf nan
	nearbyint nextafter nexttoward remainder remquo rint scalbln scalbn sincos tgamma j0 j1 jn y0 y1 yn
	cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh`)

var otherPure = strings.Fields(`isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper
	isxdigit toascii tolower toupper iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace
	iswupper iswxdigit towlower towupper
	abs labs llabs imaxabs div ldiv lldiv imaxdiv ffs ffsl ffsll htonl htons ntohl ntohs difftime
	atof atoll strtod strtof strtold strtol strtoll strtoul strtoull strtoimax strtoumax sscanf vsscanf vsprintf vsnprintf
	bcmp bcopy bzero memccpy memmem mempcpy memrchr stpcpy stpncpy strcasecmp strcasestr strcoll strncasecmp strndup strsep
	strtok_r strxfrm wcscat wcschr wcscmp wcscpy wcslen wcsncmp wcsncpy wcsrchr wcsstr wmemchr wmemcmp wmemcpy wmemmove wmemset
	qsort bsearch rand_r erand48 jrand48 nrand48 gmtime_r alloca`)
