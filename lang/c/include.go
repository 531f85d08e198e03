package c

import (
	"fmt"
	"regexp"

	"transcheck/ir"
)

// checkIncludes refuses C that could read a file. What is left is `#include <name.h>`, which finds only the built-in
// headers. No macro can make a directive's name, so it is enough to look for that after whatever might be a `#` or the
// end of a comment, once lines are spliced.
func checkIncludes(source *ir.Source) error {
	var (
		splice    = regexp.MustCompile(`(\\|\?\?/)[ \t]*(\r\n?|\n)`)
		standard  = regexp.MustCompile(`#[ \t]*include[ \t]*<(sys/)?[a-z0-9]+\.h>`)
		directive = regexp.MustCompile(`(#|%:|\?\?=|\*/)[^!-~]*(include|include_next|import|embed)\b|__has_(include|embed)`)
	)
	if directive.Match(standard.ReplaceAll(splice.ReplaceAll(source.Text, nil), nil)) {
		return fmt.Errorf("%s must stand alone: it may include only standard headers, such as <stdlib.h>", source.Name)
	}
	return nil
}
