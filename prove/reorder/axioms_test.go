package reorder_test

// These tests hold the axioms of axioms.go against the predicates. Each takes random programs on which a predicate holds,
// does all that its axiom allows, and compares the runs.

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

var rounds = flag.Uint64("rounds", 1000, "random programs for each axiom")

type random struct{ *rand.Rand }

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, 14))} }

func (r random) pick(options ...string) string { return options[r.IntN(len(options))] }

// program puts statements into a function that ends by writing out what they may have changed.
func program(t *testing.T, statements string) *ir.Program {
	t.Helper()
	source := `global g: int
func put(k: int, to: [40]int) { to[20 + k % 3] := k }
func say(k: int) { write k }
func main() {
  var a: [40]int; var b: [40]int; var s: int; var t: int; var x: int; var i: int; var j: int; var k: int; var p: *int
  var u: [30]int
  for z := 0 to 39 { a[z] := z; b[z] := 3 * z }
  p := &x
` + statements + `
  for z := 0 to 39 { write 1000 * a[z] + b[z] }
  write s; write x
}`
	prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(source)})
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return prog
}

// outcome returns the events of a run, or the first few of an endless one. It reports false if the run goes wrong.
func outcome(t *testing.T, prog *ir.Program) (events []int64, ok bool) {
	t.Helper()
	const most = 400
	input, err := interp.ParseArgs(prog, "main", nil)
	if err != nil {
		t.Fatal(err)
	}
	run := interp.Compile(prog).Run(t.Context(), input, interp.Options{Steps: 20_000, Event: func(e interp.Event) bool {
		events = append(events, int64(e.Value.Bits))
		return len(events) < most
	}})
	return events, run.Status == interp.OK || len(events) == most
}

func load(t *testing.T, source string) *trans.Rules {
	t.Helper()
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(source)}, syntax.Options{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return rules
}

// firstLine is where program puts its statements.
const firstLine = 9

func matches(t *testing.T, rule string, prog *ir.Program) bool {
	t.Helper()
	result, err := load(t, rule).Match(t.Context(), prog, trans.Options{At: firstLine})
	if err != nil {
		t.Fatal(err)
	}
	return len(result.Matches) > 0
}

// statement returns one that reads some indices. Between them they use all that an axiom speaks of.
func (r random) statement(indices ...string) string {
	index := func() string { return r.pick(indices...) }
	element := func() string {
		return r.pick("a", "b") + "[20 + " + r.pick(index(), index(), index()+" + 1", index()+" - 2", index()+" - "+index(), "0") + "]"
	}
	if r.IntN(2) == 0 {
		return element() + " := " + r.pick(element()+" + 1", index(), index())
	}
	return r.pick(
		"t := "+element(), element()+" := t", "t := "+index()+"; "+element()+" := t * 2",
		"s := s + "+element(), "s := 2 * s + 1", "*p := "+index(), element()+" := x", "put("+index()+", a)", "say("+index()+")",
		"if "+index()+" == 2 { write 7 }", "while "+index()+" == 2 { write 8 }", "while t == 21 { write 9 }",
		"if "+index()+" == 3 { "+element()+" := 1 / ("+index()+" - 3) }",
		"if "+index()+" == 1 { var u: [20 - "+index()+"]int; u[3] := 1 }", "skip")
}

// A header is that of a loop whose range is known.
type header struct {
	index             string
	first, last, step int
	shift             string // an outer index that both bounds add, or 0
}

func (r random) header(index string, outer ...string) header {
	h := header{index, r.IntN(3), 2 + r.IntN(4), 1 + r.IntN(4)/3, r.pick(append(outer, "0", "0")...)}
	if r.IntN(4) == 0 {
		h.first, h.last, h.step = h.last, h.first, -h.step
	}
	return h
}

func (h header) String() string {
	direction := map[bool]string{true: "to", false: "downto"}[h.step > 0]
	return fmt.Sprintf("for %s := %d + %s %s %d + %[3]s step %[6]d", h.index, h.first, h.shift, direction, h.last, max(h.step, -h.step))
}

// A trip is one iteration of such a loop.
type trip struct {
	loop         string // the name of its head
	header       header
	value, count int
}

func (h header) trips(loop string, outer int) (all []trip) {
	if h.shift == "0" {
		outer = 0
	}
	for value := h.first; (h.last-value)*h.step >= 0; value += h.step {
		all = append(all, trip{loop, h, value + outer, len(all)})
	}
	return all
}

// An instance is one run of a block.
type instance struct {
	place       int // in the old order
	block, code string
	trips       []trip
}

// A nest is a loop on i around a block, two loops around a block each, and a last block.
type nest struct {
	text      string
	instances []instance
}

const nestPattern = `rule r(n, o, p, q: node, i, j, k: var, a, b, c, d, e, f: expr, s, t, u: const, one, two: block, head, tail: block)
  n: for i := a to b by s as o { head; for j := c to d by t as p { one }; for k := e to f by u as q { two }; tail } => skip
  if `

func (r random) nest() (n nest) {
	outer := r.header("i")
	first, second := r.header(r.pick("j", "j", "g"), "i"), r.header(r.pick("j", "k"), "i")
	code := map[string]string{
		"head": r.statement("i"), "one": r.statement("i", first.index), "two": r.statement("i", second.index), "tail": r.statement("i"),
	}
	n.text = fmt.Sprintf("%v { %s; %v { %s }; %v { %s }; %s }", outer, code["head"], first, code["one"], second, code["two"], code["tail"])
	if r.IntN(4) == 0 {
		n.text += "\nvar w: *int; w := &k"
	}
	add := func(block string, trips ...trip) {
		n.instances = append(n.instances, instance{len(n.instances), block, code[block], trips})
	}
	for _, o := range outer.trips("o", 0) {
		add("head", o)
		for _, p := range first.trips("p", o.value) {
			add("one", o, p)
		}
		for _, q := range second.trips("q", o.value) {
			add("two", o, q)
		}
		add("tail", o)
	}
	return n
}

// A level is one of a query, with the heads of its loops.
type level struct {
	loops     []string
	direction string
	within    int
}

// A query is the arguments of a `dep`.
type query struct {
	levels   [2]*level // by depth
	from, to string    // a block, or empty
}

func (r random) query() (q query) {
	made := func(loops ...string) *level {
		return &level{loops, r.pick("<", "<", ">", "=", "<=", "!=", "*"), r.IntN(3) * r.IntN(2)}
	}
	if shape := r.IntN(4); shape > 0 {
		q.levels[1] = made([][]string{{"p"}, {"q"}, {"p", "q"}}[shape-1]...)
	}
	if q.levels[1] == nil || r.IntN(2) == 0 {
		q.levels[0] = made("o")
	}
	if q.levels[1] == nil {
		q.from, q.to = r.pick("", "head", "one", "two", "tail"), r.pick("", "head", "one", "two", "tail")
	}
	return q
}

func (q query) String() string {
	var items []string
	for _, l := range q.levels {
		if l != nil {
			items = append(items, strings.Join(l.loops, " ~ ")+": "+l.direction+strings.Repeat(fmt.Sprint(" within ", l.within), min(l.within, 1)))
		}
	}
	if q.from != "" {
		items = append(items, "from: within("+q.from+")")
	}
	if q.to != "" {
		items = append(items, "to: within("+q.to+")")
	}
	return strings.Join(items, ", ")
}

// innermost returns the depth and the heads of the innermost loops named.
func (q query) innermost() (int, []string) {
	if q.levels[1] != nil {
		return 2, q.levels[1].loops
	}
	return 1, q.levels[0].loops
}

func (q query) covers(source, sink instance) bool {
	depth, _ := q.innermost()
	if min(len(source.trips), len(sink.trips)) < depth || q.from != "" && q.from != source.block || q.to != "" && q.to != sink.block {
		return false
	}
	for at, l := range q.levels[:depth] {
		t, u := source.trips[at], sink.trips[at]
		if l == nil {
			l = &level{loops: []string{"o"}, direction: "="}
		}
		distance, step := u.value-t.value, t.header.step
		if step*u.header.step < 0 {
			distance, step = u.count-t.count, 1
		}
		sign := min(max(distance*step, -1), 1)
		directions := [][]string{{">", "!=", "*"}, {"=", "<=", "*"}, {"<", "<=", "!=", "*"}}[sign+1]
		loops := slices.Compact(slices.Sorted(slices.Values([]string{t.loop, u.loop})))
		isNear := l.within == 0 || max(distance, -distance) <= l.within*max(step, -step)
		if !slices.Equal(loops, l.loops) || !slices.Contains(directions, l.direction) || !isNear {
			return false
		}
	}
	return true
}

// shuffle swaps neighbours that a query covers, and reports whether the order has changed.
func (r random) shuffle(list []instance, q query) (changed bool) {
	for range 30 * len(list) {
		at := r.IntN(len(list) - 1)
		if list[at].place < list[at+1].place && q.covers(list[at], list[at+1]) {
			list[at], list[at+1] = list[at+1], list[at]
			changed = true
		}
	}
	return changed
}

// written returns instances as straight code. Each trip of the innermost loops named gets its own private variables.
func written(list []instance, q query, private []string) string {
	var code, declarations []string
	depth, loops := q.innermost()
	for _, x := range list {
		line, name := x.code, "_"
		for at, t := range x.trips {
			line = fmt.Sprintf("%s := %d; %s", t.header.index, t.value, line)
			if at < depth {
				name += fmt.Sprint(t.loop, t.count)
			}
		}
		for _, v := range private {
			if len(x.trips) >= depth && slices.Contains(loops, x.trips[depth-1].loop) {
				line = regexp.MustCompile(`\b`+v+`\b`).ReplaceAllString(line, v+name)
				declarations = append(declarations, "var "+v+name+": "+map[string]string{"t": "int", "u": "[30]int"}[v])
			}
		}
		code = append(code, line)
	}
	return strings.Join(append(declarations, code...), "\n")
}

func TestInstancesWithoutADependenceCommute(t *testing.T) {
	tried := 0
	for seed := range *rounds {
		r := seeded(seed)
		n, q := r.nest(), r.query()
		before := program(t, n.text)
		want, ok := outcome(t, before)
		if !ok || !r.shuffle(n.instances, q) || !matches(t, nestPattern+"not dep("+q.String()+")", before) {
			continue
		}
		tried++
		private := []string{"u"} // nothing reads it, and each store follows a `var`
		_, loops := q.innermost()
		isLive := "exists v: var. (exists m: node. stmt(v := 77) @ m) and (live(v) @ " + strings.Join(loops, " or live(v) @ ") + ")"
		if !matches(t, nestPattern+isLive, program(t, n.text+"\nt := 77")) {
			private = append(private, "t")
		}
		after := written(n.instances, q, private)
		if got, _ := outcome(t, program(t, after)); !slices.Equal(got, want) {
			t.Fatalf("with seed %d, `not dep(%v)` holds of\n%s\nbut this differs:\n%s", seed, q, n.text, after)
		}
	}
	if t.Log(tried, "reorderings"); tried < int(*rounds/10) {
		t.Error("too few were tried")
	}
}

// applied returns what a rule makes of the first loop of a program's statements, or nil if it does not match.
func applied(t *testing.T, rules *trans.Rules, prog *ir.Program) *ir.Program {
	t.Helper()
	result, err := rules.Apply(t.Context(), prog, trans.Options{At: firstLine})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Rewrites) == 0 {
		return nil
	}
	return result.Program
}

func TestComponentsMayRunInOrderOrApart(t *testing.T) {
	const rule = `rule r(n, h: node, i: var, lo, hi: expr, s: const, body, parts: block)
  n: for i := lo to hi by s as h { body } => %s
  if components(h, body, parts)
strategy main = once r`
	replacements := []*trans.Rules{
		load(t, fmt.Sprintf(rule, "for i := lo to hi by s { each part in parts { part } }")),
		load(t, fmt.Sprintf(rule, "each part in parts { for i := lo to hi by s { part } }")),
	}
	tried := 0
	for seed := range *rounds {
		r := seeded(seed)
		var body []string
		for range 2 + r.IntN(3) {
			body = append(body, r.pick(r.statement("i"), r.statement("i"), r.statement("i"), r.pick("var u: [20 - i]int", "u[19 - i] := 1")))
		}
		before := program(t, fmt.Sprintf("%v { %s }", r.header("i"), strings.Join(body, "; ")))
		want, ok := outcome(t, before)
		for _, rules := range replacements {
			if after := applied(t, rules, before); ok && after != nil {
				tried++
				if got, _ := outcome(t, after); !slices.Equal(got, want) {
					t.Fatalf("with seed %d,\n%s\ndiffers from\n%s", seed, text.Format(after), text.Format(before))
				}
			}
		}
	}
	if t.Log(tried, "divisions"); tried < int(*rounds/2) {
		t.Error("too few were tried")
	}
}

func TestProjectionAndSectionVisitTheSamePoints(t *testing.T) {
	rules := load(t, `rule r(n, o, p: node, i, j: var, a, b, c, d, a2, b2, c2, d2: expr, s, t: const, body: block)
  n: for i := a to b by s as o { for j := c to d by t as p { body } }
  => i := 99; j := 99; for j := c2 to d2 by t { i := 99; for i := a2 to b2 by s { body } }
  if projection(o, p, c2, d2) and section(o, p, a2, b2)
strategy main = once r`)
	tried := 0
	for seed := range *rounds {
		r := seeded(seed)
		affine := func() string { return fmt.Sprint(r.pick("i", "i", "2 * i", "-i", "0", "s"), " + ", r.IntN(9)-3) }
		bound := func() string {
			return r.pick(affine(), affine(), affine(), r.pick("min", "max")+"("+affine()+", "+affine()+")",
				"floordiv("+affine()+", 2)", "("+affine()+") / 3")
		}
		before := program(t, fmt.Sprintf("%v { for j := %s %s %s step %s { write 100 * i + j } }",
			r.header("i", "s"), bound(), r.pick("to", "downto"), bound(), r.pick("1", "1", "2", "3")))
		if after := applied(t, rules, before); after != nil {
			tried++
			want, _ := outcome(t, before)
			got, _ := outcome(t, after)
			slices.Sort(want)
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("with seed %d,\n%s\nvisits other points than\n%s", seed, text.Format(after), text.Format(before))
			}
		}
	}
	if t.Log(tried, "nests"); tried < int(*rounds/3) {
		t.Error("too few were tried")
	}
}
