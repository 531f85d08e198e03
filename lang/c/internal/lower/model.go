// Package lower turns the functions of a C file into graphs, and records which text each node stands for.
//
//	void f(size_t n, double *a) {          func f(n: u64, a: *float) {
//	  for (size_t i = 0; i < n; i++)         for i := 0 to int(n) - 1 {
//	    a[i] *= 2;                             a[i] := a[i] * 2.0
//	}                                      } }
//
// The graph faults just where C leaves the behaviour undefined. An operation without a model becomes, with its
// operands, one call to an opaque function (unmodelled.go).
package lower

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// A Unit is a file's program, with its ties to the text.
type Unit struct {
	File    *tree.File
	Program *ir.Program
	Funcs   []*Func // as in Program.Funcs

	Globals map[*ir.Global]Variable
	Callees map[*ir.Signature]string // the name in C of each function that has one
	Types   map[*ir.Type]*tree.Type  // of the structures
	Members map[*ir.Field]string     // empty for one that C cannot name
}

// A Func ties a graph to its definition.
type Func struct {
	Tree  *tree.Func
	Graph *ir.Func
	Vars  []Variable // by ID
	VarOf map[*tree.Object]*ir.Var
	Sites []Site // by node ID
	Body  *Part

	labels map[string]*Part
}

// A Variable says what a variable of the graph is in C.
type Variable struct {
	Name    string // its text, such as `x`, `N` or `sizeof(int)`; empty for a temporary
	Type    *tree.Type
	Number  csyntax.Number // of a number, or of the innermost elements
	Objects []*tree.Object // locals of one name and type share a variable if their scopes are apart
}

// A Site says where a node comes from.
type Site struct {
	Part *Part
	// Own is the text that stands for this node and no other, if there is any: a condition, an expression
	// statement without its semicolon, what follows `return`, or a declarator. It has no Expr.
	Own *Spelling
	// Known holds the operands of the node's full expression, outermost last.
	Known []*Spelling
	// Implicit says that no text stands for the node: it starts or ends the life of an object, or saves or checks
	// an extent.
	Implicit bool
}

// A Spelling is a call, or an expression without side effects, as it is written.
type Spelling struct {
	tree.Span
	Expr       *ir.Expr
	Type       *tree.Type
	Number     csyntax.Number // zero for a call, and for what is no number
	Precedence csyntax.Precedence
	Kids       []*Spelling // in order
}

// A Part is a statement and its nodes, whose IDs run from First up to End.
type Part struct {
	*tree.Stmt
	Parent     *Part
	Index      int     // in Parent.Kids
	Kids       []*Part // of Stmt.Body
	First, End int32
	Test       int32   // of a loop: the first node of its condition
	Jumps      []*Part // of a label: the gotos that name it
	Canonical  bool    // a `for` whose header is exactly the three nodes First, Test and End - 1
	// OpenOrder, if not empty, says that its own nodes have only one of the orders that its text allows.
	OpenOrder string
}

// IsLoop reports whether p is a for, a while or a do.
func (p *Part) IsLoop() bool { return p.Kind == tree.For || p.Kind == tree.While || p.Kind == tree.Do }

// CountsDown reports whether p is `for (T i = n; i-- > lo; )`, whose nodes give i a value that C never does.
func (p *Part) CountsDown() bool { return p != nil && p.Canonical && p.Step == nil }

// Flatten returns some statements and all those within them, in source order.
func Flatten(parts ...*Part) []*Part { return appendParts(nil, parts) }

func appendParts(all, parts []*Part) []*Part {
	for _, p := range parts {
		all = appendParts(append(all, p), p.Kids)
	}
	return all
}

// Header returns the three nodes of a `for` whose test is an [ir.ForTest].
func (f *Func) Header(loop *Part) (init, test, step *ir.Node) {
	return f.Graph.Nodes[loop.Test-1], f.Graph.Nodes[loop.Test], f.Graph.Nodes[loop.End-1]
}

// Target returns the statement that a goto, break, continue or case belongs to; nil for other statements.
func (f *Func) Target(p *Part) *Part {
	if p.Kind == tree.Goto {
		return f.labels[p.Name]
	}
	toLoop, toSwitch := p.Kind == tree.Break || p.Kind == tree.Continue, p.Kind == tree.Break || p.Kind == tree.Case
	for outer := p.Parent; outer != nil && (toLoop || toSwitch); outer = outer.Parent {
		if toLoop && outer.IsLoop() || toSwitch && outer.Kind == tree.Switch {
			return outer
		}
	}
	return nil
}

// Leads returns the ID of the node that runs next when control is at the start of p, or at its end.
func (f *Func) Leads(p *Part, atEnd bool) int32 {
	for {
		switch parent := p.Parent; {
		case !atEnd:
			if p.First < p.End && (len(p.Kids) == 0 || p.Kids[0].First > p.First) {
				return p.First
			}
			if p.Kind == tree.Continue {
				p, atEnd = f.Target(p).Kids[0], true
			} else if target := f.Target(p); target != nil && p.Kind != tree.Case {
				p, atEnd = target, p.Kind == tree.Break
			} else if len(p.Kids) > 0 {
				p = p.Kids[0]
			} else {
				atEnd = true
			}
		case parent == nil:
			return f.Graph.Exit.ID
		case parent.IsLoop() && p.End < parent.End:
			return p.End
		case parent.IsLoop():
			return parent.Test
		case parent.Kind == tree.Block && p.Index+1 == len(parent.Kids) && p.End < parent.End:
			return p.End
		case parent.Kind != tree.If && p.Index+1 < len(parent.Kids):
			p, atEnd = parent.Kids[p.Index+1], false
		default:
			p = parent
		}
	}
}
