package syntax_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

const standard = `
# x may be read
# before it is overwritten.
let live(x: var) = E[not def(x) U use(x)]
let inside(h: node) = EF node(h)
let invariant(h: node, e: expr) = not exists m: node. (inside(h) and not trans(e)) @ m
let counted(init, test, next: node, i: var) = node(init) or node(test) or node(next) or def(i)

# Delete a dead assignment.
rule dead(n: node, x: var, e: expr)
  n: x := e => skip
  if not EX live(x)  # the usual test

strategy tidy = repeat dead
`

type params []ir.MetaKind

func (p params) Params() []ir.MetaKind { return p }

func library() *syntax.Library {
	v, e := params{ir.MetaVar}, params{ir.MetaExpr}
	return syntax.NewLibrary(fstest.MapFS{"all.trans": {Data: []byte(standard)}}, map[string]syntax.Predicate{
		"def": v, "use": v, "may_def": v, "fresh": v, "trans": e, "safe": e, "call": params{},
		"node": params{ir.MetaNode}, "occurs": params{ir.MetaVar, ir.MetaExpr},
	})
}

func source(text string) *ir.Source { return &ir.Source{Name: "r.trans", Text: []byte(text)} }

func load(t *testing.T, text string, options syntax.Options) *syntax.File {
	t.Helper()
	file, err := library().Load(source(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func Example() {
	file, err := library().Load(source(`
rule unread(n: node, y: var)
  n: y := _ => skip
  if ¬ EX live(y)`), syntax.Options{})
	if err != nil {
		panic(err)
	}
	condition := file.Rules[0].Cases[0].If
	fmt.Println(condition)
	fmt.Println(condition.Args[0].Args[0].Body)
	// Output:
	// not EX live(y)
	// E[not def(y) U use(y)]
}

var formulas = map[string]string{
	"not EX.else live(i) @ t":                                   "not EX.else live(i) @ t",
	"not (call @ t) or call and (call or exit)":                 "not (call @ t) or call and (call or exit)",
	"((call and exit)) or entry":                                "call and exit or entry",
	"call → (exit → entry)":                                     "call implies (exit implies entry)",
	"call implies exit implies entry":                           "call implies (exit implies entry)",
	"!call && a == b || a < 2":                                  "not call and a == b or a < 2",
	"∃ x, y: var. def(x) ∧ ∀ n: node. node(n)":                  "exists x: var. exists y: var. def(x) and (forall n: node. node(n))",
	"(a + 1) * 2 >= min(a, -3)":                                 "(a + 1) * 2 >= min(a, -3)",
	"(a && b) == true":                                          "(a && b) == true",
	"A[def(A) W E[true S stmt(a[i] := _)]]":                     "A[def(A) W E[true S stmt(a[i] := _)]]",
	"stmt(y := 1) followed by not def(y)":                       "stmt(y := 1) followed by not def(y)",
	"call and (exit preceded by (call or exit))":                "call and (exit preceded by (call or exit))",
	"stmt(if _) or stmt(return) or stmt(_)":                     "stmt(if _) or stmt(return) or stmt(_)",
	"stmt(x := f(a, _)) or stmt(var x: _)":                      "stmt(x := f(a, _)) or stmt(var x: _)",
	"dep(a ~ b: >, c:=, d: < within 2, from: call, to: use(x))": "dep(a ~ b: >, c: =, d: < within 2, from: call, to: use(x))",
	"def(_) and type(*p, *int)":                                 "def(_) and type(*p, *int)",
	"call @ 7.2.init or node(7) @ exit":                         "call @ 7.2.init or node(7) @ exit",
	"call\n  and\n  exit # why\n":                               "call and exit",
	"exists f: op. exists c: const. c is 1 f 2":                 "exists f: op. exists c: const. c is (1 f 2)",
}

func TestFormulasPrintAsTheyParse(t *testing.T) {
	for text, want := range formulas {
		for _, text := range []string{text, want} {
			if q, err := library().Query(source(text), "", nil); err != nil {
				t.Errorf("%s: %v", text, err)
			} else if got := q.Formula.String(); got != want {
				t.Errorf("%s prints as %s, want %s", text, got, want)
			}
		}
	}
}

func TestSlots(t *testing.T) {
	q, err := library().Query(source("exists m: node. invariant(m, x + a) @ top and use(top)"), "x: var", nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	use := q.Formula.Args[0].Args[0].Args[0]
	for _, v := range append(append(q.Declared, q.Names...), q.Formula.Var, use.Body.Args[0].Var) {
		got = append(got, fmt.Sprintf("%d %s: %s", v.ID, v.Name, v.Meta))
	}
	got = append(got, use.Body.String(), use.Text(), fmt.Sprint(q.Slots))
	want := []string{
		"0 x: var", "1 a: var", "2 top: node", "3 top: var", "4 m: node", "5 m2: node",
		"not (exists m2: node. (inside(m) and not trans(x + a)) @ m2)", "invariant(m, x + a)", "6",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const everyAction = `rule r(n, m, h: node, x: var, e: expr, f: op, t: stmt)
  n: x := e f 1 => x := e; if x > 0
  in n: e + 0 => e
  remove m
  add_edge(n, exit, else)
  remove_edge(n, m, seq)
  split_edge(entry, m, seq, x := e; skip)
  before_loop(h, t)
  m: t => skip
rule r(n, h: node, i, x: var, lo, hi: expr, s: const, size: const = 4, t: stmt, b: block)
  n: for i := lo to hi by s as h { t; write x; b } => each k := 0 to size - 1 { b[i -> i + k, x -> 1] }
rule r(n, m: node, i, x: var, e, lo, hi: expr, b: block)
  n: while e + lo < hi { if x[i] as m { b } else { _ } } => each p in b { for i := lo and 0 downto hi and 1 step 2 { p } }
`

func TestActionsPrintAsWritten(t *testing.T) {
	spread := strings.NewReplacer("{ ", "{\n", " }", "\n}", " => ", "\n=>\n", "; ", ";\r\n", " else {", "\nelse {")
	for _, text := range []string{everyAction, spread.Replace(everyAction)} {
		got := ""
		for _, c := range load(t, text, syntax.Options{}).Rules[0].Cases {
			got += strings.SplitAfter(c.Text(), "\n")[0]
			for _, a := range c.Actions {
				got += "  " + a.String() + "\n"
			}
		}
		if diff := cmp.Diff(everyAction, got); diff != "" {
			t.Error(diff)
		}
	}
}

func describe(s *syntax.Strategy) string {
	if s.Rule != nil {
		return [...]string{syntax.Once: "once ", syntax.All: "all "}[s.Op] + s.Rule.Name
	}
	text := "(" + [...]string{syntax.Then: "then", syntax.Or: "or", syntax.Repeat: "repeat", syntax.MatchIn: "match"}[s.Op]
	for _, v := range s.Metas {
		text += " " + v.Name + ":"
	}
	for _, arg := range s.Args {
		text += " " + describe(arg)
	}
	return text + ")"
}

func TestMainStrategy(t *testing.T) {
	const rules = "rule b(n: node)\n remove n\nrule a(n: node)\n remove n\nrule b(m: node)\n remove m\n"
	for text, want := range map[string]string{
		"": "(then b a)",
		"strategy main = repeat a or once b then all dead then tidy": "(then (or (repeat a) once b) all dead (repeat dead))",
		"strategy main = a then match (x: var) def(x) in match (y: var) (x != y) in a then b": "" +
			"(then a (match x: (match x: y: (then a b))))",
		"strategy main = match (t: var) fresh(t) in c\nrule c(n: node, t: var)\n n: skip => t := 0": "(match t: c)",
	} {
		main, err := load(t, rules+text, syntax.Options{}).Main()
		if err != nil || describe(main) != want {
			t.Errorf("%s: got %s, %v; want %s", text, describe(main), err, want)
		}
	}
}

func TestOwnNamesHideStandardOnesInTheirFileAlone(t *testing.T) {
	const text = "let live(x: var) = use(x)\n witness x == 0\nrule r(n: node, x: var)\n remove n\n if live(x)"
	file := load(t, text, syntax.Options{})
	dead, err := file.Lookup("dead")
	if err != nil {
		t.Fatal(err)
	}
	own, std := file.Rules[0].Cases[0].If, dead.Rule.Cases[0].If.Args[0].Args[0]
	got := []string{own.Body.String(), own.Why.String(), std.Body.String(), file.Analyses[0].Name}
	if diff := cmp.Diff([]string{"use(x)", "x == 0", "E[not def(x) U use(x)]", "live"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestImportsFromDisk(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"lib/a.trans": `import "../b.trans"` + "\nlet a = b", "b.trans": "let b = call\nstrategy main = dead",
	} {
		_ = os.Mkdir(filepath.Join(dir, "lib"), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	src := source("import \"lib/a.trans\"\nimport \"b.trans\"\nrule r(n: node)\n remove n\n if a and b")
	src.Name = filepath.Join(dir, "r.trans")
	file, err := library().Load(src, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if main, _ := file.Main(); describe(main) != "r" {
		t.Errorf("main is %s", describe(main))
	}
}

func TestItems(t *testing.T) {
	items, err := library().Items()
	if err != nil {
		t.Fatal(err)
	}
	want := syntax.Item{
		Keyword: "rule", Name: "dead", File: "std/all.trans", Doc: "Delete a dead assignment.",
		Text: standard[strings.Index(standard, "# Delete"):strings.Index(standard, "\nstrategy")],
	}
	if diff := cmp.Diff(want, items[1]); diff != "" {
		t.Error(diff)
	}
}

func TestLibraryIsSharedBetweenGoroutines(t *testing.T) {
	lib := library()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if file, err := lib.Standard("tidy"); err != nil || file.Rules[0].Name != "dead" {
				t.Error(file, err)
			}
		})
	}
	group.Wait()
}

func exampleFiles(t testing.TB) []string {
	paths, _ := filepath.Glob("../../testdata/prove/*.trans")
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	if texts == nil {
		t.Fatal("no rule files")
	}
	return texts
}

// Whatever loads must print as a formula that loads and prints the same.
func FuzzLoad(f *testing.F) {
	for _, text := range append(exampleFiles(f), everyAction, standard) {
		f.Add(text)
	}
	for text := range formulas {
		f.Add(text)
	}
	lib := library()
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := lib.Load(source(text), syntax.Options{FS: fstest.MapFS{}}); err != nil {
			placed, ok := errors.AsType[*ir.Error](err)
			if !ok || strings.Contains(placed.Cause, "%!") && !strings.Contains(text, "%!") {
				t.Fatalf("a poor error: %v", err)
			}
		}
		q, err := lib.Query(source(text), "", nil)
		if err != nil {
			return
		}
		again, err := lib.Query(source(q.Formula.String()), "", nil)
		if err != nil || again.Formula.String() != q.Formula.String() {
			t.Fatalf("%s does not read back: %v", q.Formula, err)
		}
	})
}

func TestExampleFilesLoad(t *testing.T) {
	for _, text := range exampleFiles(t) {
		if _, err := library().Load(source(text), syntax.Options{}); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}
