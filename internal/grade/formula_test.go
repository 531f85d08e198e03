package grade

import "testing"

func TestFormulas(t *testing.T) {
	const live = "E[not def(x) U use(x)]"
	expectAll(t, example(t, "liveness", "live"), []answerCase{
		{"bare", live, Full, ""},
		{"bare, after a comment", "# live\n\n" + live + "\n", Full, ""},
		{"in the papers' signs", "use(x) ∨ (¬def(x) ∧ EX " + live + ")", Full, ""},
		{"named as the task, and not last", "let live(x: var) = " + live + "\nlet dead(x: var) = not live(x)", Full, ""},
		{"named otherwise", "let reads(v: var) = use(v)\nlet alive(v: var) = E[not def(v) U reads(v)]", Full, ""},
		{"before its helper", "let alive(v: var) = E[not def(v) U reads(v)]\nlet reads(v: var) = use(v)", Full, ""},
		{"true", "true", Wrong, "it should not hold at"},
		{"false", "false", Wrong, "it should hold at"},
		{"a bare predicate", "use(x)", Wrong, "yours holds"},
		{"another", "not def(x)", Wrong, ""},
		{"one in disguise", "EF true and use(x)", Wrong, ""},
		{"one in a macro", "let live(x: var) = use(x) or may_def(x)", Wrong, ""},
		{"forgets the definitions", "EF use(x)", Partial, "partly right"},
		{"looks the wrong way", "EO false", Wrong, "`EO false` fails: no path to here satisfies it"},
		{"weak until", "E[not def(x) W use(x)]", Partial, "on this program"},
		{"wrong only on a statement of its own", live + " or stmt(x := 7919)", Partial, "7919"},
		{"the standard macro", "live(x)", Invalid, "may not be used"},
		{"an analysis", "needed(x)", Invalid, "may not be used"},
		{"another variable", "EF use(y)", Invalid, "`y` is not declared"},
		{"other parameters", "let live(x, y: var) = use(x) and use(y)", Invalid, "`let live(x: var) = …`"},
		{"empty", "", Invalid, ""},
	}...)
}
