package ctl_test

import (
	"fmt"

	"transcheck/ctl"
)

// A word is a model of its own: its letters are the nodes, and each leads to the next.
type word string

func (w word) Len() int                { return len(w) }
func (word) Has(ctl.Node) bool         { return true }
func (word) Entry() ctl.Node           { return 0 }
func (word) Domain(int) []any          { return []any{byte('a'), byte('b'), byte('n')} }
func (word) Key(value any) int32       { return int32(value.(byte)) }
func (word) NodeValue(n ctl.Node) any  { return n }
func (word) NodeOf(value any) ctl.Node { return value.(ctl.Node) }

func (w word) Succs(n ctl.Node, buf []ctl.Arc) []ctl.Arc { return w.arcTo(n+1, buf) }
func (w word) Preds(n ctl.Node, buf []ctl.Arc) []ctl.Arc { return w.arcTo(n-1, buf) }

func (w word) arcTo(n ctl.Node, buf []ctl.Arc) []ctl.Arc {
	if n < 0 || int(n) >= len(w) {
		return buf
	}
	return append(buf, ctl.Arc{Node: n, Edge: ctl.Seq})
}

// letter holds where the word has the value of the first metavariable.
type letter struct{}

func (letter) Describe() ctl.Traits { return ctl.Traits{Key: "letter", Vars: []ctl.Var{{Slot: 0}}} }

func (letter) Holds(m ctl.Model, n ctl.Node, env ctl.Env) bool { return m.(word)[n] == env[0] }

func Example() {
	var logic ctl.Logic
	x := logic.Atom(letter{})
	repeated := logic.Make(ctl.And, x, logic.Next(ctl.EY, ctl.AnyEdge, logic.Make(ctl.EO, x)))

	env := make(ctl.Env, 1)
	_ = ctl.NewEngine(word("banana"), nil).Run(func(checker *ctl.Checker) {
		for n := range ctl.Node(len("banana")) {
			checker.Solve(repeated, repeated.Free(), n, env, func() { fmt.Printf("%c at %d has occurred before\n", env[0], n) })
		}
	})
	// Output:
	// a at 3 has occurred before
	// n at 4 has occurred before
	// a at 5 has occurred before
}
