package bril_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
	"transcheck/lang/bril"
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

func parse(text string) *bril.Program { return must(bril.ParseText(source(text))) }

func brilText(p *bril.Program) string { return string(must(p.Text())) }

// reread sends p through JSON and then text.
func reread(p *bril.Program) *bril.Program {
	return parse(brilText(must(bril.ParseJSON(source(string(must(p.JSON())))))))
}

func programs() []txtar.File { return must(txtar.ParseFile("testdata/runs.txtar")).Files }

// run returns what main prints, and how it ends.
func run(t *testing.T, p *bril.Program, args ...string) (string, *bril.Result) {
	var out []byte
	options := bril.RunOptions{Steps: 100_000, Print: func(line []interp.Value) bool {
		out = bril.AppendLine(out, line)
		return true
	}}
	result := bril.NewMachine(p).Run(t.Context(), must(bril.ParseArgs(p.Lower(), "", args)), options)
	return string(out), result
}

func transcript(out string, result *bril.Result) string {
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
func confirm(t *testing.T, p, version *bril.Program) error {
	file := must(bril.Language.Read(source(brilText(p)), lang.Options{}))
	return file.Confirm(t.Context(), must(file.ReadBack(must(version.Text()))), 1)
}
