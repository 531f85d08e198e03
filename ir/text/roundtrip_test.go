package text_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
)

// A scribbler writes small programs that are dense in layout: comments, labels and jumps in every place.
type scribbler struct {
	*rand.Rand
	strings.Builder
	labels, comments int
}

const scribbledLabels = 4

func scribble(r *rand.Rand) string {
	s := &scribbler{Rand: r}
	s.WriteString("func f(a: int, b: int) {")
	s.block(0, false)
	for ; s.labels < scribbledLabels; s.labels++ {
		fmt.Fprintf(s, "l%d: ", s.labels)
	}
	return s.String() + "}\n"
}

func (s *scribbler) endLine() {
	for ; s.IntN(5) == 0; s.WriteString("\n") {
		if s.IntN(3) > 0 {
			s.comments++
			fmt.Fprintf(s, " # c%d.", s.comments)
		}
	}
	s.WriteString("\n")
}

func (s *scribbler) block(depth int, inLoop bool) {
	s.endLine()
	for range s.IntN(6 - depth) {
		s.statement(depth, inLoop)
	}
}

func (s *scribbler) nested(head string, depth int, inLoop bool) {
	s.WriteString(head + " {")
	s.block(depth+1, inLoop)
	s.WriteString("}")
}

func (s *scribbler) statement(depth int, inLoop bool) {
	l, m := s.IntN(scribbledLabels), s.IntN(scribbledLabels)
	switch roll := s.IntN(16); {
	case roll < 2 && s.labels < scribbledLabels:
		fmt.Fprintf(s, "l%d: ", s.labels)
		if s.labels++; roll == 0 {
			return
		}
	case roll == 2:
		fmt.Fprintf(s, "goto l%d", l)
	case roll == 3:
		fmt.Fprintf(s, "if a < b goto l%d", l)
	case roll == 4:
		fmt.Fprintf(s, "if a > b goto l%d else l%d", l, m)
	case roll == 5 && inLoop:
		s.WriteString([]string{"break", "continue"}[l%2])
	case roll == 6 && l == 0:
		s.WriteString("return")
	case roll == 7 && depth < 3:
		s.nested("while a < 9", depth, true)
	case roll == 8 && depth < 3:
		s.nested(fmt.Sprintf("for i%d := 1 to b", depth), depth, true)
	case (roll == 9 || roll == 10) && depth < 3:
		s.nested("if a == b", depth, inLoop)
		for s.IntN(4) == 0 {
			s.nested(" else if a == 1", depth, inLoop)
		}
		if s.IntN(2) == 0 {
			s.nested(" else", depth, inLoop)
		}
	default:
		s.WriteString([]string{"a := a + 1", "x := 0.5; y := x", "p := &a; q := nil; q := p", "var t: [b]int; t[a] := 1"}[l])
	}
	s.endLine()
}

// editAtRandom makes one edit, likely or not, that leaves the graph well formed.
func editAtRandom(r *rand.Rand, f *ir.Func) {
	live := slices.Collect(f.All())
	n, to := live[r.IntN(len(live)-1)], live[1+r.IntN(len(live)-1)]
	slot := r.IntN(len(n.Succs()))
	place := []*ir.Node{n, f.Before(n.Succ[slot]), f.Before(to)}[r.IntN(3)]
	origin := []*ir.Node{n, n.Succ[slot], f.Nodes[r.IntN(len(f.Nodes))]}[r.IntN(3)]
	switch roll := r.IntN(6); {
	case roll == 0 && n != f.Entry && n.Succ[slot] != n:
		f.Remove(n, n.Succ[slot])
	case n.Kind == ir.Return:
	case roll == 1:
		f.SetSucc(n, slot, to)
	case roll == 2 && n != f.Entry:
		kept := n.Succ[slot]
		n.Stmt = ir.Stmt{Kind: ir.Skip}
		f.SetSucc(n, 1, nil)
		f.SetSucc(n, 0, kept)
	case roll == 3 && to != f.Exit:
		made := f.Insert(to.Stmt, to, place)
		made.Form = []ir.Form{to.Form, ir.Form(r.IntN(int(ir.ForStep) + 1))}[r.IntN(2)]
		for s, next := range to.Succs() {
			f.SetSucc(made, s, next)
		}
		f.SetSucc(n, slot, made)
	case roll == 4:
		copyStretch(r, f, live, place, n, slot)
	default:
		made := f.Insert(ir.Stmt{Kind: ir.Write, Src: ir.IntConst(int64(len(f.Nodes)))}, origin, place)
		f.SetSucc(made, 0, n.Succ[slot])
		f.SetSucc(n, slot, made)
	}
}

// copyStretch copies some neighbouring nodes to a place, leads an edge into the copy, and may remove the originals.
func copyStretch(r *rand.Rand, f *ir.Func, live []*ir.Node, place, from *ir.Node, slot int) {
	start := 1 + r.IntN(len(live)-1)
	stretch := live[start:min(start+r.IntN(10), len(live)-1)]
	copies := copyNodes(f, stretch, place)
	if len(stretch) > 0 {
		f.SetSucc(from, slot, copies[stretch[0]])
	}
	if r.IntN(2) == 0 {
		for _, n := range stretch {
			f.Remove(n, copies[n])
		}
	}
}

func copyNodes(f *ir.Func, nodes []*ir.Node, after *ir.Node) map[*ir.Node]*ir.Node {
	copies := map[*ir.Node]*ir.Node{}
	for _, n := range nodes {
		after = f.Insert(n.Stmt, n, after)
		after.Form, copies[n] = n.Form, after
	}
	for _, n := range nodes {
		for slot, to := range n.Succs() {
			if copies[to] != nil {
				to = copies[to]
			}
			f.SetSucc(copies[n], slot, to)
		}
	}
	return copies
}

func TestTextKeepsEveryWord(t *testing.T) {
	for seed := range uint64(1500) {
		text := scribble(rand.New(rand.NewPCG(seed, 0)))
		prog := parse(t, text)
		words := func(text string) string {
			return strings.Join(strings.Fields(strings.NewReplacer(";", "", "skip", "").Replace(text)), "\n")
		}
		same(t, words(text), words(roundTrip(t, prog)))
	}
}

func TestAnyEditedGraphIsPrintedRight(t *testing.T) {
	for seed := range uint64(5000) {
		r := rand.New(rand.NewPCG(seed, 1))
		text := scribble(r)
		switch seed % 10 {
		case 0:
			text = randprog.Structured(12, seed)
		case 1:
			text = randprog.Tangle(8, seed)
		}
		prog := parse(t, text)
		f := prog.Funcs[len(prog.Funcs)-1]
		for range 1 + r.IntN(8) {
			editAtRandom(r, f)
			if err := f.Verify(); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		t.Run("", func(t *testing.T) {
			t.Logf("seed %d:\n%s\n%s", seed, text, edges(f))
			printed := roundTrip(t, prog)
			for _, word := range strings.Fields(text) {
				if strings.HasSuffix(word, ".") && !strings.Contains(printed, "# "+word) {
					t.Errorf("comment %s is lost:\n%s", word, printed)
				}
			}
		})
		if t.Failed() {
			return
		}
	}
}

func TestEveryShapeIsItsOwnFormat(t *testing.T) {
	for _, shape := range randprog.Shapes() {
		text := shape.Text(1000, 1)
		if printed := roundTrip(t, parse(t, text)); shape.Name != "deep" { // which is indented less
			same(t, text, printed)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(tidyProgram)
	f.Add("func f -> [n]int opaque")
	f.Add(randprog.Structured(10, 1))
	f.Add(randprog.Tangle(5, 1))
	f.Add(scribble(rand.New(rand.NewPCG(3, 0))))
	f.Add("x := f32(1.5) * 2; y := u8(300) + -9; z := -(-1e300); l: goto l")
	f.Fuzz(func(t *testing.T, text string) {
		prog, err := load(text)
		if err != nil {
			return
		}
		roundTrip(t, prog)
	})
}
