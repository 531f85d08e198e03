package restate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/loopnest/restate"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random program")
	rounds    = flag.Uint64("rounds", 1500, "the number of random programs")
)

// program puts statements into a function with three inputs, as the last of its file.
func program(statements string) string {
	return `func show(q: *int) { write *q }
func bump(q: *int) { *q := *q + 1 }
func kernel(n: int, m: int, k: int) {
var i: int; var j: int; var s: int; var t: int; var u: u8; var v: i8; var w: u32; var y: u64; var z: i64
var a: [64]int; var p: *int; var e: *int; var q: *int
j := m; u := u8(n); v := i8(m); w := u32(k); y := u64(n); z := i64(m)
a[0] := n; a[1] := m; p := &a[30]; e := &a[30 + n]; q := &a[1]
` + statements + "\n}\n"
}

// run returns what the last function writes, and whether it ends well.
func run(t *testing.T, machine *interp.Machine, fn *ir.Func, args []interp.Arg, steps int) (written []string, ok bool) {
	t.Helper()
	record := func(e interp.Event) bool {
		written = append(written, e.Printed())
		return true
	}
	result := machine.Run(t.Context(), &interp.Input{Func: fn.Signature, Args: args}, interp.Options{Steps: steps, Event: record})
	return written, result.Status == interp.OK
}

// checkRestated compares some statements with their restatement on small inputs. It returns the number of runs compared,
// which is 0 if no loop is restated.
func checkRestated(t *testing.T, statements string) (compared int) {
	t.Helper()
	old := randprog.Parse(program(statements))
	last := len(old.Funcs) - 1
	result := restate.Loops(old.Funcs[last], restate.Options{
		Wanted:   func(*ir.Node) bool { return true },
		IsGlobal: func(string) bool { return false },
	})
	if len(result.Tests) == 0 {
		return 0
	}
	made := *old
	made.Funcs = append(slices.Clone(old.Funcs[:last]), result.Func)
	before, after := interp.Compile(old), interp.Compile(&made)
	rng := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		n, m, k := rng.Int64N(13)-4, rng.Int64N(13)-4, rng.Int64N(9)-3
		args := []interp.Arg{{Bits: uint64(n)}, {Bits: uint64(m)}, {Bits: uint64(k)}}
		want, ok := run(t, before, old.Funcs[last], args, 2000)
		if !ok {
			continue
		}
		compared++
		if got, ok := run(t, after, result.Func, args, 100000); !ok || !slices.Equal(got, want) {
			t.Errorf("%s\nwith n, m, k = %d, %d, %d writes %.20q, but this writes %.20q (ends well: %t):\n%s",
				statements, n, m, k, want, got, ok, text.Format(&made))
			break
		}
	}
	return compared
}

func TestRestatedLoopsDoTheSame(t *testing.T) {
	for _, statements := range []string{
		"for j := n downto k { k := k + 1 }; write j; write k",
		"for j := n to k { k := k - 2 }; write j; write k",
		"while k < n { k := k + 1; n := n - 1 }; write k; write n",
		"i := 0; while k > i { k := k - 1; i := i + 1; write s; s := s + 3 }; write i; write k; write s",
	} {
		if checkRestated(t, statements) == 0 {
			t.Errorf("%s: not restated", statements)
		}
	}
}

func TestRandomRestatedLoopsDoTheSame(t *testing.T) {
	restated := uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*rounds; seed++ {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		if checkRestated(t, g.statements()) > 0 {
			restated++
		}
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
	t.Logf("%d of %d programs were restated and compared", restated, *rounds)
	if restated < *rounds/5 {
		t.Error("that is too few")
	}
}

// A generator writes loops over the variables of [program], most of them counted.
type generator struct {
	*rand.Rand
	labels int
}

var wrappingTypes = map[string]string{"u": "u8", "v": "i8", "w": "u32", "y": "u64", "z": "i64"}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// sometimes returns a line with one chance in so many.
func (g *generator) sometimes(chances int, line string) string {
	if g.IntN(chances) > 0 {
		return ""
	}
	return line + "\n"
}

func (g *generator) statements() string {
	source := g.sometimes(6, "q := &"+g.pick("i", "j", "k", "n")) + g.loop(g.IntN(3)/2) + g.sometimes(6, g.loop(0))
	source += g.sometimes(4, "write *q")
	for _, name := range strings.Fields("i j k n s t u v w y z p") {
		source += g.sometimes(2, "write "+asInt(name))
	}
	return source
}

func asInt(name string) string {
	if name == "p" {
		return "p - &a[0]"
	}
	return name
}

func (g *generator) variable() string {
	return g.pick("i", "i", "i", "j", "j", "k", "k", "n", "u", "v", "w", "y", "z", "p")
}

// typed returns an int in the type of a variable.
func typed(name, value string) string {
	if name == "p" {
		return "&a[30 + " + value + "]"
	}
	return wrappingTypes[name] + "(" + value + ")"
}

func (g *generator) value(name string) string {
	if name == "p" && g.IntN(2) == 0 {
		return "e"
	}
	return typed(name, g.pick("0", "0", "1", "7", "-2", "n", "n", "m", "m", "k", "j", "i", "n - i", "2 * m", "k + 3", "a[0]", "*q",
		"12 / m", "min(n, j)", "int(u)", "125 + n", "250 + m"))
}

func (g *generator) step(name, sign string) string {
	by := g.pick("1", "1", "1", "1", "1", "2", "2", "3", "m", "a[1]")
	if name == "p" {
		return g.pick("p := &p[0 "+sign+" "+by+"]", "p := p + (0 "+sign+" "+by+")")
	}
	return fmt.Sprintf("%s := %s %s %s", name, name, sign, typed(name, by))
}

func (g *generator) test(name, sign string) string {
	compare := g.pick("<", "<", "<=", "!=")
	if sign == "-" {
		compare = g.pick(">", ">", ">=", "!=")
	}
	left := name
	if name != "p" && g.IntN(5) == 0 {
		left = g.pick(name+" + "+typed(name, g.pick("1", "-1", "m", "j")), name+" * "+typed(name, "2"))
	}
	return left + " " + compare + " " + g.value(name)
}

// loop returns a loop with so many levels of others in it.
func (g *generator) loop(depth int) string {
	g.labels++
	label := fmt.Sprint("L", g.labels)
	index, sign, second := g.variable(), g.pick("+", "-"), g.variable()
	test := g.test(index, sign)
	if g.IntN(5) == 0 {
		test += " && " + g.pick(g.test(second, g.pick("+", "-")), "m > 0", "a[m] < 3")
	}
	parts := []string{
		g.sometimes(2, g.step(second, g.pick("+", "-"))),
		g.sometimes(6, g.step(g.pick(index, "k", "n", "j"), g.pick("+", "-"))),
		g.sometimes(2, g.pick("write "+asInt(index), "s := s * 3 % 101 + int("+asInt(index)+") % 7")),
		g.sometimes(3, g.pick("write "+asInt(second), "t := int("+asInt(second)+")")),
		g.sometimes(5, g.pick("show(q)", "bump(q)", "write *q", "*q := *q - 1", "*p := s", "write t", "if s % 2 == 0 { write i }")),
	}
	if depth > 0 {
		parts = append(parts[:g.IntN(len(parts))], g.loop(depth-1))
	}
	body := func(more string) string {
		all := append(slices.Clone(parts), more)
		g.Shuffle(len(all), func(x, y int) { all[x], all[y] = all[y], all[x] })
		return strings.Join(all, "")
	}
	step, skip := g.step(index, sign)+"\n", g.sometimes(4, "if (s + i) % 3 == 0 { continue }")
	start := g.sometimes(8, "if "+g.pick(test, "n > 0", "m >= n", "m != 0")+" {")
	end := strings.Repeat("}\n", min(1, len(start)))
	if g.IntN(4) > 0 {
		start += index + " := " + g.value(index) + "\n"
	}
	start += g.sometimes(3, second+" := "+g.value(second)) + g.sometimes(10, g.pick("n := n + 1", "t := i", "bump(q)"))
	switch g.IntN(7) {
	case 0, 1:
		return start + fmt.Sprintf("for %s := %s %s %s step %s {\n%s}\n", g.pick("i", "j"), g.value("i"), g.pick("to", "downto"),
			g.value("i"), g.pick("1", "1", "2", "3"), body(skip)) + end
	case 2:
		return start + label + ":\n" + body(step) + "if " + test + " goto " + label + "\n" + end
	case 3:
		first := g.pick(step, step+"t := i + j\n", "t := k\n"+step, step+"write s\n")
		return start + "while true {\n" + first + "if !(" + test + ") { break }\n" + body(skip) + "}\n" + end
	case 4:
		return start + "while " + test + " {\n" + step + body(skip) + "}\n" + end
	}
	return start + "while " + test + " {\n" + body(step) + "}\n" + end
}
