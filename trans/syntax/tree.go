package syntax

import (
	"transcheck/ctl"
	"transcheck/ir"
)

// A Span is a stretch of a rule file, from Pos up to End.
type Span struct {
	Source   *ir.Source
	Pos, End ir.Pos
}

// Text returns the stretch as it was written.
func (s Span) Text() string { return string(s.Source.Text[s.Pos-1 : s.End-1]) }

// Errorf returns an error at the start of the stretch.
func (s Span) Errorf(format string, args ...any) *ir.Error {
	return s.Source.Errorf(s.Pos, format, args...)
}

// EntryNode and ExitNode stand for `entry` and `exit` where a node is wanted, and Wildcard for `_` in a pattern.
// They have no slot.
var (
	Wildcard  = newMeta("_", ir.MetaAny, -1)
	EntryNode = newMeta("entry", ir.MetaNode, -2)
	ExitNode  = newMeta("exit", ir.MetaNode, -3)
)

func newMeta(name string, kind ir.MetaKind, slot int) *ir.Var {
	v := ir.NewVar(name, nil, int32(slot))
	v.Meta = kind
	return v
}

// A Formula is a side condition with its names resolved and its macros expanded. It is immutable.
//
// A metavariable is an *ir.Var whose Meta is its kind and whose ID is its slot. A rule's own metavariables have
// the first slots; a quantifier takes the lowest slot that is not in scope. A pattern is an *ir.Expr or an
// ir.Stmt whose variables are all metavariables.
type Formula struct {
	Span
	Op   ctl.Op
	Args []*Formula // the operands, as written from left to right; And and Or have two or more
	Edge ctl.Edge   // of EX, AX, EY and AY
	Var  *ir.Var    // the node of At; the one variable of Exists and Forall

	// An Atom is a predicate, a comparison (named by its operator), `is`, or the use of a macro.
	Name      string
	Terms     []*ir.Expr // the arguments, nodes included; both sides of a comparison or of `is`
	Predicate Predicate  // the one that Name means, if it is in the library's table
	Stmt      *Stmt      // of `stmt`
	Type      *ir.Type   // of `type`
	Dep       *Dep       // of `dep`
	Macro     *Macro     // the macro, if the atom is the use of one
	Body      *Formula   // the macro's formula, with Terms in place of its parameters
	Why       *Witness   // the macro's witness, likewise
}

var edges = [...]ctl.Edge{ir.Seq: ctl.Seq, ir.Then: ctl.Then, ir.Else: ctl.Else}

// EdgeOf returns a kind of edge as formulas name it.
func EdgeOf(kind ir.EdgeKind) ctl.Edge { return edges[kind] }

// A Dep holds the arguments of `dep`.
type Dep struct {
	Levels   []DepLevel
	From, To *Formula // or nil
}

// A DepLevel is `loop: <` or `loop ~ sibling: <`.
type DepLevel struct {
	Loop, Sibling        *ir.Var // Sibling may be nil
	Less, Equal, Greater bool
	Within               *ir.Expr // of `loop: < within 3`, the most iterations that the ends lie apart; or nil
}

// A StmtForm is the form of a statement in a pattern or a replacement.
type StmtForm uint8

// The forms.
const (
	Simple StmtForm = iota // Stmt; a condition is `if e`
	Named                  // Var, a stmt or block metavariable or the wildcard, under Substitutions
	For                    // Var, From, To, Step, Down and Body
	While                  // Stmt.Src and Body
	If                     // Stmt.Src, Body and Else
	Copies                 // `each`: Body once for each value of Var, from From to To, or for each statement of Of
)

// A Stmt is a statement of a pattern or a replacement.
//
// In a Simple one, a wildcard or an expr metavariable may stand as Dst for any place. `x := _` has the Kind Assign
// and matches a call and a `new` too. `var x: _` has the wildcard as Src. A callee has only a Name; `_` is any.
type Stmt struct {
	Span
	Form          StmtForm
	Stmt          ir.Stmt
	Var           *ir.Var
	From, To      *ir.Expr
	Step          *ir.Expr // or nil
	Down          bool
	Body, Else    []*Stmt
	Substitutions []Substitution

	Head             *ir.Var  // of `as h`, which names the condition of a For, While or If; or nil
	Signed           bool     // Step follows `by`, and its sign is the direction of travel
	AlsoFrom, AlsoTo *ir.Expr // of `a and b` as a bound: the later start and the earlier end count; or nil
	Of               *ir.Var  // the block of `each s in b`
	Like             *ir.Expr // of `var t: [n] like e`, which gives the elements their type; or nil
}

// A Substitution is the `j -> e` of `b[j -> e]`. If j is an expr, e takes the place of each occurrence of its text.
// If j is a node, e is the value that this condition is taken to have.
type Substitution struct {
	Var  *ir.Var
	With *ir.Expr
}

// An ActionKind is the form of an action.
type ActionKind uint8

// The forms, each with the fields that it uses besides Node.
const (
	Replace      ActionKind = iota // Old, New
	ReplaceIn                      // OldExpr, NewExpr
	Remove                         //
	AddEdge                        // To, Edge
	RemoveEdge                     // To, Edge
	SplitEdge                      // To, Edge, New
	BeforeLoop                     // New
	Inline                         //
	Restart                        //
	MarkParallel                   //
)

// An Action is one line of a rule.
type Action struct {
	Span
	Kind             ActionKind
	Node, To         *ir.Var
	Edge             ir.EdgeKind
	Old, New         []*Stmt
	OldExpr, NewExpr *ir.Expr
}

// A Witness says why a rule or a pure analysis is sound. One of its three fields is set.
type Witness struct {
	Span
	State      *ir.Expr
	Unaliased  *ir.Var
	SameExcept []*ir.Var
}

// A Case is one `rule` item.
type Case struct {
	Span
	Doc        string     // the comment above it
	Metas      []*ir.Var  // by slot
	Defaults   []*ir.Expr // by slot; nil where there is none
	Slots      int        // how many slots it needs, quantifiers included
	Actions    []*Action
	If, Choose *Formula // or nil
	Witness    *Witness // or nil
	Reused     bool     // it is another rule's case, whose Span it has, with its own Doc, Defaults and Choose
}

// OnlyMarks reports whether the action of c is `mark_parallel`, which stands alone.
func (c *Case) OnlyMarks() bool { return c.Actions[0].Kind == MarkParallel }

// A Rule is all the cases of one name.
type Rule struct {
	Name     string
	Standard bool
	Cases    []*Case
}

// A Macro is a `let` item. With a Witness it is a pure analysis.
type Macro struct {
	Span
	Name     string
	Doc      string
	Standard bool
	Params   []*ir.Var // by slot
	Slots    int
	Body     *Formula
	Witness  *Witness
}

// A StrategyOp is the form of a strategy.
type StrategyOp uint8

// The forms, each with the fields that it uses.
const (
	Each    StrategyOp = iota // Rule
	Once                      // Rule
	All                       // Rule
	Then                      // Args, two or more
	Or                        // Args, two or more
	Repeat                    // Args[0]
	MatchIn                   // Metas, Slots, Where and Args[0]
)

// A Strategy says which rules run, and when. The use of a named strategy is that strategy's own tree.
type Strategy struct {
	Span
	Op    StrategyOp
	Name  string // of a `strategy` item
	Doc   string
	Rule  *Rule
	Args  []*Strategy
	Metas []*ir.Var
	Slots int
	Where *Formula
}

// A Query is a formula on its own, as `check` takes it.
type Query struct {
	Formula  *Formula
	Declared []*ir.Var // the metavariables that the caller declared, by slot
	// Names holds the other names, in the slots that follow: a program's variables (MetaVar), and labels and
	// lines where a node is wanted (MetaNode). Pos is the first mention.
	Names []*ir.Var
	Slots int
}
