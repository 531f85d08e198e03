package trans

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans/syntax"
)

var update = flag.Bool("update", false, "write what the cases in testdata give as what they want")

// TestCases runs testdata/*.cases. Each case is
//
//	=== a title
//	rules, or nothing
//	--- program
//	a program
//	--- apply, match or check, with options
//	what that gives
//
// where the last part may be repeated.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.cases")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var updated strings.Builder
		for _, chunk := range strings.Split("\n"+string(data), "\n=== ")[1:] {
			parts := strings.Split(strings.TrimRight(chunk, "\n"), "\n--- ")
			title, rules, _ := strings.Cut(parts[0], "\n")
			for i, part := range parts[2:] {
				command, want, _ := strings.Cut(part, "\n")
				got := strings.TrimRight(runCase(t, rules, strings.TrimPrefix(parts[1], "program\n"), command), "\n")
				if parts[i+2] = strings.TrimRight(command+"\n"+got, "\n"); got != want && !*update {
					t.Errorf("%s: %s: %s (-want +got):\n%s", path, title, command, cmp.Diff(want, got))
				}
			}
			fmt.Fprintf(&updated, "=== %s\n\n", strings.Join(parts, "\n--- "))
		}
		if *update {
			if err := os.WriteFile(path, []byte(strings.TrimSuffix(updated.String(), "\n")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func source(name, text string) *ir.Source { return &ir.Source{Name: name, Text: []byte(text + "\n")} }

func runCase(t *testing.T, rulesText, programText, command string) string {
	prog, err := text.Parse(source("prog.ir", programText))
	if err != nil {
		t.Fatal(err)
	}
	before := string(text.Format(prog))
	result, err := runCommand(t, rulesText, prog, command)
	if after := string(text.Format(prog)); after != before {
		t.Errorf("%s changed the program that it was given", command)
	}
	switch {
	case errors.Is(err, ErrUndecided):
		return "undecided: " + err.Error()
	case err != nil:
		return "error: " + err.Error()
	}
	var out strings.Builder
	if result.Program != nil {
		out.Write(text.Format(result.Program))
	}
	for _, match := range result.Matches {
		fmt.Fprintln(&out, strings.TrimSpace(match.Func.Name+" "+match.Node.Name()+": "+match.Text()))
	}
	for _, refusal := range result.Refusals {
		fmt.Fprintf(&out, "%d: %s\n", refusal.Node.Line, strings.Join(refusal.Lines(), "\n  "))
	}
	for _, sought := range result.Sought {
		fmt.Fprintln(&out, sought)
	}
	return out.String()
}

func runCommand(t *testing.T, rulesText string, prog *ir.Program, command string) (*Result, error) {
	rules, err := Parse(source("rules.trans", rulesText), syntax.Options{})
	if err != nil {
		return nil, err
	}
	verb, rest, _ := strings.Cut(command, " ")
	if verb == "check" {
		formula, declarations, _ := strings.Cut(rest, " for ")
		query, err := ParseQuery(formula, declarations, rules)
		if err != nil {
			return nil, err
		}
		return query.Check(t.Context(), prog, Options{})
	}
	options := Options{Set: map[string]string{}, Step: func(match Match, _ *ir.Program) {
		if err := match.Func.Verify(); err != nil {
			t.Errorf("after %s: %v", match.Rule, err)
		}
	}}
	for _, option := range strings.Fields(rest) {
		name, value, _ := strings.Cut(option, "=")
		number, _ := strconv.Atoi(value)
		switch name {
		case "why":
			options.Explain = -1
		case "rule":
			options.Rule = value
		case "at":
			options.At = number
		case "budget":
			options.Budget = int64(number)
		case "repeat":
			options.Repeat = true
		default:
			options.Set[name] = value
		}
	}
	if verb == "match" {
		return rules.Match(t.Context(), prog, options)
	}
	return rules.Apply(t.Context(), prog, options)
}

func TestStandardLibraryLoads(t *testing.T) {
	file, err := Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	var c compiler
	for _, r := range file.Rules {
		if len(c.rule(r).cases) == 0 {
			t.Errorf("%s has no case", r.Name)
		}
	}
}
