package main

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// unifiedDiff returns the change to a file in the form that `patch -p0` and `git apply -p0` take.
func unifiedDiff(path string, old, text []byte) []byte {
	return diff.Diff(diffName(path+".orig"), old, diffName(path), text)
}

// diffName spells a file's name as GNU diff does: as a C string, if it has a space or a character that C escapes.
func diffName(path string) string {
	isEscaped := func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }
	if !strings.ContainsFunc(path, isEscaped) && !strings.Contains(path, " ") {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		if isEscaped(rune(c)) {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
