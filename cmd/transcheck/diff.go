package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// unifiedDiff returns the change to a file in the form that `patch -p0` and `git apply -p0` take.
func unifiedDiff(path string, old, text []byte) []byte {
	path = localPath(path)
	return diff.Diff(diffName(path+".orig"), old, diffName(path), text)
}

// localPath returns the way from the working directory to a file below it, since those tools refuse an absolute path,
// `.`, `..` and a symbolic link. Any other path stays as it is.
func localPath(path string) string {
	if path == "-" {
		return path
	}
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	file, err := filepath.EvalSymlinks(path)
	if err != nil { // the diff makes the file
		dir, name := filepath.Split(path)
		dir, err = filepath.EvalSymlinks(cmp.Or(dir, "."))
		file = filepath.Join(dir, name)
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(here, file)
	}
	if local, _ := filepath.Rel(here, file); err == nil && filepath.IsLocal(local) {
		return filepath.ToSlash(local)
	}
	return path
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
