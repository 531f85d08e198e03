package transcheck_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"transcheck"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func TestAWrongResultHasNoText(t *testing.T) {
	for name, c := range map[string]struct{ rule, program string }{
		"another output": {"n: write e => write e + 1", "read a\nwrite a"},
		"a new fault":    {"n: write e => write e * e / e", "read a\nwrite a"},
		"running on":     {"n: if e => if true", "read a\nwhile a < 0 { a := 0 }"},
	} {
		source := &ir.Source{Name: "r.trans", Text: []byte("rule r(n: node, e: expr)\n  " + c.rule)}
		rules, err := trans.Parse(source, syntax.Options{})
		if err != nil {
			t.Fatal(err)
		}
		file, err := transcheck.Parse(&ir.Source{Name: "p.ir", Text: []byte(c.program)}, transcheck.LoadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := transcheck.Apply(t.Context(), rules, file, transcheck.ApplyOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Verdict.Verdict != equiv.Different || outcome.Text != nil {
			t.Errorf("%s: the verdict is %s, and the text %q", name, outcome.Verdict.Verdict, outcome.Text)
		}
		path := filepath.Join(t.TempDir(), "out.ir")
		if err := outcome.WriteFile(path); err == nil || !strings.HasPrefix(err.Error(), "the new program is wrong: different") {
			t.Errorf("%s: writing gives %v", name, err)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s: the file was written", name)
		}
	}
}
