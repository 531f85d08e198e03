package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/pattern"
)

// A supportFunc finds in the index the nodes at which a predicate may differ from its usual value. It reports false
// if it cannot, as when an argument is open.
type supportFunc = func(q question, buf []ctl.List) ([]ctl.List, bool)

// mentionSupport is the nodes that name a variable on one side.
func mentionSupport(s side) supportFunc {
	return func(q question, buf []ctl.List) ([]ctl.List, bool) {
		if v := q.variable(0); v != nil {
			return append(buf, q.index.mentionsOf(v, s)), true
		}
		return nil, false
	}
}

// accessSupport is the nodes that may write a variable, or those that may read it.
func accessSupport(s side) supportFunc {
	return func(q question, buf []ctl.List) ([]ctl.List, bool) {
		v := q.variable(0)
		if v == nil {
			return nil, false
		}
		buf = q.index.appendAccesses(buf, v, s)
		isArray := q.actsAsArray(0)
		if isArray {
			buf = q.index.appendElementAccesses(buf, v, s)
		}
		if isArray || effects.ExitUses(q.fn, v) {
			buf = append(buf, ctl.ListOf(q.fn.Exit.ID))
		}
		return buf, true
	}
}

func (x *index) appendAccesses(buf []ctl.List, v *ir.Var, s side) []ctl.List {
	buf = append(buf, x.mentionsOf(v, s))
	aliases := x.aliases()
	if v.Global != nil || aliases.Addressed(v) {
		buf = append(buf, x.indirectNodes())
	}
	if aliases.MayDangle(v) {
		buf = append(buf, x.nodesOfKind(ir.Declare))
	}
	return buf
}

// appendCellAccesses appends the nodes that may write, or read, what some pointer leads to.
func (x *index) appendCellAccesses(buf []ctl.List, s side) []ctl.List {
	return append(buf, x.indirectNodes(), x.mentionsOfAliased(s))
}

// appendElementAccesses appends those that bear on the elements of a pointer that acts as an array.
func (x *index) appendElementAccesses(buf []ctl.List, pointer *ir.Var, s side) []ctl.List {
	for _, extent := range pointer.Type.Elem.Extents() {
		effects.EachUsed(ir.Stmt{Src: extent}, func(v *ir.Var) { buf = x.appendAccesses(buf, v, s) })
	}
	return x.appendCellAccesses(buf, s)
}

// offerAccessed offers each variable that the node may write, or each that it may read.
func offerAccessed(s side) func(question) {
	return func(q question) {
		ms := q.index.asked.of(q.at.Stmt)
		for _, one := range ms.list {
			if one.side() == s {
				q.offer(one.v.Ref)
			}
		}
		isPlain := q.index.aliases().Plain()
		if !isPlain && q.at.Kind == ir.Declare { // any pointer may dangle
			for _, v := range q.fn.Vars {
				q.offer(v.Ref)
			}
		}
		if ms.pointers || q.at.Kind == ir.Exit {
			q.index.eachAddressed(func(v *ir.Var) { q.offer(v.Ref) })
		}
		if q.at.Kind == ir.Exit || !isPlain {
			for _, v := range q.fn.Params {
				q.offer(v.Ref)
			}
		}
	}
}

func (x *index) eachAddressed(visit func(*ir.Var)) {
	x.checker.Spend(x.aliases().EachAliased(visit) / 8)
}

// transSupport is the nodes that may change what an expression reads.
func transSupport(q question, buf []ctl.List) ([]ctl.List, bool) {
	e := q.expr(0)
	if e == nil {
		return nil, false
	}
	ms := q.index.asked.of(ir.Stmt{Src: q.accessesOf(e)})
	q.checker.Spend(len(ms.list))
	for i, one := range ms.list {
		switch {
		case ms.repeats(i):
		case one.mode == effects.Address: // only the variable's own declaration can disturb that
			buf = append(buf, q.index.mentionsOf(one.v, targets))
		default:
			buf = q.index.appendAccesses(buf, one.v, targets)
		}
	}
	if ms.indirect {
		buf = q.index.appendCellAccesses(buf, targets)
	}
	if q.actsAsArray(0) {
		buf = q.index.appendElementAccesses(buf, e.Var, targets)
	}
	return buf, true
}

// patternSupport is the shortest list of those that a node must be in to fit a pattern: the mentions of a variable or
// of a part. For a pattern of what is read, only Src is set.
func patternSupport(p ir.Stmt) supportFunc {
	return func(q question, buf []ctl.List) ([]ctl.List, bool) {
		r := shortestList{question: q}
		r.considerStmt(p)
		r.best.Topic = r.best.Labels
		return append(buf, r.best), r.found
	}
}

// A shortestList finds the piece of a pattern that the fewest nodes mention.
type shortestList struct {
	question
	best    ctl.List
	found   bool
	isBound bool // the piece at hand is what a metavariable stands for, and no pattern
}

// shortEnough is the length of a list that is not worth improving on.
const shortEnough = 8

func (r *shortestList) isShort() bool { return r.found && len(r.best.Nodes) <= shortEnough }

// scanLength is how many nodes a search would visit with the best list so far.
func (r *shortestList) scanLength() int {
	if !r.found {
		return len(r.fn.Nodes)
	}
	return len(r.best.Nodes)
}

func (r *shortestList) offerList(list ctl.List) {
	if !r.found || len(list.Nodes) < len(r.best.Nodes) {
		r.best, r.found = list, true
	}
}

func (r *shortestList) considerStmt(s ir.Stmt) {
	if s.Dst != nil {
		r.consider(s.Dst, targets)
	}
	if s.Src != nil {
		r.consider(s.Src, operands)
	}
}

// consider takes a piece of a pattern, or of what a metavariable stands for.
func (r *shortestList) consider(e *ir.Expr, s side) {
	if r.isShort() {
		return
	}
	if e.Op == ir.OpVar && e.Var.Meta != 0 {
		r.isBound = true
		switch bound := r.valueOf(e.Var, r.env).(type) {
		case *ir.Expr:
			r.consider(bound, s)
		case ir.Stmt:
			r.considerStmt(bound)
		}
		r.isBound = false
		return
	}
	if e.Op == ir.OpVar {
		r.offerList(r.index.mentionsOf(e.Var, s))
		return
	}
	// The index of parts is built only for a function in which the variables alone prove too little help.
	if r.index.byPart != nil && r.considerPart(e) {
		return
	}
	for i, arg := range slices.Backward(e.Args) { // a long chain lies in the first operand, and is seldom needed
		switch {
		case i > 0 || s == operands || e.Op != ir.OpIndex && e.Op != ir.OpMember:
			r.consider(arg, operands)
		case r.isArrayOfNumbers(arg):
			r.consider(arg, targets)
		} // the base of any other target may be written, or read as a pointer
	}
	if r.index.byPart == nil {
		r.index.countScan(r.scanLength())
		if r.index.isPartIndexDue() {
			r.considerPart(e)
		}
	}
}

// considerPart offers the mentions of a part, if just one expression fits it.
func (r *shortestList) considerPart(p *ir.Expr) bool {
	hash, ok := r.hashOf(p)
	if ok {
		r.offerList(r.index.mentionsOfPart(hash))
	}
	return ok
}

// hashOf returns the hash of the one expression that fits a pattern, if there is just one.
func (r *shortestList) hashOf(p *ir.Expr) (hash uint64, ok bool) {
	switch {
	case p.Op == ir.OpVar && p.Var.Meta != 0:
		bound, ok := r.valueOf(p.Var, r.env).(*ir.Expr)
		if !ok {
			return 0, false
		}
		return r.values.hash(bound), true
	case r.isBound || p.Op == ir.OpVar:
		return r.values.hash(p), true
	case !p.Op.IsBinary() && p.Op != ir.OpDeref && (p.Op != ir.OpIndex || len(p.Args) > 2):
		return 0, false // a literal fits in any type, and the other forms have several spellings too
	}
	hash = hashHead(p)
	for _, arg := range p.Args {
		part, ok := r.hashOf(arg)
		if !ok {
			return 0, false
		}
		hash = mix(hash, part)
	}
	return hash, true
}

func (r *shortestList) isArrayOfNumbers(base *ir.Expr) bool {
	if base.Op == ir.OpVar && base.Var.Meta != 0 {
		base, _ = r.valueOf(base.Var, r.env).(*ir.Expr)
	}
	return base != nil && base.Op == ir.OpVar && base.Type.Kind == ir.Array && base.Type.Element().Kind < ir.Pointer
}

// statementSupport is patternSupport, or else the statements of the kinds that can fit p.
func statementSupport(p ir.Stmt) supportFunc {
	byMention := patternSupport(p)
	return func(q question, buf []ctl.List) ([]ctl.List, bool) {
		if lists, ok := byMention(q, buf); ok {
			return lists, true
		}
		for kind := range ir.StmtKind(ir.StmtKinds) {
			if pattern.Admits(p, kind) {
				buf = append(buf, q.index.nodesOfKind(kind))
			}
		}
		return buf, true
	}
}
