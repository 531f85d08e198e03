package lower

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// A reader is the state of reading one function, or with no Tree of finding first values.
type reader struct {
	*Func
	unit     *unit
	sig      *ir.Signature
	scopes   *scopes
	findings *findings

	vars       []*ir.Var
	globalVars map[*ir.Global]*ir.Var
	lastOf     map[string]*ir.Var // the latest local with a name
	extents    map[*tree.Expr]*ir.Expr
	names      *namer
	env        ranges.Env
	folds      bool // the names of constants stand for their values
	inHeader   bool // of a loop
	pending         // the full expression under way
	flow
}

func (u *unit) newReader(fn *tree.Func) *reader {
	r := &reader{
		Func: &Func{Tree: fn, VarOf: map[*tree.Object]*ir.Var{}, labels: map[string]*Part{}},
		unit: u, sig: u.defined[fn], scopes: u.scopes[fn],
		globalVars: map[*ir.Global]*ir.Var{}, lastOf: map[string]*ir.Var{}, extents: map[*tree.Expr]*ir.Expr{},
		names: newNamer(func(name string) bool { return u.globalNames.used[name] > 0 }),
	}
	r.env = ranges.Env{OverflowFaults: !u.File.Dialect.Wraps, Holds: func(v *ir.Var) ranges.Range {
		if v.Type.IsBounded() {
			return ranges.Bits(int(v.Type.Bits), false)
		}
		return ranges.OfNumber(r.Vars[v.ID].Number)
	}}
	return r
}

// declare completes the signature of a function, and returns a reader that knows its parameters.
func (u *unit) declare(fn *tree.Func) *reader {
	r := u.newReader(fn)
	r.sig.Result = u.typeOf(fn.Type.Elem, nil)
	r.sig.Variadic = fn.Type.Variadic
	r.sig.Untyped = u.File.Dialect.Untyped
	r.sig.Internal = !fn.External && !fn.Implicit && !u.usage.exposed[fn.Object]
	r.folds = true // globals come after the parameters
	for _, o := range fn.Params {
		t := ir.VoidPointer
		inC := Variable{Type: o.Type}
		if r.findExtents(o.Type) {
			t, inC = r.typeOf(o.Type), variableOf(o)
		}
		v := r.addVar(o.Name, t, inC)
		v.Pos = ir.Pos(o.Scope.Start + 1)
		v.Restrict = t.Kind == ir.Pointer && (o.Type.Restrict || u.noAlias)
		if inC.Objects != nil {
			r.VarOf[o] = v
		}
	}
	r.sig.Params = slices.Clip(r.vars)
	return r
}

// findExtents finds those in the type of a parameter. It reports false unless they are all of the array that it
// leads to and are made of parameters that never change. The parameter is then a *void, which the body converts.
func (r *reader) findExtents(param *tree.Type) bool {
	if !param.Varies() {
		return true
	}
	found := map[*tree.Expr]*ir.Expr{}
	for t := param.Elem; t.Kind == tree.ArrayType; t = t.Elem {
		if t.Extent == nil {
			continue
		}
		ofParameters := true
		t.Extent.Walk(func(e *tree.Expr) {
			ofParameters = ofParameters && (e.Object == nil || r.VarOf[e.Object] != nil || r.unit.constantOf(e.Object) != nil)
		})
		if !ofParameters {
			return false
		}
		extent := r.pure(t.Extent)
		if extent == nil || !r.isStable(extent) {
			return false
		}
		found[t.Extent] = mathematical(extent)
	}
	maps.Copy(r.extents, found)
	return !param.Elem.Element().Varies()
}

// prologue adds what happens before the first statement: constructors run, and parameters find their types.
func (r *reader) prologue() {
	if r.Tree.Name == "main" {
		r.runConstructors()
	}
	for _, e := range r.Tree.Extents {
		inType := slices.ContainsFunc(r.Tree.Params, func(o *tree.Object) bool { return hasExtent(o.Type, e) })
		if inType && r.extents[e] == nil {
			r.evaluateExtents([]*tree.Expr{e}, false)
		} else if !inType && e.HasEffects {
			r.discard(e)
		}
		r.convertParameters()
	}
	r.convertParameters()
	for _, o := range r.Tree.Params {
		r.checkLength(o)
	}
	for i := range r.steps {
		r.steps[i].implicit = true
	}
	r.flush(tree.Span{})
}

// checkLength adds a fault unless a parameter `a[static n]` leads to so many elements.
func (r *reader) checkLength(param *tree.Object) {
	array, v := param.LeadsTo, r.VarOf[param]
	if array == nil || array.Kind != tree.ArrayType || v == nil || v.Type.Kind != ir.Pointer || array.Elem.Kind == tree.OtherType {
		return
	}
	count := ir.IntConst(array.Count)
	if array.Extent != nil {
		count = r.pure(array.Extent)
	}
	if count != nil && count.Type.IsInteger() {
		r.evaluate(value{ir.Address(ir.Index(v.Ref, mathematical(count))), param.Type})
	}
}

func hasExtent(t *tree.Type, extent *tree.Expr) bool {
	for ; t != nil; t = t.Elem {
		if t.Extent == extent {
			return true
		}
	}
	return false
}

// convertParameters gives its variable to each parameter that has none, once its extents are known.
func (r *reader) convertParameters() {
	for i, o := range r.Tree.Params {
		if r.VarOf[o] == nil && !slices.ContainsFunc(r.Tree.Extents, func(e *tree.Expr) bool {
			return r.extents[e] == nil && hasExtent(o.Type, e)
		}) {
			v := r.local(o)
			r.do(ir.Stmt{Kind: ir.Assign, Dst: v.Ref, Src: asPointer(v.Type, r.sig.Params[i].Ref)})
		}
	}
}

// read returns the function whose parameters head knows. It reads the body again for as long as it learns from that.
func (head *reader) read() (*Func, error) {
	found := newFindings(head.Tree)
	for {
		r := head.unit.newReader(head.Tree)
		r.findings = found
		r.vars, r.Vars = slices.Clone(head.vars), slices.Clone(head.Vars)
		r.VarOf, r.extents, r.names = maps.Clone(head.VarOf), maps.Clone(head.extents), head.names.clone()
		r.sig.Caveats = slices.Clone(r.unit.caveats)
		if err := r.define(); err != nil {
			return nil, err
		}
		if !r.learn() {
			r.notePromises()
			r.notePragmas()
			r.sig.Caveats = distinct(r.sig.Caveats)
			r.sig.ResultUnset = r.sig.Result != nil && r.Tree.Name != "main" && mayGiveNoResult(r.Graph)
			return r.Func, nil
		}
	}
}

// notePromises gives the function a caveat for what its own declarations, and those of the functions that it names,
// promise the compiler. To break a promise is undefined, and the graph does not check it.
func (r *reader) notePromises() {
	for _, o := range append([]*tree.Object{r.Tree.Object}, r.Tree.Named...) {
		for _, promise := range o.Promises {
			r.caveat(o.Name + " is declared " + promise)
		}
		if (o.Storage == tree.Local || o.Storage == tree.Param) && o.Type.HoldsConst() && r.unit.usage.isWritten(o) && o.Escapes {
			r.caveat(o.Name + " is declared const, and a pointer may change it")
		}
	}
}

// notePragmas gives the function a mark, or else a caveat, for each pragma that lets its statements run in another order.
func (r *reader) notePragmas() {
	file := r.unit.File
	for _, p := range file.Pragmas {
		if !r.Tree.Body.Holds(p.Start) || !p.IsParallel() && !p.DeniesDependences() {
			continue
		}
		text := "it has `#pragma " + strings.Join(strings.Fields(p.Text), " ") + "`"
		var target *tree.Stmt
		r.Tree.Body.Walk(func(s *tree.Stmt) {
			if target == nil && s.Start >= p.Start {
				target = s
			}
		})
		if known := file.ParallelFor(p); known != nil && r.markParallel(known, target) {
			if !known.Computes {
				continue
			}
		} else if p.IsParallel() && target != nil { // another statement may have a race
			text += fmt.Sprintf(" on the statement #%.12x", sha256.Sum256([]byte(strings.Join(file.WordsIn(target.Span), " "))))
		}
		r.caveat(text)
	}
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

// mayGiveNoResult reports whether something other than `return e` leads to the exit.
func mayGiveNoResult(f *ir.Func) bool {
	return slices.ContainsFunc(f.Nodes, func(n *ir.Node) bool {
		return slices.Contains(n.Succs(), f.Exit) && (n.Kind != ir.Return || n.Src == nil)
	})
}

// caveat notes that the graph is only one of the meanings that the text may have.
func (r *reader) caveat(text string) {
	if r.sig != nil {
		r.sig.Caveats = append(r.sig.Caveats, text)
	}
}

func (r *reader) typeOf(t *tree.Type) *ir.Type { return r.unit.typeOf(t, r.extents) }

func (r *reader) addVar(name string, t *ir.Type, inC Variable) *ir.Var {
	name = r.names.name(name)
	r.unit.localNames[name] = true
	return r.appendVar(name, t, inC)
}

func (r *reader) appendVar(name string, t *ir.Type, inC Variable) *ir.Var {
	v := ir.NewVar(name, t, int32(len(r.vars)))
	if inC.Name != name {
		v.Shown = inC.Name
	}
	r.vars, r.Vars = append(r.vars, v), append(r.Vars, inC)
	return v
}
