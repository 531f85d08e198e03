package transcheck_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"transcheck"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/lang"
	"transcheck/trans"
)

var headerFiles = flag.Int("headers", 4, "the number of files of generated loop headers to hold against gcc")

// A cInteger is a type of C, with the values at its ends and around zero.
type cInteger struct {
	name  string
	edges []string
}

var cIntegers = []cInteger{
	{"int", strings.Fields("-2147483648 -2147483645 -3 -1 0 1 2 7 12 2147483641 2147483646 2147483647")},
	{"long", strings.Fields("-9223372036854775807 -9223372036854775800 -3 0 1 7 12 9223372036854775801 9223372036854775807")},
	{"unsigned", strings.Fields("0 1 2 7 12 2147483647 2147483650 4294967288 4294967294 4294967295")},
	{"unsigned long", strings.Fields("0 1 2 7 12 4294967295 4294967298 18446744073709551609 18446744073709551615")},
	{"unsigned char", strings.Fields("0 1 2 7 12 127 250 254 255")},
	{"short", strings.Fields("-32768 -32765 -1 0 1 7 12 32760 32767")},
}

// loopForms are loops over a, b and c. The capitals are filled in at random: UP and DOWN are tests, S a stride, and BODY
// uses the value in its parentheses.
var loopForms = []string{
	"for (i = a; i UP b; i += S) BODY(i)",
	"for (i = a; i DOWN b; i -= S) BODY(i)",
	"for (i = 0; b DOWN i; i++) BODY(i)",
	"for (i = a; i + c UP b; i += S) BODY(i)",
	"for (i = a; i - 1 DOWN b; i -= S) BODY(i)",
	"for (i = a; 2 * i UP b; i++) BODY(i)",
	"for (i = a; i UP b && i UP c; i += S) BODY(i)",
	"for (i = a; i UP b && c; i++) BODY(i)",
	"for (i = a; !(i >= b || i == c); i++) BODY(i)",
	"for (i = a; i; i -= S) BODY(i)",
	"for (i = a; i UP b; i += c) BODY(i)",
	"for (i = a, j = b; i UP j; i += S, j--) BODY(i ^ j)",
	"for (i = a, j = c; i UP b; i += S, j += S) BODY(j)",
	"for (i = 0, j = a; i UP b; j -= c, i++) BODY(j)",
	"for (; a UP b; a++, b -= S) BODY(a)",
	"while (a--) BODY(a)",
	"while (a-- DOWN b) BODY(a)",
	"while (--a DOWN b) BODY(a)",
	"while (a++ UP b) BODY(7)",
	"while (a UP b) BODY(a++)",
	"while (a DOWN b) { a -= S; if (a & 1) continue; BODY(a) }",
	"while (a UP b) { a += 3; BODY(a) a--; }",
	"if (a) do BODY(a) while (--a);",
	"do BODY(a) while (a--);",
	"i = a; if (i < b) do { BODY(i) i += S; } while (i UP b);",
	"do { a += S; BODY(a) } while (a UP b);",
	"do BODY(a) while (++a UP b && a UP c);",
	"for (global = a; global UP b; global += S) BODY(global)",
	"for (global = 0; global UP c; global++) for (j = a; j UP b; j += S) BODY(j + global)",
	"for (i = a; i UP b; i++) for (global = i; global DOWN a; global--) BODY(global)",
	"for (p = cells + a; p UP cells + b; p += S) BODY(*p)",
	"for (p = cells + a, q = cells + b; p DOWN q; p--) BODY(p[-1])",
	"p += c; q += b; while (p UP q) BODY(*p++)",
	"while (a--) BODY(*p++)",
	"for (i = a; i UP b; i++, p += S) BODY(p[1])",
}

const headersPrologue = "#include <stdio.h>\nunsigned long cells[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};\n"

// A headerGenerator makes functions that each hold one loop, and return a digest of what it did.
type headerGenerator struct {
	cGenerator
	bodies []string
}

func (g *headerGenerator) integer() cInteger { return cIntegers[g.IntN(len(cIntegers))] }

// function returns the text of a function, and the types of its parameters.
func (g *headerGenerator) function(name string) (string, [3]cInteger) {
	index := g.integer()
	params := [3]cInteger{index, index, index}
	if g.IntN(3) == 0 {
		params[g.IntN(3)] = g.integer()
	}
	loop := g.pick(loopForms...)
	for _, choices := range [][]string{{"UP", "<", "<=", "!="}, {"DOWN", ">", ">=", "!="}, {"S", "1", "1", "2", "3"}} {
		for strings.Contains(loop, choices[0]) {
			loop = strings.Replace(loop, choices[0], g.pick(choices[1:]...), 1)
		}
	}
	before, rest, _ := strings.Cut(loop, "BODY(")
	value, after, _ := strings.Cut(rest, ")")
	loop = before + fmt.Sprintf(g.pick(g.bodies...), value) + after
	result := g.pick("h", "h * 5 + i", "h * 5 + i + 3ul * j + 7ul * a + 11ul * b + 13ul * (p - cells)")
	return strings.ReplaceAll(fmt.Sprintf("%[1]s global;\nunsigned long %[2]s(%[3]s a, %[4]s b, %[5]s c) {\n"+
		"  %[1]s i = 0, j = 0;\n  unsigned long h = 1, *p = cells, *q = cells;\n  global = 0;\n  %[6]s\n  return %[7]s + global;\n}\n",
		index.name, name, params[0].name, params[1].name, params[2].name, loop, result), "global", name+"_index"), params
}

// arguments returns three values, of which the first two are mostly near each other.
func (g *headerGenerator) arguments(params [3]cInteger) []string {
	near := g.Float64()
	var args []string
	for _, param := range params {
		at := int(near*float64(len(param.edges))) + g.IntN(5) - 2
		if g.IntN(4) == 0 || len(args) == 2 && g.IntN(2) == 0 {
			at = g.IntN(len(param.edges))
		}
		args = append(args, param.edges[max(0, min(at, len(param.edges)-1))])
	}
	return args
}

// A headerCall is a call on which the original ends soon, and without undefined behaviour.
type headerCall struct {
	name string
	args []string
}

func runCall(t *testing.T, file *transcheck.File, call headerCall, steps int) *lang.Run {
	t.Helper()
	in, err := file.Input(call.name, call.args)
	if err != nil {
		t.Fatal(err)
	}
	return file.Run(t.Context(), in, lang.RunOptions{Steps: steps, Record: true})
}

// outcomeOf returns the output and the result of a run.
func outcomeOf(t *testing.T, run *lang.Run) string {
	t.Helper()
	var outcome struct{ Output, Result json.RawMessage }
	whole, err := json.Marshal(run.JSON)
	if err == nil {
		err = json.Unmarshal(whole, &outcome)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s %s", outcome.Output, outcome.Result)
}

// TestLoopHeadersOfEveryForm rewrites generated loops without verifying them, and runs both versions on the values at
// the ends of their types: as C under gcc's sanitizers, and as .ir in the interpreter.
func TestLoopHeadersOfEveryForm(t *testing.T) {
	testenv.Tool(t, "gcc")
	const functions = 40
	for seed := range *headerFiles {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := &headerGenerator{cGenerator: cGenerator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}}
			rule := []string{"reverse", "unroll", "normalize", "strip_mine"}[seed%4]
			g.bodies = []string{"h += 77ul ^ (unsigned long)(%s);"}
			if rule != "reverse" {
				g.bodies = []string{"h = h * 31 + (%s);", `printf("%%lu\n", (unsigned long)(%s));`}
			}
			source, types := headersPrologue, make([][3]cInteger, functions)
			for at := range types {
				var made string
				made, types[at] = g.function(fmt.Sprint("loop", at))
				source += made
			}
			file := parseC(t, source)
			var calls []headerCall
			for at, params := range types {
				for range 40 {
					call := headerCall{fmt.Sprint("loop", at), g.arguments(params)}
					if runCall(t, file, call, 2000).Status == interp.OK {
						calls = append(calls, call)
					}
				}
			}
			checkHeadersInC(t, file, rewriteMost(t, file, rule, functions), calls)
			checkHeadersInIR(t, file, rule, functions, calls)
		})
	}
}

// rewriteMost returns the text that a rule makes of a file with so many loops.
func rewriteMost(t *testing.T, file *transcheck.File, rule string, loops int) []byte {
	t.Helper()
	rules, err := trans.Load(rule)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := transcheck.Apply(t.Context(), rules, file, transcheck.ApplyOptions{Verify: transcheck.Trust})
	if err != nil || outcome.Err() != nil {
		t.Fatal(err, outcome.Err())
	}
	for _, left := range outcome.LeftOut {
		t.Logf("left out of `%s`: %v", strings.Split(string(file.Program().Source.Text), "\n")[left.Node.Line-1], left.Reason)
	}
	if outcome.Count < loops*2/3 {
		t.Errorf("%s rewrites %d of %d loops", rule, outcome.Count, loops)
	}
	return outcome.Text
}

func checkHeadersInC(t *testing.T, file *transcheck.File, after []byte, calls []headerCall) {
	t.Helper()
	var main strings.Builder
	for _, call := range calls {
		fmt.Fprintf(&main, "printf(\"%[1]s(%[2]s) = %%lu\\n\", %[1]s(%[2]s));\n", call.name, strings.Join(call.args, "ul, ")+"ul")
	}
	driver := "int main(void) {\nsetbuf(stdout, 0);\n" + main.String() + "}\n"
	want, isDefined := gccPrints(t, string(file.Program().Source.Text)+driver)
	if !isDefined {
		t.Fatalf("the interpreter has missed undefined behaviour: %s", want)
	}
	got, _ := gccPrints(t, string(after)+driver)
	gotLines := strings.Split(got, "\n")
	for at, line := range strings.Split(want, "\n") {
		if gotLines[min(at, len(gotLines)-1)] != line {
			t.Fatalf("got %q, want %q, from\n%s\nwhich was\n%s", gotLines[min(at, len(gotLines)-1)], line, after, file.Program().Source.Text)
		}
	}
}

func checkHeadersInIR(t *testing.T, c *transcheck.File, rule string, loops int, calls []headerCall) {
	t.Helper()
	parse := func(source []byte) *transcheck.File {
		file, err := transcheck.Parse(&ir.Source{Name: "p.ir", Text: source}, transcheck.LoadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	before := parse(text.Format(c.Program()))
	after := parse(rewriteMost(t, before, rule, loops))
	for _, call := range calls {
		want, got := runCall(t, before, call, 2000), runCall(t, after, call, 20000)
		// The interpreter gives up on an int beyond 64 bits, and the new index is an int.
		if isHuge := len(strings.Join(call.args, "")) > 18; isHuge && got.Status == interp.Limit {
			continue
		}
		if got.Status != interp.OK || outcomeOf(t, got) != outcomeOf(t, want) {
			t.Fatalf("%v gives %v (%s), not %v, in\n%s\nwhich was\n%s", call, outcomeOf(t, got), got.Cause, outcomeOf(t, want),
				after.Program().Source.Text, before.Program().Source.Text)
		}
	}
}
