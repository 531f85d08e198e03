package lower

import (
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// findings is what one reading of a function teaches the next.
type findings struct {
	// indices holds the unsigned and narrow variables that count loops. Each is an int, until it is found to wrap.
	indices map[*tree.Object]bool
	// readUnset holds the scalars that may be read before they are set. It is nil during the first reading, which
	// takes that to be so of all, and notes in unsetBy what each of its declarations is for.
	readUnset map[*tree.Object]bool
	unsetBy   map[*ir.Expr]*tree.Object // by the Src of the statement
	byValue   map[*tree.Object]bool     // those whose values an unmodelled call is passed
	changed   bool
}

func newFindings(fn *tree.Func) *findings {
	f := &findings{indices: map[*tree.Object]bool{}, unsetBy: map[*ir.Expr]*tree.Object{}, byValue: map[*tree.Object]bool{}}
	fn.Body.Walk(func(s *tree.Stmt) {
		if o := indexOf(s); o != nil && !o.Escapes && numberType(o.Number).Wraps() {
			f.indices[o] = true
		}
	})
	return f
}

// mayWrap notes that an index, which may be nil, is better held in its own type.
func (r *reader) mayWrap(index *tree.Object) {
	if r.findings.indices[index] {
		r.findings.changed = true
		delete(r.findings.indices, index)
	}
}

// learn reports whether the function must be read again.
func (r *reader) learn() bool {
	f := r.findings
	if f.readUnset == nil {
		f.readUnset = readUnset(r.Graph, f.unsetBy)
		for _, o := range f.unsetBy {
			f.changed = f.changed || !f.readUnset[o]
			if f.readUnset[o] && f.byValue[o] { // the unmodelled code might not read it
				o.Escapes, f.changed = true, true
				delete(f.indices, o)
			}
		}
	}
	again := f.changed
	f.changed = false
	return again
}

// walksPerNode bounds the work of readUnset.
const walksPerNode = 256

// readUnset returns the objects of those declarations after which the variable is live. It walks back from each use
// to the statements that set the variable, so it takes the time of the live ranges. If those are too long it returns
// all the objects, since a declaration that is not needed changes nothing.
func readUnset(g *ir.Func, declarations map[*ir.Expr]*tree.Object) map[*tree.Object]bool {
	read := map[*tree.Object]bool{}
	if len(declarations) == 0 {
		return read
	}
	uses := make([][]*ir.Node, len(g.Vars))
	for _, n := range g.Nodes {
		note := func(e *ir.Expr) {
			if e.Var != nil && e.Var.MayBeUnset && e.Type.IsScalar() {
				uses[e.Var.ID] = append(uses[e.Var.ID], n)
			}
		}
		n.Src.Walk(note)
		if n.Dst != nil && n.Dst.Op != ir.OpVar {
			n.Dst.Walk(note)
		}
	}
	seenFor := make([]*ir.Var, len(g.Nodes))
	budget := walksPerNode * len(g.Nodes)
	for _, v := range g.Vars {
		if budget < 0 {
			for _, o := range declarations {
				read[o] = true
			}
			break
		}
		for todo := uses[v.ID]; len(todo) > 0; budget-- {
			n := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			for from := range g.Preds(n) {
				if from.Dst != nil && from.Dst.Var == v {
					read[declarations[from.Src]] = true
				} else if seenFor[from.ID] != v {
					seenFor[from.ID] = v
					todo = append(todo, from)
				}
			}
		}
	}
	return read
}
