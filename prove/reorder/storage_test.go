package reorder_test

// These tests hold the axioms of storage_axioms.go against the predicates. Each rule here asks for nothing but those
// predicates, and does all that they allow: it moves the element into a buffer, and overwrites what they say is unseen.

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/text"
)

// memoryProgram is like program, with more ways to reach one element. The elements of w start unset.
func memoryProgram(t *testing.T, pointee, statements, afterward string) *ir.Program {
	t.Helper()
	source := `struct pair { at: int, v: int }
const fixed: [2]int = {5, 6}
func put(k: int, to: [40]int) { to[20] := k }
func main() {
  var a: [40]int; var b: [40]int; var u: [40]int; var w: [40]int unset; var r: pair; var copy: pair
  var s: int; var t: int; var x: int; var i: int; var j: int; var k: int; var p: *int; var q: *int
  for z := 0 to 39 { a[z] := z; b[z] := z % 3; u[z] := 2 * z }
  p := &` + pointee + `; q := &fixed[0]
` + statements + `
` + afterward + `
  for z := 0 to 39 { write 1000 * a[z] + b[z] }
  write s; write x; write r.v; write copy.v
}`
	prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(source)})
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return prog
}

// body returns a few statements, most of which access one element.
func (r random) body(elements []string, indices ...string) string {
	own := r.pick(elements...)
	element := func() string { return r.pick(own, own, own, r.pick(elements...)) }
	var list []string
	for range 1 + r.IntN(3) {
		i := r.pick(indices...)
		list = append(list, r.pick(
			own+" := "+own+" + "+i, element()+" := 2 * "+element()+" + 1", "s := 3 * s + "+element(), "s := s + "+element(),
			element()+" := "+i, element()+" := "+i+"; s := 2 * s + "+element(),
			"if "+i+" == 77 { "+element()+" := 1 }", "if "+i+" == 77 { s := "+element()+" }",
			"if "+i+" != 1 { "+element()+" := "+i+" }", "if "+i+" == 77 && "+element()+" > 0 { s := 1 }",
			r.pick("t := 1 - t", "x := "+i, "s := s + x", "b[0] := 1 - b[0]", "r.at := 1 - r.at", "copy := r", "r := copy",
				"p := &a[21]", "put("+i+", a)", "write "+element(), "var u: [40]int", "*p := "+i, "s := s + *p", "p := &u[20]")))
	}
	return strings.Join(list, "; ")
}

func TestStoragePredicatesKeepTheirPromises(t *testing.T) {
	const oneLoop = `rule r(n, h: node, i, v: var, lo, hi, e: expr, s: const, body: block)
  n: for i := lo to hi by s as h { body } => `
	const loop = "for i := lo to hi by s { body[e -> v] }"
	fixed := []string{
		"a[20]", "a[21]", "a[20 + t]", "a[20 + b[0]]", "a[20 + r.at]", "a[20 + x]", "a[20 + i]", "*p", "p[0]", "r.v", "w[0]", "a[99]", "*q",
	}
	moving := []string{"a[20 + j]", "a[20 + j - k]", "a[20 + k + t]", "a[20 + i + j]", "a[20 + b[20 + j]]", "b[20]", "w[20 + j]", "*p"}
	local := []string{"u[20 + i]", "u[20 + i]", "u[19 + i]", "u[20]", "u[20 + t]", "u[20 + b[0]]", "a[20 + i]", "w[20 + i]"}
	for _, c := range []struct {
		name, rule string
		elements   []string
		nested     bool
	}{
		{"a cache", oneLoop + "if s * lo <= s * hi { v := e; e := 777; " + loop + `; e := v }
  if isolated(h, e) and anchored(h, e) and always_loads(body, e) and always_stores(body, e) and fresh(v)`, fixed, false},
		{"a copy", oneLoop + "if s * lo <= s * hi { v := e; " + loop + ` }
  if isolated(h, e) and anchored(h, e) and always_loads(body, e) and read_only(h, e) and fresh(v)`, fixed, false},
		{"a temporary", oneLoop + `for i := lo to hi by s { v := 777; body[e -> v] }
  if scratch(h, e) and fresh(v)`, local, false},
		{"a block", `rule r(n, h, p, q: node, i, j, k, v: var, lo, hi, a, b, c, d, e: expr, r, s, t, x, y: const, body: block)
  n: for i := lo to hi by r as h { for j := a to b by s as p { for k := c to d by t as q { body } } }
  => if r * lo <= r * hi {
       var v: [x][y] like e
       for j := a to b by s { for k := c to d by t { v[(j - a) / s][(k - c) / t] := e } }
       for i := lo to hi by r { for j := a to b by s { for k := c to d by t { body[e -> v[(j - a) / s][(k - c) / t]] } } }
     }
  if isolated(h, e) and indexed_by(h, e, j, k) and always_loads(body, e) and read_only(h, e)
     and most_trips(p, x) and most_trips(q, y) and fresh(v)`, moving, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules, tried := load(t, c.rule+"\nstrategy main = once r"), 0
			for seed := range *rounds {
				r := seeded(seed)
				statements := fmt.Sprintf("%v { %s }", r.header("i"), r.body(c.elements, "i"))
				if c.nested {
					inner := r.pick("for k := 0 to 2", "for k := max(0, x) to min(x + 4, 3) step 2", "for k := 3 downto max(-2, 1 - 2)")
					statements = fmt.Sprintf("%v { %v { %s { %s } } }", r.header("i"), r.header("j"), inner, r.body(c.elements, "i", "k"))
				}
				before := memoryProgram(t, r.pick("x", "a[20]", "r.v", "r.at", "b[0]", "t", "s"), statements, r.pick("", "", "write u[21]"))
				want, ok := outcome(t, before)
				if after := applied(t, rules, before); ok && after != nil {
					tried++
					if got, _ := outcome(t, after); !slices.Equal(got, want) {
						t.Fatalf("with seed %d,\n%s\ndiffers from\n%s", seed, text.Format(after), text.Format(before))
					}
				}
			}
			if t.Log(tried, "rewrites"); tried < int(*rounds/25) {
				t.Error("too few were tried")
			}
		})
	}
}
