package bril

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func source(text string) *ir.Source { return &ir.Source{Name: "f", Text: []byte(text)} }

func parse(text string) *program { return must(parseText(source(text))) }

func brilText(p *program) string { return string(must(p.text())) }

// reread sends p through JSON and then text.
func reread(p *program) *program {
	return parse(brilText(must(parseJSON(source(string(must(p.json())))))))
}

func programs() []txtar.File { return must(txtar.ParseFile("testdata/runs.txtar")).Files }

// run returns what main prints, and how it ends.
func run(t *testing.T, p *program, args ...string) (string, *ending) {
	var out []byte
	options := runOptions{Steps: 100_000, Print: func(line []interp.Value) bool {
		out = appendLine(out, line)
		return true
	}}
	in := must(parseArgs(p.lower(), "", args))
	result := newMachine(p).run(t.Context(), in.Func.Index, in, options)
	return string(out), result
}

func transcript(out string, result *ending) string {
	if result.Status != interp.OK {
		return fmt.Sprintf("%sline %d: %s\n", out, result.Line, result.Cause)
	}
	return fmt.Sprintln(out + fmt.Sprint(result.Steps))
}

// apply rewrites by a standard strategy, or by the text of some rules.
func apply(t *testing.T, rules string, prog *ir.Program) *ir.Program {
	if !strings.Contains(rules, " ") {
		rules = "strategy main = " + rules
	}
	return must(must(trans.Parse(source(rules), syntax.Options{})).Apply(t.Context(), prog, trans.Options{})).Program
}

// confirm holds a new version of p to Bril's own rules.
func confirm(t *testing.T, p, version *program) error {
	file := must(Language.Read(source(brilText(p)), lang.Options{}))
	return file.Confirm(t.Context(), must(file.ReadBack(must(version.text()))), lang.ConfirmOptions{Seed: 1})
}
