package campaign

import (
	"encoding/json"
	"fmt"
	"slices"

	"transcheck/ir/text"
	"transcheck/lang/c"
)

func (t *Test) purpose(line int) string {
	switch {
	case t.Goal.Conjunct == "":
		return fmt.Sprintf("%s fires at line %d.", t.Goal.Rule, line)
	case t.Telling:
		return fmt.Sprintf("%s must not fire at line %d: `%s` fails, and the outcome would change.",
			t.Goal.Rule, line, t.Goal.Conjunct)
	}
	return fmt.Sprintf("%s does not fire at line %d: `%s` fails.", t.Goal.Rule, line, t.Goal.Conjunct)
}

// Text returns the program, under a line that says what it is for.
func (t *Test) Text() []byte {
	return append([]byte("# "+t.purpose(t.Line+1)+"\n"), text.Format(t.Program)...)
}

// C returns a C program that prints `ok` if it has the right outcome.
func (t *Test) C() ([]byte, error) {
	return c.SelfChecking(t.Program, []c.Run{{Input: t.Input, Result: t.Outcome}})
}

// A File is a part of a test.
type File struct {
	Name string
	Text []byte
}

// Files returns the program, the input, and the outcome as JSON; and if asked, the test in C.
func (t *Test) Files(withC bool) ([]File, error) {
	outcome, err := json.Marshal(t.Outcome)
	files := []File{
		{t.Name + ".ir", t.Text()},
		{t.Name + ".input.json", []byte(t.Input.String() + "\n")},
		{t.Name + ".outcome.json", append(outcome, '\n')},
	}
	if err != nil || !withC {
		return files, err
	}
	text, err := t.C()
	return append(files, File{t.Name + ".c", text}), err
}

// MarshalJSON writes the test with its goal, program, input and outcome.
func (t *Test) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{
		"name": t.Name, "rule": t.Goal.Rule, "fires": t.Goal.Conjunct == "", "conjunct": t.Goal.Conjunct,
		"telling": t.Telling, "line": t.Line + 1, "program": string(t.Text()), "input": t.Input, "outcome": t.Outcome,
	})
}

// Coverage gives a line for each goal that a job aimed at, and one for the whole.
func (s *Suite) Coverage() []string {
	var lines []string
	aimed, covered := 0, 0
	for _, g := range s.Goals {
		if g.Jobs == 0 {
			continue
		}
		name := g.Rule
		what := "fires"
		how := fmt.Sprintf("%d, %d telling", g.Tests, g.Telling)
		if slices.ContainsFunc(s.Goals, func(other *Goal) bool { return other.Rule == g.Rule && other.Case > 1 }) {
			name += fmt.Sprintf(", case %d", g.Case)
		}
		if g.Conjunct != "" {
			what = "lacks `" + g.Conjunct + "` (" + g.Place + ")"
		}
		aimed++
		if g.Tests > 0 {
			covered++
		} else {
			how = "not covered"
		}
		lines = append(lines, name+" "+what+": "+how)
	}
	return append(lines, fmt.Sprintf("tests: %d; dropped as nothing new: %d; goals covered: %d of %d",
		len(s.Tests), s.Dropped, covered, aimed))
}
