package facts

import (
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Kind says which nodes of a statement a Part stands for.
type Kind uint8

// The kinds. All but Block stand for exactly one node.
const (
	Single Kind = iota // a simple statement, a bare condition or a stmt metavariable
	Block              // a block metavariable or `_`: any number of nodes
	Init               // the start of a `for`
	Test               // the condition of a `for`, a `while` or an `if`
	Step               // the increment of a `for`
)

// A Part is some of the nodes that a pattern matches. Each matched node is in one part, but for the statements between
// a loop's start and its test, which act as if they stood before the pattern.
type Part struct {
	Kind  Kind
	Stmt  *syntax.Stmt
	Loops []*syntax.Stmt // those that it is inside, outermost first. A loop's test is inside it, and its start is not

	next []*Part // where its edges may lead, other than to itself; nil stands for what is outside the pattern
	// surely has the part that each edge of a single node leads to, or the block that stands there even if it is empty.
	surely []*Part
	after  *Part // of a statement's first part, the one that so follows the whole statement
}

// Target returns the var metavariable that the part surely overwrites, or nil.
func (p *Part) Target() *ir.Var {
	switch dst := p.Stmt.Stmt.Dst; {
	case p.Kind == Init || p.Kind == Step:
		return p.Stmt.Var
	case p.Kind == Single && dst != nil && dst.Op == ir.OpVar && dst.Var.Meta == ir.MetaVar:
		return dst.Var
	}
	return nil
}

// hasOneEdge reports whether a Single is no condition. Only the last statement of a pattern can be one.
func (p *Part) hasOneEdge() bool {
	if p.Stmt.Form == syntax.Named {
		return p.after != nil
	}
	return p.Stmt.Stmt.Kind != ir.Cond
}

// operands returns the expressions that the part reads.
func (p *Part) operands() []*ir.Expr {
	switch s := p.Stmt; {
	case p.Kind == Init:
		return []*ir.Expr{s.From}
	case s.Form == syntax.For && p.Kind == Test:
		return []*ir.Expr{s.Var.Ref, s.To}
	case s.Form != syntax.For && s.Stmt.Src != nil:
		return []*ir.Expr{s.Stmt.Src}
	}
	return nil
}

// reachable returns the parts to which some path leads from p, itself included.
func (p *Part) reachable() []*Part {
	reached := []*Part{p}
	for i := 0; i < len(reached); i++ {
		for _, to := range reached[i].next {
			if to != nil && !slices.Contains(reached, to) {
				reached = append(reached, to)
			}
		}
	}
	return reached
}

// sameCode reports whether two parts hold the same statements.
func (p *Part) sameCode(q *Part) bool {
	named := p.Stmt.Form == syntax.Named && q.Stmt.Form == syntax.Named
	return p == q || named && p.Stmt.Var == q.Stmt.Var && p.Stmt.Var != syntax.Wildcard
}

// A Shape is a pattern, cut into parts.
type Shape struct {
	Parts []*Part // in the order of the text

	start *ir.Var           // the pattern's first node, from which a path leads to each of the others
	nodes map[*ir.Var]*Part // by the node metavariable that names the part's one node
}

func newShape(action *syntax.Action) Shape {
	s := Shape{start: action.Node, nodes: map[*ir.Var]*Part{}}
	s.add(action.Old, nil)
	s.link(action.Old, []*Part{nil})
	if len(s.Parts) > 0 && s.Parts[0].Kind != Block {
		s.nodes[action.Node] = s.Parts[0]
	}
	return s
}

func (s *Shape) add(list []*syntax.Stmt, loops []*syntax.Stmt) {
	for _, stmt := range list {
		switch {
		case stmt.Form == syntax.Named && stmt.Var.Meta != ir.MetaStmt:
			s.Parts = append(s.Parts, &Part{Kind: Block, Stmt: stmt, Loops: loops})
		case stmt.Form == syntax.Named || stmt.Form == syntax.Simple:
			s.Parts = append(s.Parts, &Part{Kind: Single, Stmt: stmt, Loops: loops})
		default:
			s.addNested(stmt, loops)
		}
	}
}

func (s *Shape) addNested(stmt *syntax.Stmt, loops []*syntax.Stmt) {
	if stmt.Form == syntax.For {
		s.Parts = append(s.Parts, &Part{Kind: Init, Stmt: stmt, Loops: loops})
	}
	if stmt.Form != syntax.If {
		loops = append(slices.Clip(loops), stmt)
	}
	test := &Part{Kind: Test, Stmt: stmt, Loops: loops}
	s.Parts = append(s.Parts, test)
	if stmt.Head != nil && stmt.Head != syntax.Wildcard {
		s.nodes[stmt.Head] = test
	}
	s.add(stmt.Body, loops)
	s.add(stmt.Else, loops)
	if stmt.Form == syntax.For {
		s.Parts = append(s.Parts, &Part{Kind: Step, Stmt: stmt, Loops: loops})
	}
}

// link gives the parts of some statements their successors, and returns the parts with which they may start.
func (s *Shape) link(list []*syntax.Stmt, after []*Part) []*Part {
	for _, stmt := range slices.Backward(list) {
		first, test := s.First(stmt), s.Part(stmt, Test)
		switch stmt.Form {
		case syntax.For:
			step := s.Part(stmt, Step)
			first.next = []*Part{test, nil} // other statements may stand in between
			test.branch(s.link(stmt.Body, []*Part{step}), after)
			step.branch([]*Part{test})
		case syntax.While:
			test.branch(s.link(stmt.Body, []*Part{test}), after)
		case syntax.If:
			test.branch(s.link(stmt.Body, after), s.link(stmt.Else, after))
		default:
			first.branch(after)
		}
		first.after = after[0]
		if first.Kind != Block {
			after = nil
		}
		after = append([]*Part{first}, after...)
	}
	return after
}

// branch gives a part its edges, each with the parts that it may lead to.
func (p *Part) branch(edges ...[]*Part) {
	for _, targets := range edges {
		p.next = append(p.next, targets...)
		p.surely = append(p.surely, targets[0])
	}
}

func (s *Shape) find(test func(*Part) bool) *Part {
	if at := slices.IndexFunc(s.Parts, test); at >= 0 {
		return s.Parts[at]
	}
	return nil
}

// Part returns one part of a statement of the pattern, or nil.
func (s *Shape) Part(stmt *syntax.Stmt, kind Kind) *Part {
	return s.find(func(p *Part) bool { return p.Stmt == stmt && p.Kind == kind })
}

// First returns the first part of a statement of the pattern, or nil.
func (s *Shape) First(stmt *syntax.Stmt) *Part {
	return s.find(func(p *Part) bool { return p.Stmt == stmt })
}

// Named returns the part that a block or stmt metavariable is bound to, where the pattern first names it; or nil.
func (s *Shape) Named(v *ir.Var) *Part {
	return s.find(func(p *Part) bool { return p.Stmt.Form == syntax.Named && p.Stmt.Var == v })
}

// Node returns the part whose one node a node metavariable names, or nil.
func (s *Shape) Node(v *ir.Var) *Part { return s.nodes[v] }

// Loop returns the `for` or `while` of the pattern whose head a node metavariable names, or nil.
func (s *Shape) Loop(head *ir.Var) *syntax.Stmt {
	if p := s.nodes[head]; p != nil && p.Kind == Test && p.Stmt.Form != syntax.If {
		return p.Stmt
	}
	return nil
}

// Inside returns the parts that are inside a loop of the pattern.
func (s *Shape) Inside(loop *syntax.Stmt) []*Part {
	return slices.DeleteFunc(slices.Clone(s.Parts), func(p *Part) bool { return !slices.Contains(p.Loops, loop) })
}
