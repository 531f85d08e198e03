package lang_test

import (
	"bufio"
	"strings"
	"testing"

	"transcheck"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
)

// TestEveryLanguageKeepsTheInterface takes one program through each method, in each language of the table.
func TestEveryLanguageKeepsTheInterface(t *testing.T) {
	const program = "func twice(a: int) -> int {\n  b := a + 1\n  return b + a\n}\n"
	original := must(lang.IR.Read(&ir.Source{Name: "p", Text: []byte(program)}, lang.Options{}))
	for _, name := range transcheck.LanguageNames() {
		t.Run(name, func(t *testing.T) {
			language := must(transcheck.LanguageNamed(name))
			source := &ir.Source{Name: "p" + language.Extensions[0], Text: must(original.Convert(language))}
			file := must(transcheck.Parse(source, transcheck.LoadOptions{}))
			if file.Language != language {
				t.Fatalf("%s is read as %s", source.Name, file.Language.Name)
			}
			after := file.Program().Clone()
			for n := range after.Func("twice").All() {
				if n.Kind == ir.Return {
					n.Src = after.Func("twice").Params[0].Ref
				}
			}
			version := must(file.ReadBack(must(file.Write(after, nil))))
			if old, now := resultOf(t, file), resultOf(t, version); old != "result = 41" || now != "result = 20" {
				t.Errorf("the file gives %q, and its new version %q", old, now)
			}
			if err := file.Confirm(t.Context(), file.File, lang.ConfirmOptions{Seed: 1}); err != nil {
				t.Errorf("it differs from itself: %v", err)
			}
			if err := file.Confirm(t.Context(), version, lang.ConfirmOptions{Seed: 1}); (err != nil) != language.OwnMachine {
				t.Errorf("confirming a wrong version gives %v", err)
			}
		})
	}
}

func resultOf(t *testing.T, file lang.File) string {
	options := lang.RunOptions{Output: bufio.NewWriter(t.Output())}
	run := file.Run(t.Context(), must(file.Input("twice", []string{"20"})), options)
	if run.Status != interp.OK || run.Steps == 0 {
		t.Fatalf("%s after %d steps: %s", run.Status, run.Steps, run.Cause)
	}
	return strings.Join(run.Finals, "\n")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
