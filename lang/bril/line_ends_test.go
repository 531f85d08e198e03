package bril_test

import (
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/bril"
)

func TestACommentDoesNotSwallowLinesThatEndInCR(t *testing.T) {
	_, err := bril.Language.Read(&ir.Source{Name: "p.bril", Text: []byte("# One.\r@main {\r}\r")}, lang.Options{})
	if err == nil || !strings.Contains(err.Error(), "p.bril:1:7: a line ends in a carriage return") {
		t.Error(err)
	}
}
