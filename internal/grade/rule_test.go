package grade

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	deleteIf    = "rule r(n: node, x: var, e: expr)\n n: x := e => skip\n if "
	isDead      = "not EX E[not def(x) U use(x)]\n"
	propagateIf = "rule r(n: node, y: var, c: const)\n in n: y => c\n if "
	isKnown     = "(stmt(y := c) followed by not may_def(y))\n"
)

func TestDeadCodeByEffect(t *testing.T) {
	expectAll(t, example(t, "dead_code", "dead"), []answerCase{
		{"remove", "rule r(n: node, x: var, e: expr)\n remove n\n if stmt(x := e) and " + isDead, Full, ""},
		{"two rules", deleteIf + "safe(e) and " + isDead + strings.Replace(deleteIf, "r(", "s(", 1) + "not safe(e) and " + isDead, Full, ""},
		{"all", deleteIf + isDead + "strategy main = all r", Full, ""},
		{"only what is reached", deleteIf + "EO entry and " + isDead, Full, ""},
		{"with more", deleteIf + isDead + strings.Replace(propagateIf, "r(", "s(", 1) + isKnown, Full, ""},
		{"an unsound rule that never runs", deleteIf + isDead + "rule bad(n: node, e: expr)\n n: write e => skip\nstrategy main = r", Full, ""},
		{"as Windows saves it", "\xef\xbb\xbf" + strings.ReplaceAll(deleteIf+isDead, "\n", "\r\n"), Full, ""},

		{"once", deleteIf + isDead + "strategy main = once r", Partial, "can go"},
		{"only constants", "rule r(n: node, x: var, c: const)\n n: x := c => skip\n if " + isDead, Partial, "can go"},

		{"nothing", deleteIf + "false", Wrong, "it rewrites nothing"},
		{"no rule", "# I ran out of time\n", Invalid, ""},
		{"keeps the statement", "rule r(n: node, x: var, e: expr)\n n: x := e => skip; x := e", Wrong, "makes 0 of"},
		{"only renames", "rule r(n: node, x, t: var, e: expr)\n n: x := e => t := e\n if fresh(t) and " + isDead, Wrong, "makes 0 of"},
		{"only moves", "rule r(n, m: node, x: var, e: expr, s: stmt)\n n: x := e => skip\n m: s => x := e; s\n" +
			" if n != m and AX node(m) and AY node(n) @ m\nstrategy main = once r", Wrong, "makes 0 of"},
		{"takes a store for a definition", deleteIf + "not EX E[not may_def(x) U use(x)]", Wrong, "unsound"},
		{"ends no loop", deleteIf + "not EX E[not def(x) U (use(x) and not stmt(if _))]", Wrong, "unsound"},
		{"a rare unsound case", deleteIf + isDead + "rule s(n: node, x: var)\n n: x := x * 7919 => skip", Wrong, "unsound"},
		{"breaks the graph", "rule r(n: node, e: expr)\n n: if e => skip", Wrong, "ill-formed"},

		{"asks an analysis", deleteIf + "not EX needed(x)", Invalid, "the standard `needed` may not be used here"},
		{"asks it in a macro", "let m(x: var) = needed(x)\n" + deleteIf + "true\n choose not EX m(x)", Invalid, "`needed`"},
		{"doubles", "rule r(n: node, x: var, e: expr)\n n: x := e => x := min(e, e)\nstrategy main = repeat r", Review, "keeps growing"},
		{"searches for ever", deleteIf + "forall a: node. forall b: node. forall c: node. forall d: node. forall f: node. " +
			"forall g: node. forall h: node. forall i: node. forall j: node. forall k: node. forall l: node.\n" +
			" (EF node(a) or EF node(b) or EF node(c) or EF node(d) or EF node(f) or EF node(g) or EF node(h) or EF node(i)" +
			" or EF node(j) or EF node(k) or EF node(l) or EF exit) and " + isDead, Review, "budget"},
	}...)
}

func TestConstantsByEffect(t *testing.T) {
	copies := "rule s(n: node, y, z: var)\n in n: y => z\n if y != z and (stmt(y := z) followed by (not may_def(y) and not may_def(z)))\n"
	expectAll(t, example(t, "dead_code", "constants"), []answerCase{
		{"then deletes", propagateIf + isKnown + strings.Replace(deleteIf, "r(", "s(", 1) + isDead, Full, ""},
		{"only deletes", deleteIf + isDead, Wrong, "makes 0 of"},
		{"then copies", propagateIf + isKnown + copies, Full, ""},
		{"only whole right sides", "rule r(n: node, x, y: var, c: const)\n n: x := y => x := c\n if " + isKnown, Partial, "need not read"},
		{"overflows, so that no run can tell", "rule r(n: node, y: var)\n in n: y => 9223372036854775807 + 1\n if safe(y)", Wrong, ""},
	}...)
}

func TestTradingMoreOftenCostsNothing(t *testing.T) {
	const double = "rule r(n: node, e: expr)\n in n: e * 2 => e + e\n"
	task := taskOf(t, "kind = 'rule'\nreference = 'r.trans'\ngenerated = 20\nvisible = ['v.ir']",
		"r.trans", double, "v.ir", "read x\nwrite x * 2 * 2")
	expectAll(t, task, answerCase{"repeat", double + "strategy main = repeat r", Full, ""})
}

func TestDeletingWhatABranchCutsOffIsNotFoldingIt(t *testing.T) {
	task := taskOf(t, "kind = 'rule'\ncost = 'rewrites'\nreference = 'r.trans'\ngenerated = 20\nvisible = ['v.ir']",
		"r.trans", "rule r(n, m: node)\n n: if true => skip\n remove_edge(n, m, else)",
		"v.ir", "if true { write 1 } else { x := 2 }")
	expectAll(t, task, answerCase{"dead code", deleteIf + isDead, Wrong, "makes 0 of"})
}

func TestLoopsByEffect(t *testing.T) {
	const reverse = "rule r(n, h: node, i: var, lo, hi: expr, body: block)\n n: for i := lo to hi as h { body } => %s\n" +
		" if steady(h, i, lo, hi) and not dep(h: <) and dead_after(h, i)\n"
	expectAll(t, example(t, "loops", "reverse"), []answerCase{
		{"counts up, and mirrors the index", strings.Replace(reverse, "%s", "for i := lo to hi { body[i -> lo + hi - i] }", 1), Full, ""},
		{"overlooks far dependences", strings.NewReplacer("%s", "for i := hi downto lo { body }", "<)", "< within 3)").Replace(reverse),
			Wrong, "on this program"},
		{"only shifts the index", strings.Replace(reverse, "%s", "for i := lo + 1 to hi + 1 { body[i -> i - 1] }", 1), Wrong, "transforms 0 of"},
	}...)
}

func TestWhatCannotBeComparedIsForTheInstructor(t *testing.T) {
	spelled := func(v, with string) string {
		return "rule r(n: node, e: expr, " + v + ": var)\n n: write e => " + with + "\n if fresh(" + v + ")"
	}
	expectAll(t, taskOf(t, "kind = 'rule'\nreference = 'r.trans'\ngenerated = 20", "r.trans", spelled("t", "t := e; write t")),
		answerCase{"other names", spelled("u", "skip; u := e; write u"), Full, ""},
		answerCase{"another graph", spelled("t", "t := e; t := t; write t"), Review, "cannot judge"},
		answerCase{"nothing", deleteIf + "false", Wrong, "nothing"})
}

func TestTasksAboutSkipsAndUnreachableCode(t *testing.T) {
	for _, name := range []string{"remove_skip", "unreachable_code"} {
		right := "strategy main = " + name
		task := taskOf(t, "kind = 'rule'\nreference = 'r.trans'\ngenerated = 20\nvisible = ['v.ir']\nallow = ['"+name+"']",
			"r.trans", right, "v.ir", "skip\nx := 1\nreturn\nwrite x")
		expectAll(t, task, answerCase{name, right, Full, ""},
			answerCase{"only adds skips", "rule r(n: node, x: var, e: expr)\n n: x := e => skip; x := e", Wrong, "makes 0 of"})
	}
}

func TestFeaturesThatAreNotInPlayFailNobody(t *testing.T) {
	for features, want := range map[string]Status{"['loops']": Full, "['pointers']": Wrong} {
		task := taskOf(t, "kind = 'rule'\nreference = 'r.trans'\nfeatures = "+features, "r.trans", propagateIf+isKnown)
		expectAll(t, task, answerCase{features, propagateIf + "stmt(y := c) followed by not def(y)", want, ""})
	}
}

func TestHiddenProgramsStayHidden(t *testing.T) {
	const secret = "func secret_name() {\n write 1\n write 2\n write 3\n secret := 41\n secret := 42\n write 4\n write secret\n}\n"
	only := "(exists c: const. stmt(x := c) and c * c == 1681) and EY EY EY EY entry"
	task := taskOf(t, "kind = 'rule'\nreference = 'r.trans'\nhidden = ['h.ir']\nfeatures = []\ngenerated = 40",
		"r.trans", deleteIf+isDead, "h.ir", secret)
	for text, status := range map[string]Status{
		deleteIf + isDead + " and not (" + only + ")":                      Partial,
		deleteIf + isDead + " or EY (" + only + ")\nstrategy main = all r": Wrong,
	} {
		m := expectOf(t, task, folderOf(t, "t.trans", text), status, "only a hidden program shows this")
		if strings.Contains(m.Summary+m.Feedback, "secret") || !strings.Contains(m.Note, "h.ir") {
			t.Errorf("%+v", m)
		}
	}
}

func TestAMarkDependsOnNoOther(t *testing.T) {
	const submissions = "../../examples/dead_code/submissions/"
	marksOf := func(order ...string) map[string]Mark {
		a, err := Load("../../examples/dead_code/assignment.toml")
		must(t, err)
		marks := map[string]Mark{}
		for _, name := range order {
			marks[name], err = a.Tasks[1].Mark(t.Context(), submissions+name)
			must(t, err)
		}
		return marks
	}
	if diff := cmp.Diff(marksOf("timid", "broken", "subtle"), marksOf("subtle", "broken", "timid")); diff != "" {
		t.Error(diff)
	}
}

// With so few generated programs, only those written for the answer's numbers can show these faults.
func TestFaultsJustPastARulesNumbers(t *testing.T) {
	for _, c := range []struct{ reference, right, wrong string }{
		{"loops/reference/reverse", "h: <", "h: < within 1000"},
		{"loops/reference/interchange", "outer: <,", "outer: < within 20,"},
		{"loops/reference/interchange", "inner: >", "inner: > within 64"},
		{"tiling/reference/fuse", ": >", ": > within 16"},
		{"tiling/reference/tile", "ii + 31", "ii + 32"},
		{"tiling/reference/tile", "jj + 31", "jj + 30"},
	} {
		reference, err := os.ReadFile("../../examples/" + c.reference + ".trans")
		must(t, err)
		task := taskOf(t, "kind = 'rule'\nreference = 'r.trans'\ngenerated = 1\nvisible = ['*.ir']\n"+
			"allow = ['steady', 'invariant', 'dead_after']", "r.trans", string(reference),
			"v.ir", "func f(a: [3][3]int) {\n for i := 0 to 2 { for j := 0 to 2 { a[i][j] := j } }\n for i := 0 to 2 { a[i][0] := 7 }\n}")
		expectAll(t, task, answerCase{c.wrong, strings.Replace(string(reference), c.right, c.wrong, 1), Wrong, "unsound"})
	}
}
