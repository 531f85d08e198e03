package main

import (
	"errors"
	"os"
	"testing"

	"transcheck/internal/safefile"
	"transcheck/ir"
)

func TestAnEditMadeMeanwhileIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, flags := range []outputFlags{{Write: true}, {Output: "./p.ir"}} {
		for saved, want := range map[string]error{"write 1\n": nil, "write 2\n": safefile.ErrChanged} {
			if err := os.WriteFile("p.ir", []byte(saved), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := flags.route(&ir.Source{Name: "p.ir", Text: []byte("write 1\n")}, []byte("skip\n"))
			now, _ := os.ReadFile("p.ir")
			files, _ := os.ReadDir(".")
			if !errors.Is(err, want) || (string(now) == saved) != (want != nil) || len(files) != 1 {
				t.Errorf("%+v on %q: %v, and %q is left among %v", flags, saved, err, now, files)
			}
		}
	}
}
