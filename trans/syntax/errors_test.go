package syntax_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"transcheck/trans/syntax"
)

var folder = fstest.MapFS{
	"one.trans":   {Data: []byte("let shared = call")},
	"two.trans":   {Data: []byte("let shared = exit")},
	"cycle.trans": {Data: []byte(`import "r.trans"`)},
	"bad.trans":   {Data: []byte("\nlet a = cal")},
}

func loadError(text string) string {
	allowed := func(name string) bool { return name != "tidy" }
	_, err := library().Load(source(text), syntax.Options{FS: folder, Allowed: allowed})
	return fmt.Sprint(err)
}

// Each chunk of errors.txt is a rule file, then `!` and its error.
func TestErrors(t *testing.T) {
	chunks, err := os.ReadFile("testdata/errors.txt")
	if err != nil {
		t.Fatal(err)
	}
	for chunk := range strings.SplitSeq(strings.TrimSpace(string(chunks)), "\n\n") {
		text, want, _ := strings.Cut(chunk, "\n! ")
		if got := loadError(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	series := func(count int, format string) (text string) {
		for i := range count {
			text += fmt.Sprintf(format, i, i+1)
		}
		return text
	}
	for text, want := range map[string]string{
		"let a = " + strings.Repeat("(", 100_000):                                    "deeper than the limit of 1000",
		"let a = " + strings.Repeat("not ", 1001) + "call":                           "deeper than the limit of 1000",
		"let a = call" + strings.Repeat(" implies call", 1001):                       "deeper than the limit of 1000",
		"let a = call" + strings.Repeat(" @ exit", 1001):                             "deeper than the limit of 1000",
		series(2000, "strategy s%d = s%d\n") + "strategy s2000 = dead":               "deeper than the limit of 1000",
		"let a = " + series(65, "exists x%d_%d: var. ") + "call":                     "more than 64 metavariables",
		series(40, "let m%d = m%d or m%[2]d\n") + "let m40 = call":                   "more than 1000000 operators",
		series(40, "let m%d(e: expr) = m%d(e + e)\n") + "let m40(e: expr) = safe(e)": "more than 1000000 operators",
	} {
		if got := loadError(text); !strings.Contains(got, want) {
			t.Errorf("%.40s…: got %s, want %s", text, got, want)
		}
	}
}

func TestQueryErrors(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "r.trans:1:1: expected a formula, found the end of the text"},
		{"def(x) adn use(x)", "", "r.trans:1:8: expected an operator, found `adn`; did you mean `and`?"},
		{"def(x)", "x: vra", "declarations:1:4: expected a kind (node, var, const, expr, stmt, block or op), found `vra`; did you mean `var`?"},
		{"def(x)", "x: node", "r.trans:1:5: expected a var, but `x` is a node"},
		{"stmt(s)", "", "r.trans:1:6: `s` is not declared; declare it"},
	} {
		if _, err := library().Query(source(c[0]), c[1], nil); fmt.Sprint(err) != c[2] {
			t.Errorf("%s: got %v, want %s", c[0], err, c[2])
		}
	}
}
