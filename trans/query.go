package trans

import (
	"context"
	"slices"
	"strconv"
	"unicode"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Query is a formula on its own. It is safe for concurrent use.
type Query struct {
	*syntax.Query
	compiler compiler
}

// ParseQuery reads a formula. declarations lists its metavariables, as in `x: var, e: expr`; its other names are
// a program's variables and labels. It may use the macros and predicates of within, which may be nil.
func ParseQuery(formula, declarations string, within *Rules) (*Query, error) {
	var file *syntax.File
	if within != nil {
		file = within.File
	}
	q, err := Library().Query(&ir.Source{Name: "formula", Text: []byte(formula)}, declarations, file)
	if err != nil {
		return nil, err
	}
	return &Query{Query: q}, nil
}

// Check lists the nodes at which the formula holds, under each binding, in source order. It passes over a function
// that lacks one of the formula's names; it is an error if all do. Of the options it heeds CountOnly and Budget.
func (q *Query) Check(ctx context.Context, prog *ir.Program, options Options) (*Result, error) {
	if err := q.checkNames(prog); err != nil {
		return nil, err
	}
	r, err := newRun(ctx, &q.compiler, prog, options, nil)
	if err != nil {
		return nil, err
	}
	f, vars := q.compiler.formula(q.Formula), varsOf(q.Declared)
	err = r.collect(func(x *executor) {
		if q.bindNames(x.fn, x.env) != nil {
			return
		}
		x.checker.Everywhere(f, vars, x.env, func(id ctl.Node) {
			if n := x.fn.Nodes[id]; options.CountOnly {
				x.count++
			} else {
				bindings := Bindings{q.Declared, x.keep(x.env[:len(vars)])}
				x.matches = append(x.matches, Match{Func: x.fn, Node: n, Bindings: bindings, Was: n.Stmt})
			}
		})
		x.progress.looked = int64(x.size)
		slices.SortFunc(x.matches, func(a, b Match) int {
			if a.Node != b.Node {
				return x.fn.Compare(a.Node.ID, b.Node.ID)
			}
			return compareText(a.Bindings, b.Bindings)
		})
	})
	if err != nil {
		return nil, err
	}
	return new(r.result), nil
}

// bindNames binds the names that the formula takes from a function, and returns the first that fn lacks.
func (q *Query) bindNames(fn *ir.Func, env ctl.Env) (missing *ir.Var) {
	for _, name := range q.Names {
		env[name.ID] = lookUp(fn, name.Meta, name.Name)
		if env[name.ID] == nil {
			return name
		}
	}
	return nil
}

// lookUp returns the variable of that name, or the node with that label, name or line; nil if fn has none.
func lookUp(fn *ir.Func, kind ir.MetaKind, name string) any {
	if kind != ir.MetaNode {
		if at := slices.IndexFunc(fn.Vars, func(v *ir.Var) bool { return v.Name == name }); at >= 0 {
			return fn.Vars[at].Ref
		}
		return nil
	}
	if n := fn.Label(name); n != nil {
		return n
	}
	var first any
	for n := range fn.All() {
		line := strconv.Itoa(int(n.Line))
		if isStatement(n) && (len(name) < len(line) || name[:len(line)] != line) {
			continue
		}
		if n.Name() == name {
			return n
		}
		if first == nil && line == name && isStatement(n) && n.Form != ir.ForInit {
			first = n // the line of a `for` names its loop
		}
	}
	return first
}

func (q *Query) checkNames(prog *ir.Program) error {
	var missing *ir.Var
	var names []string
	env := make(ctl.Env, ctl.MaxSlots)
	for _, fn := range prog.Funcs {
		lacks := q.bindNames(fn, env)
		if lacks == nil {
			return nil
		}
		if missing == nil || lacks.ID > missing.ID {
			missing = lacks
		}
		for _, v := range fn.Vars {
			names = append(names, v.Name)
		}
	}
	switch source := q.Formula.Source; {
	case missing == nil:
		return nil
	case missing.Meta == ir.MetaNode && unicode.IsDigit(rune(missing.Name[0])):
		return source.Errorf(missing.Pos, "the program has no label, line or node `%s`", missing.Name)
	case missing.Meta == ir.MetaNode && slices.Contains(names, missing.Name):
		return source.Errorf(missing.Pos, "`%s` is a variable, and a node must stand here; "+
			"a loop is named by its line or by a node h that you declare, as in `dep(h: <)`", missing.Name).
			MendedBy(ir.OptionDeclare, "h: node")
	case missing.Meta == ir.MetaNode:
		return source.Errorf(missing.Pos, "the program has no label or node `%s`; for any node, declare it", missing.Name).
			MendedBy(ir.OptionDeclare, missing.Name+": node")
	case slices.Contains(names, missing.Name):
		return source.Errorf(missing.Pos, "no one function has `%s` and the formula's other names", missing.Name)
	case ir.Suggest(missing.Name, names) != "":
		return source.Errorf(missing.Pos, "the program has no variable `%s`; did you mean `%s`?", missing.Name, ir.Suggest(missing.Name, names))
	default:
		return source.Errorf(missing.Pos, "the program has no variable `%s`; for any variable, declare it", missing.Name).
			MendedBy(ir.OptionDeclare, missing.Name+": var")
	}
}
