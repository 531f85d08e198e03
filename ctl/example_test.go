package ctl_test

import (
	"fmt"
	"log"

	"transcheck/ctl"
)

// A traffic light goes round, or fails when it is red.
func Example() {
	states := []string{"red", "green", "amber", "dark"}
	graph, err := ctl.NewGraph([][]ctl.Node{{1, 3}, {2}, {0}, {}})
	if err != nil {
		log.Fatal(err)
	}
	var logic ctl.Logic
	green := logic.Label("green", func(n ctl.Node, _ []any) bool { return states[n] == "green" })
	f := logic.Make(ctl.AF, green)

	err = ctl.NewEngine(graph, nil).Run(func(c *ctl.Checker) {
		fmt.Println(f, "is", c.Holds(f, 2, nil), "at amber, because of the path", c.Trace(f, 2, nil).Nodes)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: A[true U green] is false at amber, because of the path [2 0 3 3]
}

// The letters of a word are the nodes, and a metavariable ranges over the alphabet.
func ExampleChecker_Solve() {
	const word = "banana"
	graph, err := ctl.NewGraph([][]ctl.Node{{1}, {2}, {3}, {4}, {5}, {}}, "a", "b", "n")
	if err != nil {
		log.Fatal(err)
	}
	var logic ctl.Logic
	x := ctl.Var{Slot: 0, Sort: ctl.ValueSort}
	letter := logic.Label("letter", func(n ctl.Node, values []any) bool { return word[n:n+1] == values[0] }, x)
	repeated := logic.Make(ctl.And, letter, logic.Make(ctl.EY, logic.Make(ctl.EO, letter)))
	fmt.Println(repeated)

	err = ctl.NewEngine(graph, nil).Run(func(c *ctl.Checker) {
		env := make(ctl.Env, 1)
		for n := range ctl.Node(len(word)) {
			c.Solve(repeated, repeated.Free(), n, env, func() { fmt.Println(env[0], "at", n, "has occurred before") })
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// letter($0) and EY E[true S letter($0)]
	// a at 3 has occurred before
	// n at 4 has occurred before
	// a at 5 has occurred before
}

// Only the jobs that read a changed node go stale.
func ExampleEngine_Track() {
	marked := []bool{false, true, false, true}
	graph, err := ctl.NewGraph([][]ctl.Node{{1}, {2}, {3}, {}})
	if err != nil {
		log.Fatal(err)
	}
	var logic ctl.Logic
	f := logic.Make(ctl.EF, logic.Label("marked", func(n ctl.Node, _ []any) bool { return marked[n] }))

	engine := ctl.NewEngine(graph, nil)
	engine.Track(func(_ int32, n ctl.Node) { fmt.Println("ask again at", n) })
	err = engine.Run(func(c *ctl.Checker) {
		for n := range ctl.Node(len(marked)) {
			c.Begin(0, n)
			c.Holds(f, n, nil)
			c.End()
		}
		marked[3] = false
		c.NodeChanged(3)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// ask again at 2
	// ask again at 3
}
