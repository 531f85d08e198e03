package toolchain

import (
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

// IsLibraryName reports whether the C library may define a function or a variable with a name: the built-in headers
// declare it, or it is reserved.
func IsLibraryName(name string) bool {
	return name != "main" && (strings.HasPrefix(name, "_") || libraryNames()[name])
}

var libraryNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	word := regexp.MustCompile(`(\w+) ?[(,;]`)
	headers, _ := fs.Glob(builtInFiles, "include/*.h") // the patterns are well formed
	inner, _ := fs.Glob(builtInFiles, "include/*/*.h")
	for _, header := range append(headers, inner...) {
		for line := range strings.Lines(string(builtInHeader(strings.TrimPrefix(header, "include/")).Text)) {
			if strings.ContainsAny(line, "#{}") || strings.HasPrefix(line, " ") || strings.HasPrefix(line, "typedef") {
				continue
			}
			if open := strings.IndexByte(line, '('); open >= 0 {
				line = line[:open+1]
			}
			for _, found := range word.FindAllStringSubmatch(line, -1) {
				names[found[1]] = true
			}
		}
	}
	return names
})
