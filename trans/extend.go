package trans

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/trans/std"
	"transcheck/trans/syntax"
)

// A Predicate is an atomic formula that the caller answers in Go. Pass it to [Parse], and the rules can use it as
// they do a built-in one. It only tests: an argument that nothing else binds ranges over what the function contains.
type Predicate struct {
	Name   string
	Params []ir.MetaKind
	// Reads says what Holds looks at. An answer is kept until a rewrite changes that.
	Reads Extent
	// Assumes says what an answer rests on. Each rewrite whose condition uses the predicate assumes that too.
	Assumes ir.Assumptions
	// Holds answers for a node of a function. The arguments are values as package pattern describes them.
	// It must change nothing, and may be called for several functions at once.
	Holds func(fn *ir.Func, n *ir.Node, args []any) bool
}

// An Extent is how much of a function a predicate reads.
type Extent uint8

// The extents. The smaller one is, the less is asked again after a rewrite.
const (
	ReadsFunction  Extent = iota // any statement or edge
	ReadsStatement               // the node's own statement, and the arguments
	ReadsArguments               // the arguments alone
)

func (own Predicate) compile() *predicate {
	holds := func(q question) bool {
		if own.Reads == ReadsFunction {
			q.checker.Watch(topicAnything)
		}
		args := make([]any, len(own.Params))
		for i := range args {
			args[i] = q.value(i)
			if args[i] == nil { // ill-typed
				return false
			}
		}
		return own.Holds(q.fn, q.at, args)
	}
	// An argument that is a node or a block may be read too, and lies elsewhere in the function.
	if slices.Contains(own.Params, ir.MetaNode) || slices.Contains(own.Params, ir.MetaBlock) {
		own.Reads = ReadsFunction
	}
	return &predicate{
		params: own.Params, assumes: own.Assumes, holds: holds,
		labelOnly: own.Reads != ReadsFunction, rigid: own.Reads == ReadsArguments,
	}
}

// newLibrary returns the standard library with the built-in predicates and some more.
func newLibrary(own []Predicate) (*syntax.Library, error) {
	table := map[string]syntax.Predicate{}
	for _, group := range builtinPredicates {
		for name, p := range group {
			table[name] = p
		}
	}
	for _, p := range own {
		switch {
		case table[p.Name] != nil || syntax.IsReserved(p.Name):
			return nil, fmt.Errorf("cannot add the predicate `%s`: that name is taken", p.Name)
		case p.Name == "" || p.Holds == nil:
			return nil, fmt.Errorf("cannot add the predicate `%s`: it needs a name and a Holds function", p.Name)
		}
		table[p.Name] = p.compile()
	}
	return syntax.NewLibrary(std.Files, table), nil
}
