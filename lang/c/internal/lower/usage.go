package lower

import (
	"math"

	"transcheck/ir/libc"
	"transcheck/lang/c/internal/tree"
)

// usage says what becomes of the address of each object. It is a flow-insensitive escape analysis: an edge leads from
// each pointer to wherever it is copied, and what is known of a copy flows back to its sources.
// Finding it also sets Assigned and Escapes of each object.
type usage struct {
	unit      *unit
	addresses map[*tree.Object]*pointer
	held      map[*tree.Object]*pointer // the values of a pointer variable
	// exposed holds what the first value of an object without a model names. Anything may reach it.
	exposed     map[*tree.Object]bool
	leak, store *pointer // what anything may use at any time, and what is written through
}

// A pointer is the values of an expression or a variable.
type pointer struct {
	depth     int // that of the outermost block with a variable that may hold it, or leaked
	written   bool
	sources   []*pointer
	arguments []*pointer // the sources in callers, if it is a parameter
}

const leaked = -1

func findUsage(u *unit) *usage {
	s := &usage{
		unit: u, addresses: map[*tree.Object]*pointer{}, held: map[*tree.Object]*pointer{}, exposed: map[*tree.Object]bool{},
		leak: &pointer{depth: leaked, written: true}, store: &pointer{depth: math.MaxInt, written: true},
	}
	for _, o := range u.File.Statics {
		if o.Initializer != nil && o.Why != "" {
			o.Initializer.Walk(func(e *tree.Expr) {
				if e.Object != nil {
					s.exposed[e.Object] = true
					s.escape(e.Object, s.leak)
				}
			})
		} else if o.Initializer != nil {
			s.initializer(o)
		}
	}
	for _, fn := range u.File.Funcs {
		for _, extent := range fn.Extents {
			s.value(extent, nil)
		}
		if fn.Whole != nil {
			s.unmodelled(fn.Whole)
		} else {
			s.stmt(fn.Body, nil)
		}
	}
	s.propagate()
	return s
}

func (s *usage) isWritten(o *tree.Object) bool {
	return s.addresses[o] != nil && s.addresses[o].written
}

// outlives reports whether a pointer to o may be left after a block of some depth has ended.
func (s *usage) outlives(o *tree.Object, depth int) bool {
	return s.addresses[o] != nil && s.addresses[o].depth < depth
}

func (s *usage) propagate() {
	todo := []*pointer{s.leak, s.store}
	for o, p := range s.held {
		p.depth = 0
		if o.Escapes || o.Storage == tree.Static {
			p.depth, p.written = leaked, true
		} else if scopes := s.unit.scopes[o.Within]; scopes != nil && scopes.declared[o].block != nil {
			p.depth = scopes.declared[o].block.depth
		}
		todo = append(todo, p)
	}
	update := func(source *pointer, depth int, written bool) {
		if depth < source.depth || written && !source.written {
			source.depth, source.written = min(source.depth, depth), source.written || written
			todo = append(todo, source)
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		p := todo[0]
		for _, source := range p.sources {
			update(source, p.depth, p.written)
		}
		for _, argument := range p.arguments {
			if p.depth == leaked {
				update(argument, leaked, true)
			}
			update(argument, math.MaxInt, p.written)
		}
	}
}

func pointerIn(table map[*tree.Object]*pointer, o *tree.Object) *pointer {
	if table[o] == nil {
		table[o] = &pointer{depth: math.MaxInt}
	}
	return table[o]
}

// copiedTo notes that p is copied to some others, any of which may be nil, and returns it.
func (p *pointer) copiedTo(others ...*pointer) *pointer {
	for _, to := range others {
		if to != nil {
			to.sources = append(to.sources, p)
		}
	}
	return p
}

func newPointer() *pointer { return &pointer{depth: math.MaxInt} }

// destination returns where a pointer goes that is stored in an object, which may be nil.
func (s *usage) destination(o *tree.Object) *pointer {
	if o == nil || o.Type.Kind != tree.PointerType {
		return s.leak
	}
	return pointerIn(s.held, o)
}

// stmt visits some statements. result, which may be nil, is the one that gives a statement expression its value.
func (s *usage) stmt(body, result *tree.Stmt) {
	body.Walk(func(stmt *tree.Stmt) {
		stmt.Exprs(func(e *tree.Expr) {
			switch {
			case stmt.Object != nil && stmt.Object.Initializer == e:
				s.initializer(stmt.Object)
			case stmt.Kind == tree.Return || stmt == result:
				s.value(e, s.leak)
			default:
				s.value(e, nil)
			}
		})
	})
}

func (s *usage) initializer(o *tree.Object) {
	if o.Initializer.Why != "" || o.Why != "" {
		s.unmodelled(o.Initializer)
		s.escape(o, s.leak)
		return
	}
	for _, e := range o.Initializer.Kids {
		s.value(e, s.destination(o))
	}
}

func (s *usage) unmodelled(e *tree.Expr) {
	for _, m := range mentions(e) {
		pointerIn(s.held, m.object).copiedTo(s.leak)
		if !m.byValue {
			s.escape(m.object, s.leak)
		}
	}
}

func (s *usage) escape(o *tree.Object, to *pointer) {
	o.Escapes, o.Assigned = true, o.Assigned || o.Type.Kind != tree.ArrayType
	pointerIn(s.addresses, o).copiedTo(to)
}

// value visits an expression whose value goes somewhere, or nowhere if that is nil.
func (s *usage) value(e *tree.Expr, to *pointer) {
	for _, extent := range e.Extents {
		s.value(extent, nil)
	}
	switch {
	case e.Constant:
	case e.Kind == tree.Paren:
		s.value(e.Kids[0], to)
	case e.Unmodelled() != "":
		s.unmodelled(e)
	case e.Changes():
		s.change(e, to)
	case e.Kind == tree.Unary && e.Op == "&":
		s.address(e.Kids[0], to)
	case e.IsPlace() && e.Type.Decayed() != e.Type:
		s.address(e, to)
	case e.IsPlace():
		s.place(e, nil)
		if e.Kind == tree.Name && e.Type.Kind == tree.PointerType {
			pointerIn(s.held, e.Object).copiedTo(to)
		}
	case e.Kind == tree.Call:
		s.call(e, to)
	case e.Kind == tree.Statements:
		s.stmt(e.Body, e.Body.Result())
	default:
		s.operands(e, to)
	}
}

func (s *usage) operands(e *tree.Expr, to *pointer) {
	if e.Kind == tree.Cast && e.Type.IsInteger() {
		to = s.leak
	} else if e.Type.Kind != tree.PointerType {
		to = nil
	}
	for _, kid := range e.Kids {
		s.value(kid, to)
	}
}

func (s *usage) change(e *tree.Expr, to *pointer) {
	target := e.Kids[0].Bare()
	s.place(target, s.store)
	if o := target.Object; o != nil {
		o.Assigned = true
		pointerIn(s.held, o).copiedTo(to)
	}
	if e.Kind == tree.Assign {
		s.value(e.Kids[1], s.destination(target.Object))
	}
}

func (s *usage) address(e *tree.Expr, to *pointer) {
	s.place(e, to)
	if root := e.Root(); root != nil {
		s.escape(root, nil)
	}
}

// place visits an lvalue whose address goes somewhere.
func (s *usage) place(e *tree.Expr, to *pointer) {
	e = e.Bare()
	if e.Kind == tree.Index {
		s.value(e.Kids[1], nil)
	}
	switch {
	case !e.IsPlace():
		s.value(e, nil)
	case e.Object != nil:
		if to != nil {
			pointerIn(s.addresses, e.Object).copiedTo(to)
		}
		if e.Kind == tree.Compound {
			s.initializer(e.Object)
		}
	case e.Holder() != nil:
		s.place(e.Holder(), to)
	case e.Kind != tree.String:
		s.value(e.Kids[0], to)
	}
}

func (s *usage) call(e *tree.Expr, to *pointer) {
	o := e.Callee()
	if o == nil {
		s.value(e.Kids[0], nil)
	}
	library := libraryFunction(e)
	for i, arg := range e.Kids[1:] {
		passed := s.leak
		switch {
		case arg.Type.Decayed().Kind != tree.PointerType:
		case library != nil:
			passed = newPointer()
			if use := library.Use(i); use == libc.Writes || use == libc.Updates || use == libc.Frees {
				passed.copiedTo(s.store)
			}
			if i == 0 && library.Result == libc.IntoFirst {
				passed.copiedTo(to)
			}
		case o != nil && o.Func != nil && i < len(o.Func.Params) && o.Func.Params[i].Type.Kind == tree.PointerType:
			passed = newPointer()
			param := pointerIn(s.held, o.Func.Params[i])
			param.arguments = append(param.arguments, passed)
		}
		s.value(arg, passed)
	}
}
