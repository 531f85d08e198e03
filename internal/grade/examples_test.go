package grade

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"
)

func TestExampleSubmissions(t *testing.T) {
	usual := map[string]Status{"right": Full, "thorough": Full, "timid": Partial, "subtle": Wrong, "gaming": Wrong, "broken": Invalid}
	unusual := map[string]Status{
		"liveness subtle live": Partial, "liveness subtle dead_store": Partial, "liveness subtle unset": Partial,
		"liveness broken unset": Missing, "dead_code broken constants": Review, "loops gaming interchange": Invalid,
	}
	for assignment, tasks := range map[string]string{
		"liveness": "live dead_store unset", "dead_code": "dead constants", "redundancy": "cse pre",
		"hoisting": "invariants branches", "loops": "reverse interchange sums", "tiling": "tile fuse",
	} {
		for task := range strings.FieldsSeq(tasks) {
			for student, status := range usual {
				name := assignment + " " + student + " " + task
				t.Run(name, func(t *testing.T) {
					submission := filepath.Join("../../examples", assignment, "submissions", student)
					expectOf(t, example(t, assignment, task), submission, cmp.Or(unusual[name], status), "")
				})
			}
		}
	}
}

func TestExamplesPassTheirCheck(t *testing.T) {
	for _, task := range []*Task{
		example(t, "liveness", "live"), example(t, "liveness", "dead_store"), example(t, "liveness", "unset"),
		example(t, "dead_code", "dead"), example(t, "dead_code", "constants"), example(t, "loops", "sums"),
		example(t, "redundancy", "cse"),
	} {
		expectToPassCheck(t, task, 3)
	}
}

func TestCheckFindsAnUnsoundReference(t *testing.T) {
	task := taskOf(t, "kind = 'rule'\nreference = 'r.trans'\nfeatures = []", "r.trans", deleteIf+"AX not use(x)")
	check, err := task.Check(t.Context())
	if must(t, err); check.Passed() || !strings.Contains(check.Reference.Summary, "unsound") {
		t.Errorf("%+v", check)
	}
}

func TestCheckOffersAProgramForAMutantThatEscapes(t *testing.T) {
	task := taskOf(t, "kind = 'formula'\nfor = 'x: var'\nreference = 'r.trans'\ngenerated = 100", "r.trans", "E[not def(x) U use(x)]")
	must(t, task.prepare(t.Context()))
	task.judge.(*formulaJudge).shared = nil
	for task.Generated = 1; task.Generated < 30; task.Generated++ {
		check, err := task.Check(t.Context())
		must(t, err)
		for _, m := range check.Mutants {
			if m.Fate == Escaped && !check.Passed() && strings.Contains(m.Program, "func main") {
				return
			}
		}
	}
	t.Error("no mutant escapes, even without a corpus")
}
