package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"transcheck/internal/randprog"
	"transcheck/ir"
)

// asC spells a flat `far` program in C.
func asC(text string) string {
	names := regexp.MustCompile(`v\d+`).FindAllString(text, -1)
	slices.Sort(names)
	for _, spelling := range [][2]string{
		{`read (\w+)`, "$1 = in();"}, {`write (\w+)`, "out($1);"}, {`(\w+) := (.*)`, "$1 = $2;"}, {`(if|while) (.*) \{`, "$1 ($2) {"},
	} {
		text = regexp.MustCompile("(?m)^"+spelling[0]+"$").ReplaceAllString(text, spelling[1])
	}
	return "int in(void);\nvoid out(int);\nvoid f(void) {\nint " + strings.Join(slices.Compact(names), ";\nint ") + ";\n" + text + "}\n"
}

func (b *bench) coccinelle() {
	text := flat(randprog.Far(1000, seed))
	c := asC(text)
	theirs, found := timed(1, "spatch", "--very-quiet", "--iso-file", b.file("none.iso", ""), "--sp-file", "bench/peers/dead.cocci", b.file("p.c", c))
	lines, want := strings.Split(c, "\n"), 0
	for word := range strings.FieldsSeq(found) {
		number, err := strconv.Atoi(word)
		check(err)
		if !strings.Contains(lines[number-1], "in()") { // a `read` is no assignment to us
			want++
		}
	}
	ours, got := b.count(20, "dead", b.file("p.ir", text))
	agree(got, strconv.Itoa(want))
	report("dead assignments in 1,000 statements, Coccinelle over us", theirs, ours)
}

func (b *bench) llvm() {
	text, bitcode := flat(randprog.Far(100_000, seed)), filepath.Join(b.dir, "p.bc")
	timed(1, "clang-22", "-w", "-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers",
		"-fno-strict-aliasing", "-c", "-emit-llvm", b.file("p.c", asC(text)), "-o", bitcode)
	theirs, _ := timed(3, "opt-22", "-passes=sroa,sccp,adce", "-disable-output", bitcode)
	ours, _ := timed(3, b.binary, "apply", rules, b.file("p.ir", text), "--no-verify")
	report("constants and dead code in 100,000 statements, LLVM over us", theirs, ours)
}

func (b *bench) isl() {
	var kernels, pairs strings.Builder
	for k, made := uint64(0), 0; made < 2000; k++ {
		text := randprog.AffineNest(2+int(k%2), false, k)
		refs := references(randprog.Parse(text).Funcs[0])
		if hasTwins(refs) {
			continue // we count a statement's repeated reference once
		}
		made++
		kernels.WriteString(strings.Replace(text, "kernel", fmt.Sprint("kernel", k), 1))
		for i, x := range refs {
			for j, y := range refs[i:] {
				if x.array == y.array && (x.writes || y.writes) {
					fmt.Fprintf(&pairs, "%d\t%d\t%s\t%s\n", commonLoops(x, y), sameness(x, y, j == 0), x.relation, y.relation)
				}
			}
		}
	}
	peer := filepath.Join(b.dir, "isl")
	timed(1, "gcc", "-O2", "bench/peers/isl.c", "-lisl", "-o", peer)
	_, out := timed(1, "sh", "-c", `"$0" < "$1"`, peer, b.file("pairs", pairs.String()))
	want, seconds, _ := strings.Cut(out, " ")
	theirs, err := time.ParseDuration(seconds + "s")
	check(err)
	ours, got := timed(3, b.binary, "deps", b.file("p.ir", kernels.String()), "--count")
	agree(got, want)
	report("all direction vectors of 2,000 nests, isl (its reading not counted) over us", theirs, ours)
}

// A reference is an array element in a nest of `for` loops, with its access relation as isl reads it.
type reference struct {
	node     *ir.Node
	loops    []*ir.Node
	array    *ir.Var
	writes   bool
	relation string
}

// references counts each loop upward, so a downward one's index is negated.
func references(fn *ir.Func) (refs []reference) {
	var loops []*ir.Node
	signs := map[*ir.Var]int{}
	var affine func(e *ir.Expr) string
	affine = func(e *ir.Expr) string {
		if e.Op.IsBinary() {
			return "(" + affine(e.Args[0]) + " " + e.Op.String() + " " + affine(e.Args[1]) + ")"
		}
		if signs[e.Var] < 0 {
			return "(-" + e.String() + ")"
		}
		return e.String()
	}
	indices, bounds := []string{}, []string{"n >= -1"}
	for n := range fn.All() {
		switch n.Form {
		case ir.ForInit:
			i, test := n.Dst.Var, n.Succ[0]
			step := test
			for step.Form != ir.ForStep || step.Dst.Var != i {
				step = fn.After(step)
			}
			signs[i] = map[ir.Op]int{ir.OpAdd: 1, ir.OpSub: -1}[step.Src.Op]
			first := fmt.Sprint(signs[i], " * ", affine(n.Src))
			bounds = append(bounds, fmt.Sprintf("%s <= %s <= %d * %s and (%[2]s - %[1]s) mod %[5]s = 0",
				first, i.Name, signs[i], affine(test.Src.Args[1]), step.Src.Args[1]))
			loops, indices = append(loops, n), append(indices, i.Name)
		case ir.ForStep:
			loops, indices, bounds = loops[:len(loops)-1], indices[:len(indices)-1], bounds[:len(bounds)-1]
		}
		n.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpIndex {
				relation := fmt.Sprintf("[n] -> { [%s] -> [%s, %s] : %s }",
					strings.Join(indices, ", "), affine(e.Args[1]), affine(e.Args[2]), strings.Join(bounds, " and "))
				refs = append(refs, reference{n, slices.Clone(loops), e.Args[0].Var, e == n.Dst, relation})
			}
		})
	}
	return refs
}

func hasTwins(refs []reference) bool {
	for i, x := range refs {
		if slices.ContainsFunc(refs[:i], func(y reference) bool {
			return x.node == y.node && x.array == y.array && x.writes == y.writes && x.relation == y.relation
		}) {
			return true
		}
	}
	return false
}

func commonLoops(x, y reference) (count int) {
	for count < min(len(x.loops), len(y.loops)) && x.loops[count] == y.loops[count] {
		count++
	}
	return count
}

// sameness is the kind of a pair, as peers/isl.c takes it.
func sameness(x, y reference, isOne bool) int {
	switch {
	case isOne:
		return 2
	case x.node == y.node:
		return 1
	}
	return 0
}
