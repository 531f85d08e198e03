package equiv

import (
	"slices"
	"strings"

	"transcheck/ir/interp"
)

// A call to a function outside the file is an event. But some of those are functions of the C library that no one can
// watch, or that do what others do, so that `isdigit(c)` may be right for a comparison and `fwrite` for `fputs`.

// silentFunctions touch only what their arguments lead to. Each may have the suffix f or l.
var silentFunctions = strings.Fields(`isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct
	isspace isupper isxdigit tolower toupper toascii atof atoll strtod strto strtol strtoul strtold strcasecmp strncasecmp
	strcoll stpcpy stpncpy strndup strcasestr memmem mempcpy memccpy memrchr strchrnul bcopy bzero bcmp index rindex
	sscanf sprintf snprintf qsort bsearch div ldiv lldiv ffs lround llround lrint llrint frexp modf scalbn ilogb nextafter
	sincos htonl htons ntohl ntohs reallocarray`)

// streamFunctions has the groups of functions that can do each other's work. Printed text belongs to the first.
var streamFunctions = [][]string{
	strings.Fields("printf fprintf puts fputs putchar putc fputc fwrite"),
	strings.Fields("scanf fscanf getchar getc fgetc fgets fread"),
}

// restsOnLibrary returns a function of the C library without a model at which the events of two runs part, if the other
// run may get the same done in another way; or "".
func (d *Difference) restsOnLibrary() string {
	names := [2]string{libraryNameOf(d.Next[Old]), libraryNameOf(d.Next[New])}
	if names[Old] == names[New] {
		return ""
	}
	for side, name := range names {
		if d.Next[side] == nil || d.Next[side].Call == nil {
			continue
		}
		isSilent := func(silent string) bool { return name == silent || name == silent+"f" || name == silent+"l" }
		hasBoth := func(group []string) bool { return slices.Contains(group, name) && slices.Contains(group, names[1-side]) }
		if slices.ContainsFunc(silentFunctions, isSilent) || slices.ContainsFunc(streamFunctions, hasBoth) {
			return name
		}
	}
	return ""
}

// libraryNameOf returns the name in C of the function that makes an event, which may be nil.
func libraryNameOf(e *interp.Event) string {
	switch {
	case e == nil:
		return ""
	case e.Call != nil:
		return e.Call.Callee.Shown
	case e.Printed() != "":
		return "printf"
	}
	return ""
}
