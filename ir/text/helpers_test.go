package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/ir"
	"transcheck/ir/text"
)

func load(source string) (*ir.Program, error) {
	src, err := ir.NewSource("t.ir", []byte(source))
	if err != nil {
		return nil, err
	}
	return text.Parse(src)
}

func parse(t testing.TB, text string) *ir.Program {
	t.Helper()
	prog, err := load(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return prog
}

func same(t testing.TB, want, got string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		t.Fatalf("-want +got:\n%s\ngot:\n%s", diff, got)
	}
}

// edges lists the nodes of f by name, each with its statement and successors.
func edges(f *ir.Func) string {
	var lines []string
	for n := range f.All() {
		line := n.Name() + ": " + n.String()
		for _, to := range n.Succs() {
			line += " -> " + to.Name()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// printedOrder returns the nodes of f as its text has them.
func printedOrder(f *ir.Func) []*ir.Node {
	nodes := []*ir.Node{f.Entry}
	for _, line := range text.Outline(f) {
		switch line.Kind {
		case text.LineStmt, text.LineIf, text.LineElseIf, text.LineWhile, text.LineIfGoto:
			nodes = append(nodes, line.Node)
		case text.LineFor:
			nodes = append(nodes, line.Node, line.Node.Succ[0])
		case text.LineEnd:
			if line.Step != nil {
				nodes = append(nodes, line.Step)
			}
		default:
		}
	}
	return append(nodes, f.Exit)
}

// shape describes a graph by the places of its nodes in a list, with the type of every variable that they mention.
func shape(nodes []*ir.Node, skipTo *ir.Node) string {
	place := map[*ir.Node]int{}
	for i, n := range nodes {
		place[n] = i
	}
	var b strings.Builder
	for _, n := range nodes {
		fmt.Fprint(&b, n.Stmt)
		n.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpVar {
				fmt.Fprintf(&b, " (%s: %d %s)", e, len(e.Type.Extents()), e.Type.Element())
			}
		})
		for _, to := range n.Succs() {
			if n.Kind == ir.Entry && skipTo != nil {
				to = skipTo
			}
			fmt.Fprint(&b, " -> ", place[to])
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// roundTrip checks that the text of prog has the same graphs, but for added declarations, and is a fixed point.
func roundTrip(t testing.TB, prog *ir.Program) string {
	t.Helper()
	source := string(text.Format(prog))
	again := parse(t, source)
	for i, f := range prog.Funcs {
		old, made := printedOrder(f), again.Funcs[i].Nodes
		live := 0
		for range f.All() {
			live++
		}
		if live != len(old) || len(made) < live {
			t.Fatalf("%d nodes were printed as %d and read as %d:\n%s", live, len(old), len(made), source)
		}
		added := len(made) - live
		for _, n := range made[1 : 1+added] {
			if n.Kind != ir.Declare {
				t.Fatalf("`%s` was added:\n%s", n, source)
			}
		}
		want, got := shape(old, nil), shape(append(made[:1:1], made[1+added:]...), made[added].Succ[0])
		if want != got {
			t.Fatalf("the graph changed:\n%s\n%s", cmp.Diff(want, got), source)
		}
	}
	same(t, source, string(text.Format(again)))
	return source
}
