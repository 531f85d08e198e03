package port

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// predicates are what idioms may ask about lifted code, beside the standard ones. docs/port.md describes them.
var predicates = []trans.Predicate{
	{Name: "locks", Reads: trans.ReadsStatement, Holds: func(_ *ir.Func, n *ir.Node, _ []any) bool {
		return n.Kind == ir.Call && strings.HasPrefix(n.Src.Callee.Name, "lock_")
	}},
	{Name: "only_computes", Reads: trans.ReadsStatement, Holds: func(_ *ir.Func, n *ir.Node, _ []any) bool {
		return n.Dst != nil && (n.Kind == ir.Assign || isPure(n.Src.Callee.Name))
	}},
	{Name: "same_instruction", Params: []ir.MetaKind{ir.MetaNode}, Holds: func(_ *ir.Func, n *ir.Node, args []any) bool {
		return n.Line == args[0].(*ir.Node).Line
	}},
	{Name: "intermediate", Params: []ir.MetaKind{ir.MetaVar}, Reads: trans.ReadsArguments, Holds: isIntermediate},
	{Name: "reads_once", Params: []ir.MetaKind{ir.MetaVar}, Reads: trans.ReadsStatement, Holds: readsOnce},
}

// LoadIdioms reads a user's file of idioms.
func LoadIdioms(path string) (*trans.Rules, error) {
	src, err := ir.ReadSource(path)
	if err != nil {
		return nil, err
	}
	return trans.Parse(src, syntax.Options{}, predicates...)
}

// isPure reports whether a callee is one of the prelude's functions on integers, which touch no memory.
func isPure(callee string) bool {
	d := definitions()["x86_"+callee]
	return d != nil && (d.file == "c/base.h" || d.file == "c/integer.h")
}

// isIntermediate reports whether a variable is a flag or a temporary, which the assembly does not name.
func isIntermediate(_ *ir.Func, _ *ir.Node, args []any) bool {
	name := args[0].(*ir.Expr).Var.Name
	return slices.Contains(flagNames, name) || strings.TrimRight(name, "0123456789") == "t"
}

func readsOnce(_ *ir.Func, n *ir.Node, args []any) bool {
	count := 0
	effects.EachRead(n.Stmt, func(part *ir.Expr) {
		if part.Var == args[0].(*ir.Expr).Var {
			count++
		}
	})
	return count == 1
}
